import type { Context } from '@/lib/context';
import { isDeadlock, isUniqueViolation } from '@/lib/db/faults';
import { GroupCommit } from '@/lib/db/group-commit';
import { Refusal } from '@/lib/errors';
import { nearbyWorkerFor } from '@/lib/lanes/nearby-workers';
import { perContext } from '@/lib/per-context';
import { type Draft, type PublishedMessage, type PublishRequest, storeDrafts } from './store-drafts';

export type { Draft, PublishedMessage };

// A message weighs its payload, and this much for its rows.
const ROW_BYTES = 1024;
const GROUP_BYTES = 2 * 1024 * 1024;
const QUEUE_BYTES = 128 * 1024 * 1024;
const TRIES = 5;

async function commit(ctx: Context, requests: PublishRequest[]): Promise<(PublishedMessage[] | Refusal)[]> {
  for (let tries = 1; ; tries++) {
    try {
      const { results, stored } = await storeDrafts(ctx.db.sql, requests, ctx.clock.now(), (lanes) =>
        nearbyWorkerFor(ctx, lanes),
      );
      ctx.metrics.published.inc(stored);
      return results;
    } catch (error) {
      // After these two, nothing was stored. After a lost connection nobody knows, so that is the caller's to retry.
      if (tries === TRIES || !(isUniqueViolation(error) || isDeadlock(error))) throw error;
    }
  }
}

function weigh({ drafts }: PublishRequest): number {
  return drafts.reduce((bytes, { payload }) => bytes + payload.length + ROW_BYTES, 0);
}

const queueOf = perContext(
  (ctx) => new GroupCommit((requests: PublishRequest[]) => commit(ctx, requests), GROUP_BYTES, weigh),
);

/** All or nothing. When it returns, the messages and their deliveries are committed. A refusal's path starts with the draft's index. */
export async function publishMessages(
  ctx: Context,
  drafts: Draft[],
  idempotencyKey?: string,
): Promise<PublishedMessage[]> {
  const queue = queueOf(ctx);
  if (queue.weight > QUEUE_BYTES) {
    throw new Refusal('publishing-too-fast');
  }
  const result = await queue.add({ drafts, idempotencyKey });
  if (result instanceof Refusal) throw result;
  return result;
}
