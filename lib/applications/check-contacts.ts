import { type RateLimit, spend } from '@/lib/access/rate-limit';
import type { Scope } from '@/lib/access/scope';
import type { Transaction } from '@/lib/base/db/database';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { mailsOnlyMembers } from '@/policy/access';
import { DAY_MS } from '@/policy/time';

/** Five at a time would be no bound for someone who keeps replacing them. */
export const NEW_CONTACTS: RateLimit = { count: 20, windowMs: DAY_MS, reason: 'rate-contacts' };

/** Refuses addresses that the caller may not add. Those that the application already has may always stay. */
export async function checkContacts(ctx: Context, tx: Transaction, scope: Scope, addresses: string[]): Promise<void> {
  const { caller, app } = scope;
  if (caller.operator) return;
  for (const [index, email] of addresses.entries()) {
    if (app.contactEmails.includes(email)) continue;
    const member = { where: { appId: app.id, user: { email } } };
    if (mailsOnlyMembers(ctx.settings, caller, app) && (await tx.prisma.member.count(member)) === 0) {
      throw new Refusal('mail-members-only').at('contactEmails', index);
    }
    await spend(ctx, NEW_CONTACTS, app.id, tx.sql);
  }
}
