import type { Transaction } from '@/lib/db/database';
import { Refusal } from '@/lib/errors';

/** How many of something there can be at once. `what` follows the count, and `cure` follows that, in the refusal. */
export type Limit = { count: number; what: string; cure: string };

export const TOKENS: Limit = { count: 200, what: 'tokens per application', cure: 'Revoke one first.' };
export const MEMBERS: Limit = { count: 500, what: 'members per application', cure: 'One has to be removed first.' };
export const OPEN_INVITATIONS: Limit = {
  count: 200,
  what: 'open invitations per application',
  cure: 'Withdraw one first.',
};
export const UNVERIFIED_ACCOUNTS: Limit = {
  count: 10_000,
  what: 'accounts with an unverified address',
  cure: 'Ask an operator for an invitation.',
};

/** Refuses one more past the limit. Those who add to one `subject` take turns, so that none counts too early. */
export async function requireRoom(
  { sql }: Transaction,
  limit: Limit,
  subject: string,
  count: () => Promise<number>,
): Promise<void> {
  await sql('select count(*)::int from pg_advisory_xact_lock(hashtext($1), hashtext($2))', [limit.what, subject]);
  if ((await count()) < limit.count) return;
  throw new Refusal('invalid', `The limit is ${limit.count} ${limit.what}. ${limit.cure}`);
}
