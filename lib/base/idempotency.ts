import { hash } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import type { Context } from '@/lib/context';
import { HOUR_MS, MINUTE_MS } from '@/policy/time';
import type { Sql } from './db/database';
import { Refusal } from './errors';
import { requireCurrentKey } from './secrets/current-key';

export const IDEMPOTENCY_KEPT_MS = 12 * HOUR_MS;

// Longer than any request takes, so a claim of this age belongs to a process that died.
const CLAIM_MS = 5 * MINUTE_MS;
const WAIT_STEP_MS = 50;
const WAIT_STEPS = 400;

const CLAIM = `
  insert into teslim.idempotent_answer as answer (key, created_at) values ($1, $2)
  on conflict (key) do update set sealed = null, delivery_id = null, created_at = $2
    where answer.created_at <= case when answer.sealed is null then $3::timestamptz else $4::timestamptz end
  returning key`;

/** One key for what would otherwise clash: two callers' keys, or one key on two routes. */
export function scopeKey(...parts: (string | number)[]): string {
  return hash('sha256', JSON.stringify(parts), 'base64url');
}

export function keyReused(): Refusal {
  return new Refusal('key-reused');
}

/** `deliveryId` names a hook call whose response is part of the text. */
export type Answer = { status: number; headers: Record<string, string>; text: string | null; deliveryId?: string };

/** Release 0.1 kept no `digest`. It is sealed with the answer, since a request may hold a password. */
type Kept = (Answer & { digest?: string }) | { erased: true };

/** The same for two requests that differ only in spacing, or in the order of their fields. */
function digestOf(request: unknown): string {
  const sorted = (_: string, value: unknown): unknown =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return hash('sha256', JSON.stringify(request, sorted), 'base64url');
}

async function runClaimed(ctx: Context, key: string, digest: string, work: () => Promise<Answer>): Promise<Answer> {
  const answers = ctx.db.prisma.idempotentAnswer;
  const answer = await work().catch(async (error: unknown) => {
    await answers.deleteMany({ where: { key } });
    throw error;
  });
  const sealed = ctx.vault.seal({ ...answer, digest } satisfies Kept);
  // The work is done, and an error would only make its caller ask for it again.
  await answers
    .updateMany({ where: { key }, data: { sealed, deliveryId: answer.deliveryId } })
    .catch((err: unknown) => ctx.log.error({ err }, 'Could not keep an answer under its Idempotency-Key'));
  return answer;
}

function repeatOf(first: Kept, digest: string): Answer {
  if ('erased' in first) throw new Refusal('answer-erased');
  if ((first.digest ?? digest) !== digest) throw keyReused();
  return first;
}

/**
 * Does `work` once per key. The same `request` again gets the first answer, waiting for it if need be, and another
 * is refused. A failure leaves the key unused.
 */
export async function answerOnce(
  ctx: Context,
  key: string,
  request: unknown,
  work: () => Promise<Answer>,
): Promise<Answer> {
  await requireCurrentKey(ctx);
  const digest = digestOf(request);
  for (let step = 0; step < WAIT_STEPS; step++) {
    const now = ctx.clock.now();
    const times = [now, now - CLAIM_MS, now - IDEMPOTENCY_KEPT_MS].map((instant) => new Date(instant));
    if ((await ctx.db.sql(CLAIM, [key, ...times])).length > 0) return runClaimed(ctx, key, digest, work);
    const first = await ctx.db.prisma.idempotentAnswer.findUnique({ where: { key } });
    if (first?.sealed) return repeatOf(ctx.vault.open<Kept>(first.sealed), digest);
    await pause(WAIT_STEP_MS);
  }
  throw new Refusal('key-in-use');
}

/** Forgets the answers that hold a response to these deliveries. Their keys stay used, so no hook is called again. */
export async function eraseAnswers(ctx: Context, sql: Sql, deliveryIds: string[]): Promise<void> {
  const sealed = ctx.vault.seal({ erased: true } satisfies Kept);
  await sql('update teslim.idempotent_answer set sealed = $2 where delivery_id = any($1::text[])', [
    deliveryIds,
    sealed,
  ]);
}

/** The same, by key. */
export async function eraseAnswerKeys(ctx: Context, sql: Sql, keys: string[]): Promise<void> {
  const sealed = ctx.vault.seal({ erased: true } satisfies Kept);
  await sql('update teslim.idempotent_answer set sealed = $2 where key = any($1::text[])', [keys, sealed]);
}
