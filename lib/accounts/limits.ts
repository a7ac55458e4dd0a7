import type { Transaction } from '@/lib/base/db/database';
import { Refusal } from '@/lib/base/errors';

/** How many of something there can be at once. */
export type Limit = {
  count: number;
  reason: 'limit-tokens' | 'limit-members' | 'limit-invitations' | 'limit-unverified';
};

export const TOKENS: Limit = { count: 200, reason: 'limit-tokens' };
export const MEMBERS: Limit = { count: 500, reason: 'limit-members' };
export const OPEN_INVITATIONS: Limit = { count: 200, reason: 'limit-invitations' };
export const UNVERIFIED_ACCOUNTS: Limit = { count: 10_000, reason: 'limit-unverified' };

/** Refuses one more past the limit. Those who add to one `subject` take turns, so that none counts too early. */
export async function requireRoom(
  { sql }: Transaction,
  limit: Limit,
  subject: string,
  count: () => Promise<number>,
): Promise<void> {
  await sql('select count(*)::int from pg_advisory_xact_lock(hashtext($1), hashtext($2))', [limit.reason, subject]);
  if ((await count()) < limit.count) return;
  throw new Refusal(limit.reason, { count: limit.count });
}
