import { setTimeout as sleep } from 'node:timers/promises';
import { isLockTimeout, isPassingFault } from '@/lib/base/db/faults';
import { onNodesOf } from '@/lib/base/db/node-faults';
import { shardMap } from '@/lib/base/db/shard-map';
import { appIdOf, appIdsOf } from '@/lib/base/db/shards';
import { addJobs } from '@/lib/base/jobs/add-jobs';
import { oneAtATime, perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { liveTraffic } from '@/lib/engine/state/live-traffic';
import { backlogsIn, pieceAfter } from '@/policy/share';
import { LOCK_WAIT_MS, noteFault, type OutboxKind, publishRows } from './outbox-rows';

const PAGE_ROWS = 100;
// Each is a transaction. The rest wait for a later page, so that other applications' messages do not wait for them all.
const NOTICES_PER_PAGE = 2;

// A job this short holds up no shutdown.
const PAGES_PER_RUN = 10;

const LOCKED_RETRY_MS = 1000;
// The other applications' new rows wait for this too, while a node is down.
const FAULT_RETRY_MS = 250;

const PUBLISHABLE = 'not refused and id <> all($3::bigint[])';

// The next applications after $1 that have something to publish share a page, each with its oldest rows.
// $2 and $3 are what this run has passed over.
const NEXT_PAGE = `
  with recursive next as (
    (select app_id from teslim.outbox where app_id > $1 order by app_id limit 1)
    union all
    select (select app_id from teslim.outbox where app_id > next.app_id order by app_id limit 1) from next where app_id is not null
  ), apps as (
    select app_id from next where app_id is not null and app_id <> all($2::text[])
      and (select true from teslim.outbox where app_id = next.app_id and ${PUBLISHABLE} order by id limit 1)
    limit ${PAGE_ROWS}
  )
  select apps.app_id as "appId", oldest.id::text, kind from apps, lateral (
    select id, kind from teslim.outbox where app_id = apps.app_id and ${PUBLISHABLE}
    order by id limit ${PAGE_ROWS} / (select count(*) from apps)
  ) as oldest order by apps.app_id, oldest.id`;

type PageRow = { appId: string; id: string; kind: OutboxKind };

/** What a run leaves for a later one: the applications behind a lock or on a node that is down, and the rows that failed. */
type Passed = { appIds: Set<string>; retryAt: number; fault?: unknown; rowIds: string[] };

type PageRun = { ctx: Context; passed: Passed; ofBacklog: boolean };

/** For rows of one shard. After a failure each half is tried again, down to one row alone, which also settles a race with the API. */
async function publishOrSplit(run: PageRun, wanted: PageRow[], alone = false): Promise<void> {
  const { ctx, passed, ofBacklog } = run;
  const rows = wanted.filter(({ appId }) => !passed.appIds.has(appId));
  const [first] = rows;
  if (!first) return;
  const ids = rows.map(({ id }) => id);
  try {
    await onNodesOf(ctx.db, [first.appId], () => ctx.db.sqlTransaction((sql) => publishRows(ctx, sql, ids, ofBacklog)));
  } catch (err) {
    if (isPassingFault(err) || (alone && isLockTimeout(err))) {
      for (const { appId } of rows) passed.appIds.add(appId);
      passed.retryAt = performance.now() + LOCKED_RETRY_MS;
      if (!isLockTimeout(err)) passed.fault = err;
    } else if (!alone) {
      const halves = [rows.slice(0, rows.length >> 1), rows.slice(rows.length >> 1)];
      for (const half of halves) await publishOrSplit(run, half, half.length === 1);
    } else {
      passed.rowIds.push(first.id);
      ctx.log.error({ err, outboxId: first.id }, 'Could not publish a row of the outbox');
      await noteFault(ctx, first.id);
    }
  }
}

async function publishMessages(run: PageRun, messages: PageRow[]): Promise<void> {
  const traffic = liveTraffic(run.ctx);
  for (const rows of (await shardMap(run.ctx.db)).split(messages, appIdOf)) {
    if (!run.ofBacklog || !traffic.present) {
      await publishOrSplit(run, rows);
      continue;
    }
    const size = Math.ceil(rows.length / Math.ceil(rows.length / pieceAfter(traffic.lastTurnMs.outbox)));
    for (let start = 0; start < rows.length; start += size)
      await traffic.inTurn('outbox', () => publishOrSplit(run, rows.slice(start, start + size)));
  }
}

async function publishPage(ctx: Context, page: PageRow[], passed: Passed): Promise<void> {
  const backlogs = backlogsIn(page.map(appIdOf), PAGE_ROWS);
  for (const ofBacklog of [false, true]) {
    const messages = page.filter(({ appId, kind }) => kind === 'message' && backlogs.has(appId) === ofBacklog);
    await publishMessages({ ctx, passed, ofBacklog }, messages);
  }

  const notices = page.filter(({ kind }) => kind === 'notice').sort((a, b) => Number(a.id) - Number(b.id));
  // A notice locks its application's lanes. Two in one transaction would lock out of order, and deadlock with the workers.
  for (const notice of notices.slice(0, NOTICES_PER_PAGE)) {
    const publish = (): Promise<void> => publishOrSplit({ ctx, passed, ofBacklog: false }, [notice]);
    await (notices.length > NOTICES_PER_PAGE ? liveTraffic(ctx).inTurn('outbox', publish) : publish());
  }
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
    if (page.length > 0) [found, pages] = [true, pages + 1];
    after = appIdsOf(page).length === PAGE_ROWS ? (page.at(-1)?.appId ?? '') : '';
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
