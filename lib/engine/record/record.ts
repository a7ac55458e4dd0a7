import { isLockTimeout, isPassingFault } from '@/lib/base/db/faults';
import { GroupCommit } from '@/lib/base/db/group-commit';
import { untilUnlocked } from '@/lib/base/db/locked';
import { ShardCommit } from '@/lib/base/db/shard-commit';
import { FairLimiter } from '@/lib/base/fair-limiter';
import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import type { Attempt } from '@/lib/engine/send/attempt';
import type { Health } from '@/policy/health';
import { BRIEF_LOCK_WAIT_MS, commitEntries, type Committed } from './commit-entries';
import { commitQuietCall, type LaneAsRead } from './commit-quiet-call';
import type { Entry } from './entry';

// Past this many rows a commit gains no speed, and only makes the next one wait.
const GROUP_ROWS = 500;

// A free lane's other rows can be locked too: a purge takes its deliveries and its endpoint, and the cap its counters.
const SHARED = { skipLocked: true, lockWaitMs: BRIEF_LOCK_WAIT_MS };
// Looking could miss every gap between a recovery's batches, so after a few looks a lane queues for its lock.
const SHARED_TRIES = 5;
const ALONE = { skipLocked: false, lockWaitMs: 1000 };

// A lane's own entries are bounded by its concurrency. Calls are not, since their callers do not wait.
const BACKLOG_CALL_BYTES = 64 * 1024 * 1024;
const BYTES_BESIDE_PAYLOAD = 4096;

/** Entries of one lane, which commit together or not at all. */
type Part = {
  endpointId: string;
  entries: Entry[];
  /** It comes from the lane's backlog. */
  again: boolean;
  /** Set when a new entry goes to the backlog instead. */
  later?: Promise<Health | null>;
};

/** `blocked`: the commit waited in vain for a row other than the lane's. */
type PartResult = (Health | null)[] | 'locked' | 'blocked';

/** A lane's entries that wait for a lock, and its newer ones behind them. */
type Backlog = { entries: Set<Entry>; callBytes: number; queue: GroupCommit<Entry, Health | null> };

function bytesOf({ call }: Entry): number {
  return call ? call.payload.length + BYTES_BESIDE_PAYLOAD : 0;
}

function resultOf(entries: Entry[], { locked, healthOf }: Committed): PartResult {
  return entries.some(({ endpointId }) => locked.has(endpointId)) ? 'locked' : entries.map(healthOf);
}

/** Commits the entries of one process and shard together, and each lane's in order. A locked lane holds up only its own. */
class Recorder {
  private readonly backlogs = new Map<string, Backlog>();
  private readonly shared: ShardCommit<Part, PartResult>;
  private readonly waitingConnections: FairLimiter;
  private bypassed = false;

  constructor(private readonly ctx: Context) {
    this.shared = new ShardCommit(
      ctx.db,
      (parts) => this.commitShared(parts),
      GROUP_ROWS,
      ({ entries }) => entries.length,
    );
    this.waitingConnections = new FairLimiter(Math.ceil(ctx.db.pool.options.max / 4));
  }

  /** Runs `work` only if nothing else is being recorded: it then overtakes no entry, and has no commit to share. */
  async ifIdle(endpointId: string, work: () => Promise<boolean>): Promise<boolean> {
    if (this.bypassed || !this.shared.idle || this.backlogs.has(endpointId)) return false;
    this.bypassed = true;
    return work().finally(() => (this.bypassed = false));
  }

  async add(entry: Entry): Promise<Health | null> {
    const part: Part = { endpointId: entry.endpointId, entries: [entry], again: false };
    const result = await this.shared.add(entry.appId, part);
    return typeof result === 'string' ? (part.later ?? null) : (result[0] ?? null);
  }

