import { isDeadlock, isLockTimeout, isRowGone, isUniqueViolation } from '@/lib/base/db/faults';
import { GroupCommit } from '@/lib/base/db/group-commit';
import { untilNodesCommit } from '@/lib/base/db/late-commits';
import { onNodesOf } from '@/lib/base/db/node-faults';
import { ShardCommit } from '@/lib/base/db/shard-commit';
import { lastShardMap, type ShardMap } from '@/lib/base/db/shard-map';
import { Refusal } from '@/lib/base/errors';
import { FairLimiter } from '@/lib/base/fair-limiter';
import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { type ApplicationIds, withApplicationIds } from '@/lib/engine/state/application-ids';
import { liveTraffic } from '@/lib/engine/state/live-traffic';
import { nearbyWorkerFor } from '@/lib/engine/state/nearby-workers';
import { publishCost } from '@/policy/share';
import { SECOND_MS } from '@/policy/time';
import { type Audiences, findNamedAudiences } from './find-audiences';
import {
  type Draft,
  namesIn,
  type Outcome,
  type PublishedMessage,
  type PublishRequest,
  storeDrafts,
} from './store-drafts';
import { markUnfit, warnOf } from './validation/validate';

export type { Draft, PublishedMessage };

type Result = Outcome[] | Refusal;
type Request = PublishRequest & { ids: ApplicationIds | null };
type Queue = GroupCommit<Request, Result | 'locked'>;

// A message weighs its payload, and this much for its rows.
const ROW_BYTES = 1024;
const GROUP_BYTES = 2 * 1024 * 1024;
const TRIES = 5;

// What one application may add to a shared commit: about 10 ms of the database's time.
const SHARED_COST = 256;
const LOCK_WAIT_MS = { shared: 50, apart: SECOND_MS };
const COMMITS_APART = 3;
const STAYS_APART_MS = 5 * SECOND_MS;

function weigh({ drafts }: Request): number {
  return drafts.reduce((bytes, { payload }) => bytes + payload.length + ROW_BYTES, 0);
}

/**
 * Publishes that arrive together for one shard share one commit. An application that would make the others wait, for its
 * bytes, its fan-out or a lock, is set apart for a while, in a queue of its own.
 */
class Publisher {
  private readonly shared: ShardCommit<Request, Result | 'apart'>;
  /** By each name that the application has been called. */
  private readonly apart = new Map<string, { appId: string; until: number }>();
  /**
   * By application. Batches for several go by the nodes that they need, so that no application's own publishes wait for
   * another's lock, and no batch fails for another's node.
   */
  private readonly queues = new Map<string, Queue>();
  private prunedAt = 0;
  private readonly turns = new FairLimiter(COMMITS_APART);

  constructor(private readonly ctx: Context) {
    this.shared = new ShardCommit(ctx.db, (requests) => this.commitShared(requests), GROUP_BYTES, weigh);
  }

  async publish(request: Request, names: string[], shards: ShardMap): Promise<Result> {
    const appIds = [...(request.ids?.values() ?? [])];
    const spansShards = shards.split(appIds, String).length > 1;
    const nodes = [...new Set(appIds.map((appId) => shards.of(appId).node))].sort().join();
    this.prune();
    for (;;) {
      const result = await (spansShards || names.some((name) => this.isApart(name))
        ? this.addApart(request, names, nodes)
        : this.shared.add(appIds[0] ?? '', request));
      if (result !== 'locked' && result !== 'apart') return result;
    }
  }

  private isApart(name: string): boolean {
    const mark = this.apart.get(name);
    return mark !== undefined && (mark.until > performance.now() || this.queues.has(mark.appId));
  }

  /** The mark of an application that never publishes again would otherwise stay. */
  private prune(): void {
    if (performance.now() - this.prunedAt < STAYS_APART_MS) return;
    this.prunedAt = performance.now();
    for (const name of this.apart.keys()) if (!this.isApart(name)) this.apart.delete(name);
  }

  private async addApart(request: Request, names: string[], nodes: string): Promise<Result | 'locked'> {
    const [appId, other] = new Set(names.map((name) => this.apart.get(name)?.appId ?? name));
    const key = appId && !other ? appId : `nodes ${nodes}`;
    const queue: Queue =
      this.queues.get(key) ?? new GroupCommit((requests) => this.commitApart(key, requests), GROUP_BYTES, weigh);
    this.queues.set(key, queue);
    try {
      return await queue.add(request);
    } finally {
      // By then the queue has taken this request's weight off.
      setImmediate(() => queue.weight === 0 && this.queues.get(key) === queue && this.queues.delete(key));
    }
  }

