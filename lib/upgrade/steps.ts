import type { Sql } from '@/lib/base/db/database';
import { handOverGrants, listRelations } from './grants';
import { buildMessageIndexes } from './message-indexes';
import { moveCounters } from './move-counters';
import { copyPublishKeys } from './publish-keys';
import { readStage, setStage } from './stage';
import { moveFailuresOfTroubled, moveNewestFirst, movePending, type Walker } from './walks';

// The upgrade, after the migrations. It may end at any point and begin again. Only who has the turn (turn.ts) takes steps.

/** What has just been committed, and how many deliveries that has moved. */
export type Step = { of: 'keys' | 'pending' | 'failures' | 'index' | 'counters' | 'history'; deliveries: number };

async function* stepsOf(of: Step['of'], work: AsyncGenerator<number | void>): AsyncGenerator<Step> {
  for await (const deliveries of work) yield { of, deliveries: deliveries ?? 0 };
}

const WAKE_LANES = `
  update teslim.lane set read_from = 'epoch', woken = true
  where (app_id, endpoint_id) in (select app_id, endpoint_id from teslim.pending_delivery)`;

/** What has to be done before Teslim starts. */
export async function* stepsBeforeStart(walker: Walker): AsyncGenerator<Step> {
  yield* stepsOf('keys', copyPublishKeys(walker.db));
  yield* stepsOf('pending', movePending(walker));
  await walker.db.sqlTransaction(async (sql) => {
    await setStage(sql, 'history');
    await sql('alter table teslim.message drop column idempotency_key');
    await sql(WAKE_LANES);
  });
}

const IS_OWNER = `select from pg_class where oid = 'teslim.message'::regclass and pg_has_role(relowner, 'usage')`;

const KEEP_UNMOVED = [
  'create table teslim.unmoved_delivery as table teslim.old_delivery',
  'create table teslim.unmoved_attempt as table teslim.old_attempt',
];

async function dropOldTables(sql: Sql): Promise<void> {
  if ((await sql('select from teslim.old_delivery union all select from teslim.old_attempt limit 1')).length > 0) {
    const before = await listRelations(sql);
    for (const statement of KEEP_UNMOVED) await sql(statement);
    await handOverGrants(sql, before);
  }
  await sql('drop table teslim.old_attempt, teslim.old_delivery, teslim.old_counter');
  await setStage(sql, 'done');
}

/** The rest. A role that does not own the tables gets as far as the stage `moved`. `session` is the turn's. */
export async function* stepsAfterStart(walker: Walker, session: Sql): AsyncGenerator<Step> {
  const { db } = walker;
  const isOwner = (await db.sql(IS_OWNER)).length > 0;
  yield* stepsOf('failures', moveFailuresOfTroubled(walker));
  if (isOwner) yield* stepsOf('index', buildMessageIndexes(session));
  yield* stepsOf('counters', moveCounters(db));
  yield* stepsOf('history', moveNewestFirst(walker));
  if ((await readStage(db.sql)) === 'done') return;
  await db.sqlTransaction((sql) => setStage(sql, 'moved'));
  if (isOwner) await db.sqlTransaction(dropOldTables, 'set local enable_seqscan = on');
}

/** How many deliveries the upgrade has had to leave in `teslim.unmoved_delivery`. */
export async function countUnmoved(sql: Sql): Promise<number> {
  if ((await sql(`select where to_regclass('teslim.unmoved_delivery') is null`)).length > 0) return 0;
  const [row] = await sql<{ count: number }>('select count(*)::int from teslim.unmoved_delivery');
  return row?.count ?? 0;
}

export function unmovedText(count: number): string {
  return `The upgrade has finished, but the new tables refused some rows: ${count} ${count === 1 ? 'delivery is' : 'deliveries are'} kept in teslim.unmoved_delivery, with the attempts in teslim.unmoved_attempt. See "Upgrading" in docs/operations.md.`;
}
