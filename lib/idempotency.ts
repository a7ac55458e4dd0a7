import { hash } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import { HOUR_MS, MINUTE_MS } from '@/policy/time';
import type { Context } from './context';
import { Refusal } from './errors';

export const IDEMPOTENCY_KEPT_MS = 12 * HOUR_MS;

// Longer than any request takes, so a claim of this age belongs to a process that died.
const CLAIM_MS = 5 * MINUTE_MS;
const WAIT_STEP_MS = 50;
const WAIT_STEPS = 400;

const CLAIM = `
  insert into teslim.idempotent_answer as answer (key, created_at) values ($1, $2)
  on conflict (key) do update set sealed = null, created_at = $2
    where answer.created_at <= case when answer.sealed is null then $3::timestamptz else $4::timestamptz end
  returning key`;

/** One key for what would otherwise clash: two callers' keys, or one key on two routes. */
export function scopeKey(...parts: (string | number)[]): string {
  return hash('sha256', JSON.stringify(parts), 'base64url');
}

async function runClaimed<Answer>(ctx: Context, key: string, work: () => Promise<Answer>): Promise<Answer> {
  const answers = ctx.db.prisma.idempotentAnswer;
  const answer = await work().catch(async (error: unknown) => {
    await answers.deleteMany({ where: { key } });
    throw error;
  });
  await answers.updateMany({ where: { key }, data: { sealed: ctx.vault.seal(answer) } });
  return answer;
}

/** Does `work` once per key. A repeat gets the first answer, waiting for it if need be. A failure leaves the key unused. */
export async function answerOnce<Answer>(ctx: Context, key: string, work: () => Promise<Answer>): Promise<Answer> {
  for (let step = 0; step < WAIT_STEPS; step++) {
    const now = ctx.clock.now();
    const times = [now, now - CLAIM_MS, now - IDEMPOTENCY_KEPT_MS].map((instant) => new Date(instant));
    if ((await ctx.db.sql(CLAIM, [key, ...times])).length > 0) return runClaimed(ctx, key, work);
    const first = await ctx.db.prisma.idempotentAnswer.findUnique({ where: { key } });
    if (first?.sealed) return ctx.vault.open<Answer>(first.sealed);
    await pause(WAIT_STEP_MS);
  }
  throw new Refusal('conflict', 'A request with this Idempotency-Key is still running. Try again shortly.');
}
