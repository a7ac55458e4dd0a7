import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DEVELOPER_SENDS, STRANGERS_WINDOWS } from '@/lib/access/rate-limit';
import { INVITATIONS } from '@/lib/accounts/invite';
import { MEMBERS, OPEN_INVITATIONS, TOKENS, UNVERIFIED_ACCOUNTS } from '@/lib/accounts/limits';
import { RESET_MAILS, RESET_REQUESTS } from '@/lib/accounts/reset-password';
import { SESSIONS_PER_ACCOUNT } from '@/lib/accounts/sessions';
import { ALL_SIGN_UP_MAILS, NEWCOMERS, SIGN_UP_MAILS, SIGN_UPS } from '@/lib/accounts/sign-up';
import { FAILED_SIGN_INS, FAILED_SIGN_INS_ANY_ACCOUNT } from '@/lib/accounts/verify-password';
import { NEW_CONTACTS } from '@/lib/applications/check-contacts';
import { DEVELOPER_CHANGES } from '@/lib/applications/limit-changes';
import { REASONS } from '@/text/refusals';

test('the docs list the limits as they are', () => {
  const rows = readFileSync('docs/access.md', 'utf8').matchAll(/^\| (\d+) +\| (.*?) +\|$/gm);
  const limits = [
    TOKENS,
    MEMBERS,
    OPEN_INVITATIONS,
    UNVERIFIED_ACCOUNTS,
    { count: SESSIONS_PER_ACCOUNT, what: 'sign-ins per account' },
    { count: STRANGERS_WINDOWS, what: 'counts kept for each rate limit on strangers' },
    FAILED_SIGN_INS,
    FAILED_SIGN_INS_ANY_ACCOUNT,
    SIGN_UPS,
    SIGN_UP_MAILS,
    ALL_SIGN_UP_MAILS,
    NEWCOMERS,
    RESET_REQUESTS,
    RESET_MAILS,
    INVITATIONS,
    DEVELOPER_SENDS,
    DEVELOPER_CHANGES,
    NEW_CONTACTS,
  ];
  expect([...rows].map(([, count, what]) => `${count} ${what}`)).toEqual(
    limits.map(({ count, reason, what = /\{count\} (.*?)\./.exec(REASONS[reason].en)[1] }) => `${count} ${what}`),
  );
});
