import { type Command, InvalidArgumentError } from 'commander';
import { KEY_SCOPES } from '@/policy/access';
import { notEmpty, withServerOptions } from './options';

/** The option may be given more than once. */
function scopeList(text: string, earlier: string[] = []): string[] {
  const scopes = text
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  if (scopes.length > 0 && scopes.every((scope) => KEY_SCOPES.some((known) => known === scope)))
    return [...earlier, ...scopes];
  throw new InvalidArgumentError(`Give one or more of ${KEY_SCOPES.join(', ')}, with commas between.`);
}

/** The part of `teslim admin` that lets people and programs in, and keeps track of them. */
export function addAccessCommands(admin: Command): void {
  const load = (): Promise<typeof import('./commands/admin-access')> => import('./commands/admin-access');
  withServerOptions(admin.command('create-operator <email>'))
    .description('make an operator, and print a sign-in link')
    .option('--password-stdin', 'set a password, read from standard input')
    .option('--read-only', 'one who changes nothing and sees no secret')
    .action(async (email, options) => (await load()).createOperator(email, options));
  withServerOptions(admin.command('sign-in-link [email]'))
    .description('print a one-time sign-in link (default: for the first operator)')
    .action(async (email, options) => (await load()).signInLink(email, options));
  withServerOptions(admin.command('create-key'))
    .argument('[name]', 'what the portal calls it', 'Command line')
    .description('make an operator key, and print it')
    .option('--scopes <list>', `all that it may do: any of ${KEY_SCOPES.join(', ')}`, scopeList)
    .option('--app <id>', 'the one application that it is for, by id or uid', notEmpty)
    .action(async (name, options) => (await load()).createKey(name, options));
  withServerOptions(admin.command('set-audit-retention <duration>'))
    .description('set how long the audit log is kept, such as 400d, and say what that deletes')
    .option('--dry-run', 'only say what it would delete')
    .action(async (duration, options) => (await load()).setAuditRetention(duration, options));
}
