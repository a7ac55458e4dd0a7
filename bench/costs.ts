// What calls cost in buffers, which unlike time is the same on a busy machine.
import { getRequestListener } from '@hono/node-server';
import { createApi } from '@/api/app';
import { listenOn } from '@/cli/http-server';
import type { Sql } from '@/lib/base/db/database';
import { findNeglectedLanes } from '@/lib/engine/lanes/sweeper';
import { sumUpCensus } from '@/lib/insights/census';
import { renderMetrics } from '@/lib/monitoring/render-metrics';
import { upkeepShards } from '@/lib/base/db/chore';
import { expireSome } from '@/lib/retention/expire';
import { Client } from './client';
import { addFleet, daysAgo } from './seed';
import type { Site, Stage } from './stage';

/** `deliveries` at each of three endpoints of one application: all pending at one, all dead at another, all succeeded at the third. */
export type Size = { applications: number; deliveries: number };

const APP = 'app_quick_0';
const KINDS = ['pending', 'dead', 'succeeded'];

const SEED = [
  `insert into teslim.endpoint (id, app_id, url, sealed, format, policy_since, max_concurrency, created_at, updated_at)
    select 'ep_' || kind, app_id, url, sealed, format, policy_since, max_concurrency, created_at, updated_at
    from teslim.endpoint, unnest('{${KINDS.join()}}'::text[]) as kind where app_id = '${APP}'`,
  `insert into teslim.lane (app_id, endpoint_id, health, state) select app_id, 'ep_' || kind, health, state
    from teslim.lane, unnest('{${KINDS.join()}}'::text[]) as kind where app_id = '${APP}'`,
  `update teslim.lane set state = 'failing' where endpoint_id ~ '[05]$'`,
  `update teslim.application set name = 'Zeytin Dalı' where id = 'app_quick_77'`,
];

// Over 20 days. Every message has a tag and a type that many share, but for the oldest.
const MADE = `(
  select n, md5(n::text) as message, at, (lpad(to_hex(round(date_part('epoch', at) * 1000)::bigint), 12, '0') || lpad(to_hex(n), 19, '0')) as id,
    case when n = 1 then 'rare' else 'order.created' end as type
  from generate_series(1, $1) as n, lateral (select $2::timestamptz + interval '20 days' * n / $1 as at) as time
) as made`;

const FINISHED = `finished_delivery (id, app_id, endpoint_id, message_id, kind, event_type, origin, attempt_count, created_at, finished_at,
  status, reason, last_result, attempt_id, attempt_at, duration_ms, template_id)`;

const ROWS = [
  `message (app_id, id, kind, seq, event_type, tags, payload, created_at)
    select '${APP}', message, 'message', n, type, array[type], '{}', at`,
  `pending_delivery (id, app_id, endpoint_id, message_id, kind, event_type, origin, seq, track, attempt_count, due_at, created_at)
    select (id || 0)::uuid, '${APP}', 'ep_pending', message, 'message', type, 'publish', n, 'first', 1, now() + interval '1 day', at`,
  `${FINISHED} select (id || 1)::uuid, '${APP}', 'ep_dead', message, 'message', type, 'publish', 1, at, now(),
    'dead', 'exhausted', '502', null, null, null, null`,
  `separate_attempt (app_id, endpoint_id, delivery_id, id, number, at, duration_ms, succeeded, template_id, header_values, status_code, response_cut)
    select '${APP}', 'ep_dead', (id || 1)::uuid, (id || 1)::uuid, 1, at, 5, false, 1, '', 502, false`,
  `${FINISHED} select (id || 2)::uuid, '${APP}', 'ep_succeeded', message, 'message', type, 'publish', 1, at, now(),
    'succeeded', null, '200', (id || 2)::uuid, at, 5, 1`,
];

const READ_INDEXES = `
  select indexrelid::regclass::text as name, pg_get_indexdef(indexrelid) as definition from pg_index
  where not indisprimary and indrelid = any('{teslim.message,teslim.pending_delivery,teslim.finished_delivery,teslim.separate_attempt}'::regclass[])`;

