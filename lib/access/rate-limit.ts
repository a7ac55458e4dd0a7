import { createHmac } from 'node:crypto';
import { Refusal } from '@/lib/base/errors';
import { deriveKey } from '@/lib/base/secrets/vault';
import type { Context } from '@/lib/context';
import { MINUTE_MS, SECOND_MS } from '@/policy/time';
import type { Reason } from '@/text/refusals';
import { hashToken } from './bearer-token';
import type { Scope } from './scope';

/** `ofStrangers` says that anyone can think up new subjects for it. */
export type RateLimit = { count: number; windowMs: number; reason: Reason & `rate-${string}`; ofStrangers?: true };

export const DEVELOPER_SENDS: RateLimit = {
  count: 60,
  windowMs: MINUTE_MS,
  reason: 'rate-sends',
};

const COUNT = `
  insert into teslim.rate_window as w (key, count, ends_at) values ($1, 1, $3)
  on conflict (key) do update set
    count = case when w.ends_at <= $2 then 1 else w.count + 1 end,
    ends_at = case when w.ends_at <= $2 then $3 else w.ends_at end
  returning count, ends_at as "endsAt"`;

/** Strangers' subjects share this many rows. Two rarely meet in one, and nobody can choose whom they meet. */
export const STRANGERS_WINDOWS = 1_000_000;

function keyOf({ settings }: Context, limit: RateLimit, subject: string): string {
  if (!limit.ofStrangers) return hashToken(`${limit.reason} ${subject}`);
  const digest = createHmac('sha256', deriveKey(settings.secret, 'rate window')).update(subject).digest();
  return hashToken(`${limit.reason} ${digest.readUIntBE(0, 6) % STRANGERS_WINDOWS}`);
}

/** Counts one use by `subject`, and refuses it past the limit. A window starts with its first use. */
export async function spend(ctx: Context, limit: RateLimit, subject: string, sql = ctx.db.sql): Promise<void> {
  const now = ctx.clock.now();
  const values = [keyOf(ctx, limit, subject), new Date(now), new Date(now + limit.windowMs)];
  const [window] = await sql<{ count: number; endsAt: Date }>(COUNT, values);
  if (!window || window.count <= limit.count) return;
  const seconds = Math.ceil((window.endsAt.getTime() - now) / SECOND_MS);
  throw new Refusal(limit.reason, { count: limit.count, seconds });
}

/** Takes back a use that turned out not to count. */
export async function refund(ctx: Context, limit: RateLimit, subject: string): Promise<void> {
  await ctx.db.sql('update teslim.rate_window set count = count - 1 where key = $1 and count > 0', [
    keyOf(ctx, limit, subject),
  ]);
}

/** For each request that a developer sets off by hand. Operators are not limited. */
export async function spendRateLimit(ctx: Context, scope: Scope, requests = 1): Promise<void> {
  if (scope.caller.operator) return;
  for (let spent = 0; spent < requests; spent++) await spend(ctx, DEVELOPER_SENDS, scope.app.id);
}
