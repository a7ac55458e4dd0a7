import type { Sql } from '@/lib/base/db/database';
import type { Retraction } from '@/lib/base/db/generated/client';
import { BY_INDEX } from '@/lib/base/db/planning';
import type { Context } from '@/lib/context';
import type { Instant } from '@/policy/time';

/** The messages with numbers up to this one, from the top. */
export type Numbered = { upTo: number };

/** Messages that were in the outbox. Any that has been published since has a number `past` this one. */
export type Unpublished = { ids: string[]; past: number };

/** Messages that were taken back while workers had these lanes, and the deliveries that were cancelled with them. */
export type Unsettled = { messageIds: string[]; cancelled: string[]; endpointIds: string[]; settlesAt: Instant };

/** The deliveries after this packed id. */
export type Unsearched = { after: string };

export type Todo = Numbered | Unpublished | Unsettled | Unsearched;

export type Part<Of extends Todo = Todo> = { appId: string; id: string; turns: number; todo: Of };

/** A retraction at work. `holdsText` is null if it has no text to look for. */
export type Run = { ctx: Context; retraction: Retraction; holdsText: ((text: string) => Promise<boolean>) | null };

export type Counts = Partial<
  Pick<Retraction, 'workDone' | 'matched' | 'stopped' | 'alreadyDelivered' | 'maybeDelivered'>
>;

const MOVE = `
  update teslim.retraction_part set turns = turns + 1, todo = $4 where app_id = $1 and id = $2 and turns = $3 returning true`;

const END = 'delete from teslim.retraction_part where app_id = $1 and id = $2 and turns = $3 returning true';

const COUNT = `
  update teslim.retraction set work_done = work_done + $3, matched = matched + $4, stopped = stopped + $5,
    already_delivered = already_delivered + $6, maybe_delivered = maybe_delivered + $7, faults = 0, updated_at = $2
  where id = $1`;

export async function addCounts({ ctx, retraction }: Run, sql: Sql, counts: Counts): Promise<void> {
  const { workDone = 0, matched = 0, stopped = 0, alreadyDelivered = 0, maybeDelivered = 0 } = counts;
  const now = new Date(ctx.clock.now());
  await sql(COUNT, [retraction.id, now, workDone, matched, stopped, alreadyDelivered, maybeDelivered]);
}

/** `overtaken`: another worker has taken this turn, and nothing was done. */
export type TurnEnd = 'done' | 'overtaken' | 'waiting';

/** Commits `work` together with its counts and with what is `left` of the part, so a crash neither loses nor repeats any. */
export function commitTurn(
  run: Run,
  { appId, id, turns }: Part,
  left: Todo | null,
  work: (sql: Sql) => Promise<Counts> | Counts,
): Promise<TurnEnd> {
  return run.ctx.db.sqlTransaction(async (sql) => {
    const taken = await (left ? sql(MOVE, [appId, id, turns, JSON.stringify(left)]) : sql(END, [appId, id, turns]));
    if (taken.length === 0) return 'overtaken';
    await addCounts(run, sql, await work(sql));
    return 'done';
  }, BY_INDEX);
}