/** Indexes are built afterwards, which is several times quicker than filling them. */
async function seed(site: Site, { applications, deliveries }: Size): Promise<void> {
  const { db } = site.ctx;
  const since = new Date(daysAgo(21));
  await addFleet(site, 'quick', applications);
  for (const statement of SEED) await db.sql(statement);
  await sumUpCensus(site.ctx);
  await db.sqlTransaction(async (sql) => {
    const indexes = await sql<{ name: string; definition: string }>(READ_INDEXES);
    for (const { name } of indexes) await sql(`drop index ${name}`);
    for (const rows of ROWS) await sql(`insert into teslim.${rows} from ${MADE}`, [deliveries, since]);
    for (const { definition } of indexes) await sql(definition);
  }, `set local session_replication_role = replica; set local maintenance_work_mem = '512MB'; set local enable_seqscan = on`);
  await db.sql('vacuum analyze');
}

const READS = [
  ...KINDS.flatMap((kind) =>
    ['trace', 'missed', 'status', 'stats'].map((read) => `/app/${APP}/endpoint/ep_${kind}/${read}`),
  ),
  ...['tag=none', 'tag=rare', 'channel=none', 'event_types=none', 'event_types=rare'].map(
    (query) => `/app/${APP}/msg?${query}`,
  ),
  '/delivery',
  '/delivery?status=skipped',
  '/overview/backlog',
  '/overview/policy',
  '/overview/untold',
  ...['', '?state=failing', '?state=healthy'].map((query) => `/overview/endpoint${query}`),
  ...['', '?iterator=next_6.app_quick_1', '?q=quick', '?q=DALI', '?q=nowhere', '?q=zx'].map(
    (query) => `/overview/application${query}`,
  ),
];

const SO_FAR = `
  select coalesce(sum(shared_blks_hit + shared_blks_read), 0)::float8 as buffers from public.pg_stat_statements
  where dbid = (select oid from pg_database where datname = current_database()) and query not like '%pg_stat_statements%'`;

export async function buffersOf(sql: Sql, work: () => Promise<unknown>): Promise<number> {
  const soFar = async (): Promise<number> => (await sql<{ buffers: number }>(SO_FAR))[0]?.buffers ?? NaN;
  const before = await soFar();
  await work();
  return (await soFar()) - before;
}

async function measure({ ctx }: Site, client: Client): Promise<Record<string, number>> {
  const { sql } = ctx.db;
  const costs: Record<string, number> = {};
  const once = async (name: string, work: () => Promise<unknown>): Promise<void> =>
    void (costs[name] = await buffersOf(sql, work));
  // The first time, each connection reads the catalogs too.
  const again = (name: string, work: () => Promise<unknown>): Promise<void> => work().then(() => once(name, work));

  for (const path of READS) await again(path.replace(`/app/${APP}/`, ''), () => client.call('GET', path));
  await again('/metrics', () => renderMetrics(ctx));
  const cutoff = new Date(daysAgo(19));
  const expire = (): Promise<boolean> => upkeepShards(ctx, (appIds, shard) => expireSome(ctx, appIds, shard, cutoff));
  while (!(await expire()));
  await once('retention, past messages that it must keep', expire);
  await again('a sweep', () => findNeglectedLanes(ctx, 'a worker'));
  await once('endpoint/ep_pending/retry-now', () => client.call('POST', `/app/${APP}/endpoint/ep_pending/retry-now`));
  await once('/admin/recover', () =>
    client.call('POST', '/admin/recover', JSON.stringify({ since: new Date(daysAgo(30)) })),
  );

  const dump = await ctx.db.directPool.connect();
  try {
    await dump.query(
      'set idle_in_transaction_session_timeout = 0; begin isolation level repeatable read; select from teslim.setting',
    );
    await sql('delete from teslim.pending_delivery');
    await again('a sweep, with all that was pending gone under a snapshot', () => findNeglectedLanes(ctx, 'a worker'));
  } finally {
    dump.release(true);
  }
  return costs;
}

/** The buffers that each call reads, by its name. */
export function measureCosts(stage: Stage, size: Size): Promise<Record<string, number>> {
  return stage.withSite(async (site) => {
    await site.ctx.db.sql('create extension pg_stat_statements schema public');
    await seed(site, size);
    const listening = await listenOn({ port: 0, host: '127.0.0.1' });
    listening.server.on('request', getRequestListener(createApi(site.ctx).fetch, { overrideGlobalObjects: false }));
    return measure(site, new Client(listening.url)).finally(() => listening.close());
  });
}
