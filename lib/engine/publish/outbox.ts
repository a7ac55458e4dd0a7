import { setTimeout as sleep } from 'node:timers/promises';
import { afterCommit, type Sql } from '@/lib/base/db/database';
import { isLockTimeout, isPassingFault } from '@/lib/base/db/faults';
import { onNodesOf } from '@/lib/base/db/node-faults';
import { shardMap } from '@/lib/base/db/shard-map';
import { inShard, keepShardSql, onlyApp } from '@/lib/base/db/shards';
import { Refusal } from '@/lib/base/errors';
import { spellId } from '@/lib/base/ids';
import { addJobs } from '@/lib/base/jobs/add-jobs';
import { oneAtATime, perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { cancelDeliveries } from '@/lib/engine/state/cancel-deliveries';
import { liveTraffic } from '@/lib/engine/state/live-traffic';
import { inRange } from '@/lib/engine/state/ranges';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import { pieceAfter } from '@/policy/share';
import { says } from '@/text/issues';
import { publishEvents } from './operational';
import { type Draft, storeDrafts } from './store-drafts';
import { warnOf } from './validation/validate';

type Row = Omit<Draft, 'notice'> & { rowId: string; kind: 'message' | 'notice'; subjectId: string | null };

const PAGE_ROWS = 100;
// Each is a transaction. The rest wait for a later page, so that other applications' messages do not wait for them all.
const NOTICES_PER_PAGE = 2;

// A job this short holds up no shutdown.
const PAGES_PER_RUN = 10;

const LOCK_WAIT_MS = 50;
const LOCKED_RETRY_MS = 1000;
// The other applications' new rows wait for this too, while a node is down.
const FAULT_RETRY_MS = 250;

// The next applications after $1 share a page, each with its oldest rows. $2 and $3 are what this run has passed over.
const NEXT_PAGE = `
  with recursive next as (
    (select app_id from teslim.outbox where app_id > $1 order by app_id limit 1)
    union all
    select (select app_id from teslim.outbox where app_id > next.app_id order by app_id limit 1) from next where app_id is not null
  ), apps as (select app_id from next where app_id is not null limit ${PAGE_ROWS})
  select apps.app_id as "appId", oldest.id::text, kind from apps left join lateral (
    select id, kind from teslim.outbox
    where app_id = apps.app_id and not refused and app_id <> all($2::text[]) and id <> all($3::bigint[])
    order by id limit ${PAGE_ROWS} / (select count(*) from apps)
  ) as oldest on true order by apps.app_id, oldest.id`;

// One publisher at a time, so that rows are published in their order.
const TAKE_TURN = `select from pg_advisory_xact_lock(hashtext('teslim.outbox'))`;

/** The columns that make a row of the outbox a `Draft`. */
export const OUTBOX_DRAFT = `
  app_id as app, message_id as id, event_type as "eventType", event_id as "eventId", payload, channels, tags,
  ordering_key as "orderingKey"`;

const LOCK_ROWS = `
  select id::text as "rowId", kind, subject_id as "subjectId", ${OUTBOX_DRAFT}
  from teslim.outbox where id = any($1::bigint[]) and not refused order by outbox.id for update`;

const DELETE_ROWS = 'delete from teslim.outbox where id = any($1::bigint[]) and not refused';

const NOTE_FAILURE =
  'update teslim.outbox set failure = $2, failed_at = coalesce(failed_at, $3), refused = $4 where id = $1';

const LOCK_LANES = `
  with ${keepShardSql(onlyApp('$1'))} select from teslim.lane where app_id = $1 order by endpoint_id for no key update`;

const FIND_SUPERSEDED = `
  select d.id from teslim.lane, lateral (
    select id, message_id from teslim.pending_delivery d where ${inRange('d', 'lane.endpoint_id', 'kind')} and kind = 'notice'
      and ${inShard(onlyApp('$1'))} offset 0
  ) as d
  where lane.app_id = $1 and (select subject_id from teslim.message where app_id = $1 and id = d.message_id) = $2`;

async function publishRows(ctx: Context, sql: Sql, waiting: PageRow[]): Promise<void> {
  const ids = waiting.map(({ id }) => id);
  // Were a backlog live, it would give way to itself, and all other bulk work would too.
  const waking = waiting.some(({ ofBacklog }) => ofBacklog) ? { live: false } : {};
  await sql(TAKE_TURN);
  await sql(`set local lock_timeout = ${LOCK_WAIT_MS}`);
  const rows = await sql<Row>(LOCK_ROWS, [ids]);
  const now = ctx.clock.now();

  const messages = rows.filter(({ kind, app }) => kind === 'message' && app !== OPERATIONAL_APP_ID);
  if (ctx.tracing) for (const row of messages) row.traceContext = ctx.tracing.createMessage(row);
  const { results, stored } = await storeDrafts(
    sql,
    messages.map((row) => ({ drafts: [row] })),
    now,
    waking,
  );
  ctx.metrics.published.inc(stored);
  afterCommit(sql, () => warnOf(ctx, results.flat(), 'sql'));
  for (const [index, { rowId }] of messages.entries()) {
    const result = results[index];
    if (!(result instanceof Refusal)) continue;
    // Its publisher has committed and can no longer be told, so it is kept for the operator.
    await sql(NOTE_FAILURE, [
      rowId,
      JSON.stringify({ reason: result.reason, params: result.params }),
      new Date(now),
      true,
    ]);
    ctx.log.error({ err: result, outboxId: rowId }, 'Could not store a message from teslim.publish, and kept it');
  }

  for (const { subjectId, ...row } of rows.filter(({ kind }) => kind === 'notice')) {
    if (subjectId) {
      // A receiver that comes back must not hear "degraded" after "restored".
      await sql(LOCK_LANES, [row.app]);
      const superseded = await sql<{ id: string }>(FIND_SUPERSEDED, [row.app, subjectId]);
      await cancelDeliveries(
        sql,
        row.app,
        superseded.map(({ id }) => spellId('dlv', id)),
        now,
      );
    }
    await storeDrafts(sql, [{ drafts: [{ ...row, notice: { subjectId } }] }], now, { live: false });
  }
  await publishEvents(
    sql,
    rows.filter(({ app }) => app === OPERATIONAL_APP_ID),
    now,
    waking,
  );
  await sql(DELETE_ROWS, [ids]);
}

/** An application with nothing to publish has no `id`. */
type PageRow = { appId: string; id: string | null; kind: Row['kind'] | null; ofBacklog?: boolean };

/** What a run leaves for a later one: the applications behind a lock or on a node that is down, and the rows that failed. */
type Passed = { appIds: Set<string>; retryAt: number; fault?: unknown; rowIds: (string | null)[] };

/** For rows of one shard. After a failure each half is tried again, down to one row alone, which also settles a race with the API. */
async function publishOrSplit(ctx: Context, wanted: PageRow[], passed: Passed, alone = false): Promise<void> {
  const rows = wanted.filter(({ appId }) => !passed.appIds.has(appId));
  const [first] = rows;
  if (!first) return;
  try {
    await onNodesOf(ctx.db, [first.appId], () => ctx.db.sqlTransaction((sql) => publishRows(ctx, sql, rows)));
  } catch (err) {
    if (isPassingFault(err) || (alone && isLockTimeout(err))) {
      for (const { appId } of rows) passed.appIds.add(appId);
      passed.retryAt = performance.now() + LOCKED_RETRY_MS;
      if (!isLockTimeout(err)) passed.fault = err;
    } else if (!alone) {
      const halves = [rows.slice(0, rows.length >> 1), rows.slice(rows.length >> 1)];
      for (const half of halves) await publishOrSplit(ctx, half, passed, half.length === 1);
    } else {
      passed.rowIds.push(first.id);
      ctx.log.error({ err, outboxId: first.id }, 'Could not publish a row of the outbox');
      await ctx.db.sql(NOTE_FAILURE, [first.id, says('internal'), new Date(ctx.clock.now()), false]);
    }
  }
}

async function publishPage(ctx: Context, page: PageRow[], passed: Passed): Promise<void> {
  const traffic = liveTraffic(ctx);
  const ofBacklog = page.length > PAGE_ROWS / 2;
  const ofKind = (wanted: Row['kind']): PageRow[] =>
    page.filter(({ kind }) => kind === wanted).map((row) => ({ ...row, ofBacklog }));
  const [messages, notices] = [ofKind('message'), ofKind('notice').sort((a, b) => Number(a.id) - Number(b.id))];
  const isBulk = traffic.present && (ofBacklog || notices.length > NOTICES_PER_PAGE);
  const publish = (rows: PageRow[]): Promise<void> =>
    isBulk ? traffic.inTurn('outbox', () => publishOrSplit(ctx, rows, passed)) : publishOrSplit(ctx, rows, passed);
  for (const rows of (await shardMap(ctx.db)).split(messages, ({ appId }) => appId)) {
    const size = isBulk
      ? Math.ceil(rows.length / Math.ceil(rows.length / pieceAfter(traffic.lastTurnMs.outbox)))
      : rows.length;
    for (let start = 0; start < rows.length; start += size) await publish(rows.slice(start, start + size));
  }
  // A notice locks its application's lanes. Two in one transaction would lock out of order, and deadlock with the workers.
  for (const notice of notices.slice(0, NOTICES_PER_PAGE)) await publish([notice]);
}

/** Where a run that has had its pages left off, for the next one in this process. */
const pauseOf = perContext((): { at?: { after: string; passed: Passed } } => ({}));

/** Goes round the applications, a page at a time, until a whole round finds nothing. False if rows are left. */
async function goRound(ctx: Context): Promise<boolean> {
  const pause = pauseOf(ctx);
  const passed = pause.at?.passed ?? { appIds: new Set(), retryAt: 0, rowIds: [] };
  let [after, found, pages] = [pause.at?.after ?? '', pause.at !== undefined, 0];
  delete pause.at;
  while (pages < PAGES_PER_RUN) {
    if (performance.now() > passed.retryAt) passed.appIds.clear();
    const page: PageRow[] = await ctx.db.sql(NEXT_PAGE, [after, [...passed.appIds], passed.rowIds]);
    await publishPage(ctx, page, passed);
    if (page.some(({ id }) => id !== null)) [found, pages] = [true, pages + 1];
    after = new Set(page.map(({ appId }) => appId)).size === PAGE_ROWS ? (page.at(-1)?.appId ?? '') : '';
    if (after !== '') continue;
    if (!found) break;
    found = false;
  }
  if (pages === PAGES_PER_RUN) pause.at = { after, passed };
  else if (passed.appIds.size === 0) return true;
  else {
    if (passed.fault) ctx.log.warn({ err: passed.fault }, 'Could not publish all of the outbox; trying again');
    await sleep(passed.fault ? FAULT_RETRY_MS : LOCK_WAIT_MS);
  }
  return false;
}

export const publishOutbox = oneAtATime(async (ctx) => {
  if (!(await goRound(ctx))) await addJobs(ctx.db.sql, [{ task: 'outbox', payload: {}, key: 'outbox' }]);
});