  private async commitShared(requests: Request[]): Promise<(Result | 'apart')[]> {
    const audiences = await this.findAudiences(requests);
    const idOf = (name: string): string => audiences.get(name)?.appId ?? name;
    const costs = new Map<string, number>();
    const mustLeave = (request: PublishRequest): boolean => {
      let cost = 0;
      for (const { app, payload } of request.drafts) {
        if (cost <= SHARED_COST) cost += publishCost(payload.length, audiences.get(app)?.endpoints ?? []);
      }
      const ids = [...new Set(namesIn([request]).map(idOf))];
      for (const id of ids) costs.set(id, (costs.get(id) ?? 0) + cost);
      return ids.some((id) => this.isApart(id) || (costs.get(id) ?? 0) > SHARED_COST);
    };
    const setApart = (request: PublishRequest): 'apart' => {
      for (const name of namesIn([request])) {
        const mark = { appId: idOf(name), until: performance.now() + STAYS_APART_MS };
        this.apart.set(name, mark).set(mark.appId, mark);
      }
      return 'apart';
    };

    const results = new Map<PublishRequest, Result | 'apart'>();
    for (const request of requests) if (mustLeave(request)) results.set(request, setApart(request));
    const staying = requests.filter((request) => !results.has(request));
    if (staying.length > 0) liveTraffic(this.ctx).note();
    const stored = await this.store(staying, audiences, 'shared');
    staying.forEach((request, index) => results.set(request, stored?.[index] ?? setApart(request)));
    return requests.map((request) => results.get(request) ?? 'apart');
  }

  private async commitApart(key: string, requests: Request[]): Promise<(Result | 'locked')[]> {
    const appIds = requests.flatMap(({ ids }) => [...(ids?.values() ?? [])]);
    const stored = await this.turns.run(key, () =>
      onNodesOf(this.ctx.db, appIds, async () => this.store(requests, await this.findAudiences(requests), 'apart')),
    );
    return stored ?? requests.map(() => 'locked');
  }

  private findAudiences(requests: Request[]): Promise<Audiences> {
    const ids = requests.every(({ ids }) => ids) ? new Map(requests.flatMap(({ ids }) => [...(ids ?? [])])) : null;
    return findNamedAudiences(this.ctx.db, namesIn(requests), ids);
  }

  /** Null if a lock held it up for too long. Nothing has been stored then. */
  private async store(requests: Request[], found: Audiences, commit: 'shared' | 'apart'): Promise<Result[] | null> {
    const { ctx } = this;
    for (let [tries, audiences] = [1, found]; ; tries++) {
      try {
        const { results, stored } = await storeDrafts(ctx.db.sql, requests, ctx.clock.now(), {
          audiences,
          shards: lastShardMap(ctx.db),
          afterKeys: () => untilNodesCommit(ctx),
          lockWaitMs: LOCK_WAIT_MS[commit],
          live: commit === 'shared',
          findWorker: (lanes) => nearbyWorkerFor(ctx, lanes),
        });
        ctx.metrics.published.inc(stored);
        return results;
      } catch (error) {
        if (isLockTimeout(error)) return null;
        // After these, nothing was stored. After a lost connection nobody knows, so that is the caller's to retry.
        if (tries === TRIES || !(isUniqueViolation(error) || isDeadlock(error) || isRowGone(error))) throw error;
        audiences = await this.findAudiences(requests);
      }
    }
  }
}

const publisherOf = perContext((ctx) => new Publisher(ctx));

/** When it returns, the messages and their deliveries are committed. A refusal's path starts with the draft's index. */
export async function publishRequest(ctx: Context, request: PublishRequest): Promise<Outcome[]> {
  await markUnfit(ctx, request.drafts);
  const names = namesIn([request]);
  const result = await withApplicationIds(ctx, names, (ids, shards) =>
    publisherOf(ctx).publish({ ...request, ids }, names, shards),
  );
  if (result instanceof Refusal) throw result;
  warnOf(ctx, result, 'api');
  return result;
}

/** All or nothing. */
export function publishMessages(ctx: Context, drafts: Draft[], idempotencyKey?: string): Promise<PublishedMessage[]> {
  return publishRequest(ctx, { drafts, idempotencyKey }) as Promise<PublishedMessage[]>;
}