  private async commitShared(parts: Part[]): Promise<PartResult[]> {
    const again = new Map(parts.filter((part) => part.again).map((part) => [part.endpointId, part]));
    // A new entry may go along with its lane's backlog, but never ahead of any of it.
    const isNext = ({ endpointId }: Part): boolean =>
      this.backlogs.get(endpointId)?.entries.size === again.get(endpointId)?.entries.length;
    const going = new Set([...again.values(), ...parts.filter((part) => !part.again && isNext(part))]);
    const entries = [...going].flatMap((part) => part.entries);

    const committed = await commitEntries(this.ctx, entries, SHARED).catch((error: unknown) => {
      // With several lanes, the group is halved until the one that waits stands alone.
      if (isLockTimeout(error) && new Set(entries.map(({ endpointId }) => endpointId)).size === 1) return null;
      throw error;
    });
    const results = parts.map((part) => {
      if (!going.has(part)) return 'locked';
      return committed ? resultOf(part.entries, committed) : 'blocked';
    });
    // Before the next commit begins, which must see what is still behind.
    for (const [index, part] of parts.entries()) {
      const stored = typeof results[index] !== 'string';
      for (const entry of part.entries) {
        if (stored && part.again) this.leaveBacklog(entry);
        else if (!stored && !part.again) part.later = this.joinBacklog(entry);
      }
    }
    return results;
  }

  private async joinBacklog(entry: Entry): Promise<Health | null> {
    const backlog = this.backlogs.get(entry.endpointId) ?? {
      entries: new Set(),
      callBytes: 0,
      queue: new GroupCommit((entries: Entry[]) => this.commitOnceFree(entry, entries), GROUP_ROWS),
    };
    if (entry.call && backlog.callBytes > BACKLOG_CALL_BYTES) throw new Error('Too many calls wait for a locked lane.');
    this.backlogs.set(entry.endpointId, backlog);
    backlog.entries.add(entry);
    backlog.callBytes += bytesOf(entry);
    return backlog.queue.add(entry).finally(() => this.leaveBacklog(entry));
  }

  private leaveBacklog(entry: Entry): void {
    const backlog = this.backlogs.get(entry.endpointId);
    if (!backlog?.entries.delete(entry)) return;
    backlog.callBytes -= bytesOf(entry);
    if (backlog.entries.size === 0) this.backlogs.delete(entry.endpointId);
  }

  private commitOnceFree({ appId, endpointId }: Entry, entries: Entry[]): Promise<(Health | null)[]> {
    let sharedTries = SHARED_TRIES;
    return untilUnlocked(async () => {
      if (sharedTries-- > 0) {
        const result = await this.shared.add(appId, { endpointId, entries, again: true });
        if (result !== 'blocked') return result;
        sharedTries = 0;
      }
      try {
        const { healthOf } = await this.waitingConnections.run(appId, () => commitEntries(this.ctx, entries, ALONE));
        return entries.map(healthOf);
      } catch (error) {
        if (isLockTimeout(error)) return 'locked';
        throw error;
      }
    });
  }
}

const recorderOf = perContext((ctx) => new Recorder(ctx));

/** The short path for a call that has already read its lane. If it returns false, `record` the entry. */
export function recordAtOnce(ctx: Context, entry: Entry, lane: LaneAsRead): Promise<boolean> {
  return recorderOf(ctx).ifIdle(entry.endpointId, () => commitQuietCall(ctx, entry, lane));
}

/** The response is the one part of an attempt that a stranger wrote. */
function withoutResponse(attempt: Attempt): Attempt {
  const errorDetail = 'The response could not be stored. The sender’s log has the cause.';
  return { ...attempt, shownResponse: null, exchange: { ...attempt.exchange, errorDetail } };
}

/**
 * Commits an entry with all that it sets off, together with the other entries of this process.
 * It returns the endpoint's health afterwards, or null if the endpoint is gone, the lane lost, or its release refused.
 * Repeating an entry is safe.
 */
export async function record(ctx: Context, entry: Entry): Promise<Health | null> {
  try {
    return await recorderOf(ctx).add(entry);
  } catch (err) {
    if (!entry.attempted || isPassingFault(err)) throw err;
    const { delivery, attempt } = entry.attempted;
    const health = await recorderOf(ctx).add({ ...entry, attempted: { delivery, attempt: withoutResponse(attempt) } });
    ctx.log.error({ err, deliveryId: delivery.id }, 'Could not store a response, and recorded its attempt without it');
    return health;
  }
}
