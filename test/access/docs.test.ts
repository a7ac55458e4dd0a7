import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DEVELOPER_SENDS } from '@/lib/access/rate-limit';
import { INVITATIONS } from '@/lib/accounts/invite';
import { RESET_MAILS, RESET_REQUESTS } from '@/lib/accounts/reset-password';
import { SIGN_UPS } from '@/lib/accounts/sign-up';
import { FAILED_SIGN_INS, FAILED_SIGN_INS_ANY_ACCOUNT } from '@/lib/accounts/verify-password';

test('the docs list the rate limits as they are', () => {
  const rows = readFileSync('docs/access.md', 'utf8').matchAll(/^\| (\d+) +\| (.*?) +\|$/gm);
  const limits = [
    FAILED_SIGN_INS,
    FAILED_SIGN_INS_ANY_ACCOUNT,
    SIGN_UPS,
    RESET_REQUESTS,
    RESET_MAILS,
    INVITATIONS,
    DEVELOPER_SENDS,
  ];
  expect([...rows].map(([, count, what]) => `${count} ${what}`)).toEqual(
    limits.map(({ count, what }) => `${count} ${what}`),
  );
});
