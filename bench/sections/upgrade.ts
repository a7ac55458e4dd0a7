import { deepStrictEqual, strictEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { digits, printResult } from '@/bench/figures';
import { fillOldFormat } from '@/bench/old-format';
import { options } from '@/bench/options';
import { launch, type Running, using } from '@/bench/processes';
import { ENV, type Site, type Stage } from '@/bench/stage';
import { packIdSql } from '@/lib/upgrade/old-ids';
import { SECOND_MS } from '@/policy/time';

const PENDING = 10_000;

const sumSql = (values: string, rows: string): string =>
  `select count(*), sum(hashtextextended(concat_ws(' ', ${values}), 0)) from ${rows}`;

const DELIVERY =
  'app_id, endpoint_id, message_id, kind, event_type, status, reason, attempt_count, last_result, created_at, finished_at';
const ATTEMPT = 'endpoint_id, number, at, duration_ms, succeeded, status_code, response_headers::jsonb, response_head';
const withBytes = (table: string, columns: string): string =>
  `(select *, ${columns} from teslim.${table} offset 0) as old`;

// Of what was there at the time $1. Each pending delivery has added a success to the counters since.
const SUMS = {
  old: [
    sumSql(
      `${packIdSql('dlv', 'id', 'bytes')}, ${DELIVERY}`,
      `${withBytes('delivery', 'textsend(id) as bytes')} where finished_at < $1`,
    ),
    sumSql(
      `${packIdSql('atmpt', 'id', 'bytes')}, ${packIdSql('dlv', 'delivery_id', 'owner')}, ${ATTEMPT}, url, request_headers ->> 'webhook-signature'`,
      `${withBytes('attempt', 'textsend(id) as bytes, textsend(delivery_id) as owner')} where at < $1`,
    ),
  ],
  new: [
    sumSql(`id, ${DELIVERY}`, 'teslim.delivery where finished_at < $1'),
    sumSql(
      `id, delivery_id, ${ATTEMPT}, url, header_values`,
      'teslim.attempt join (select id as template_id, endpoint_id, url from teslim.request_template) as t using (template_id, endpoint_id) where at < $1',
    ),
  ],
};

async function checksums({ ctx }: Site, format: keyof typeof SUMS, at: Date): Promise<unknown> {
  const sums = SUMS[format].map((text) =>
    ctx.db.sqlTransaction((sql) => sql(text, [at]), 'set local enable_seqscan = on; set local enable_nestloop = off'),
  );
  const sent = format === 'new' ? PENDING : 0;
  const counts = `select sum(attempts) - $1 as attempts, sum(succeeded) - $1 as succeeded, sum(dead) as dead,
    (select count(*) from teslim.message) as messages from teslim.counter`;
  return Promise.all([...sums, ctx.db.sql(counts, [sent])]);
}

async function megabytesOf({ ctx }: Site, tables: string): Promise<number> {
  const text = 'select sum(pg_total_relation_size(name))::float8 / 1e6 as size from unnest($1::regclass[]) as name';
  return (await ctx.db.sql<{ size: number }>(text, [`{${tables}}`]))[0]?.size ?? NaN;
}

function migrateUntil({ url }: Site, line: RegExp): Promise<Running> {
  return launch(process.execPath, ['dist/teslim.js', 'migrate'], line, { ...ENV, DATABASE_URL: url });
}

async function kill(running: Running): Promise<void> {
  running.signal('SIGKILL');
  await running.exited;
}

const WAITING = `select pid from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;

/** Holds a table that the migrations come to late, so that the kill falls inside their transaction. */
async function killInMigrations(site: Site): Promise<void> {
  const { sql, pool } = site.ctx.db;
  const holder = await pool.connect();
  await holder.query('begin; lock teslim.hook');
  const env = { ...ENV, DATABASE_URL: site.url };
  // It prints nothing so early, so its shell says that it has started.
  const running = await launch(
    'sh',
    ['-c', 'echo started; exec "$0" dist/teslim.js migrate', process.execPath],
    /started/,
    env,
  );
  while ((await sql(WAITING)).length === 0) await sleep(20);
  await kill(running);
  await holder.query('rollback');
  holder.release();
}

type Times = { ready: number; resumed: number; whole: number };

async function upgradeWithKills(stage: Stage, site: Site): Promise<Times> {
  await killInMigrations(site);
  const startedAt = performance.now();
  const since = (at = performance.now()): number => (at - startedAt) / SECOND_MS;
  await kill(await migrateUntil(site, /^Pending work/));
  await kill(await migrateUntil(site, /can be started/));
  const ready = since();

  const arrivals = stage.receiver.expect();
  await using(site.teslim('worker'), () => arrivals.until(PENDING));
  // Of a short history, the worker may have moved the rest by now.
  const ended = 'has finished|up to date';
  for (const line of ["charts' counters", '^History', '^History: [\\d,]{7}'])
    await kill(await migrateUntil(site, new RegExp(`${line}|${ended}`)));
  strictEqual(await (await migrateUntil(site, new RegExp(ended))).exited, 0);
  return { ready, resumed: since(arrivals.firstAt), whole: since() };
}

async function measure(stage: Stage, history: number): Promise<Times> {
  return stage.withSite(async (site) => {
    await fillOldFormat(site, history, PENDING);
    const filledAt = new Date();
    const [before, oldSize] = [
      await checksums(site, 'old', filledAt),
      await megabytesOf(site, 'delivery,attempt,counter'),
    ];
    const times = await upgradeWithKills(stage, site);
    deepStrictEqual(await checksums(site, 'new', filledAt), before);
    const newSize = await megabytesOf(
      site,
      'pending_delivery,finished_delivery,separate_attempt,request_template,counter',
    );
    console.log(
      `  ${digits(history)} finished deliveries and ${digits(PENDING)} pending ones: counts and checksums agree`,
    );
    console.log(`    until Teslim can be started   ${digits(times.ready)} s`);
    console.log(`    until the first one arrives   ${digits(times.resumed)} s`);
    console.log(`    the whole upgrade             ${digits(times.whole)} s`);
    console.log(`    old tables, and new ones      ${digits(oldSize)} MB, ${digits(newSize)} MB`);
    return times;
  });
}

/** The times take in each start of `teslim migrate` but the first, which is killed before it has changed anything. */
export async function upgrade(stage: Stage): Promise<void> {
  const { deliveries } = options;
  const [short, long] = [await measure(stage, Math.ceil(deliveries / 50)), await measure(stage, deliveries)];
  printResult('times as long until sending resumes, with 50 times the history', long.resumed / short.resumed);
}
