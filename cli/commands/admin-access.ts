import { text } from 'node:stream/consumers';
import type { AuditRetentionOut } from '@/api/schemas/audit';
import type { ServerOptions } from '@/cli/options';
import type { KeyScope } from '@/policy/access';
import { changeRetention, run } from './admin';

export async function createOperator(
  email: string,
  options: ServerOptions & { passwordStdin?: boolean; readOnly?: boolean },
): Promise<void> {
  const password = options.passwordStdin ? (await text(process.stdin)).replace(/\r?\n$/, '') : undefined;
  await run(
    options,
    (client) => client('POST /admin/operator', { body: { email, password, readOnly: options.readOnly } }),
    (made) =>
      `${made.email} is ${made.readOnly ? 'a read-only' : 'an'} operator. Sign in (the link works once):\n${made.url}`,
  );
}

export async function signInLink(email: string | undefined, options: ServerOptions): Promise<void> {
  await run(
    options,
    (client) => client('POST /admin/sign-in-link', { body: { email } }),
    ({ url }) => url,
  );
}

export async function createKey(
  name: string,
  options: ServerOptions & { scopes?: KeyScope[]; app?: string },
): Promise<void> {
  await run(
    options,
    (client) => client('POST /key', { body: { name, scopes: options.scopes, appId: options.app } }),
    ({ token }) => token,
  );
}

function describeRetention({ retention, previous, deletes }: AuditRetentionOut, verb: string): string {
  const count = `${deletes.exact ? '' : 'at least '}${deletes.entries.toLocaleString('en')}`;
  const what = deletes.entries === 0 ? 'nothing that is stored now' : `${count} of its entries`;
  return `A retention of ${retention} for the audit log, in place of ${previous}, ${verb} ${what}.`;
}

export function setAuditRetention(retention: string, options: ServerOptions & { dryRun?: boolean }): Promise<void> {
  return changeRetention(
    options,
    'TESLIM_AUDIT_RETENTION',
    (client, dryRun) => client('POST /admin/audit-retention', { body: { retention, dryRun } }),
    describeRetention,
  );
}
