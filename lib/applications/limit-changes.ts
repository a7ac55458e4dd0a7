import { type RateLimit, spend } from '@/lib/access/rate-limit';
import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import { HOUR_MS } from '@/policy/time';

// Above the 3,600 that redelivering at the full rate takes.
export const DEVELOPER_CHANGES: RateLimit = {
  count: 5000,
  windowMs: HOUR_MS,
  reason: 'rate-changes',
};

/**
 * Bounds the rows that changes leave behind: audit entries, history, notices, deleted endpoints, recoveries and stored answers.
 * Each level of `access` has a count of its own, so a token that runs wild cannot keep the members from ending it.
 */
export async function spendChange(ctx: Context, scope: Scope, access: string): Promise<void> {
  if (!scope.caller.operator) await spend(ctx, DEVELOPER_CHANGES, `${scope.app.id} ${access}`);
}
