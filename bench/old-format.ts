import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MIGRATIONS_DIR } from '@/lib/base/db/migrate';
import { newSigningSecret } from '@/lib/engine/send/signing-secret';
import { newLane } from '@/lib/engine/state/new-lane';
import { DAY_MS } from '@/policy/time';
import type { Site } from './stage';

// A database as release 0.1 would have left it, made from SQL.

const ENDPOINTS = 100;
const HISTORY_MS = 29 * DAY_MS;

const SCHEMA = readFileSync(join(MIGRATIONS_DIR, '0001_init/migration.sql'), 'utf8');

const CREATE = `
  drop schema teslim cascade; create schema teslim; ${SCHEMA};
  create table _prisma_migrations (id text primary key, checksum text, finished_at timestamptz, migration_name text,
    logs text, rolled_back_at timestamptz, started_at timestamptz default now(), applied_steps_count integer);
  insert into _prisma_migrations (id, checksum, migration_name) values ('1', '${hash('sha256', SCHEMA)}', '0001_init')`;

const ADD_ENDPOINTS = `
  with named as (select n from generate_series(0, ${ENDPOINTS - 1}) as n), apps as (
    insert into application (id, name, environment, policy, policy_since, created_at, updated_at)
    select 'app_' || n, n, 'sandbox', 'standard', now(), now(), now() from named
  ), endpoints as (
    insert into endpoint (id, app_id, url, sealed, format, policy_since, max_concurrency, created_at, updated_at)
    select 'ep_' || n, 'app_' || n, $1, $2, 'envelope', now(), 16, now(), now() from named
  )
  insert into lane (endpoint_id, health, state) select 'ep_' || n, $3, $4 from named`;

/** The last `count` digits of a number, as a ULID spells them. */
const digitsSql = (number: string, count: number): string =>
  Array.from(
    { length: count },
    (_, place) =>
      `chr(get_byte('0123456789ABCDEFGHJKMNPQRSTVWXYZ', ((${number} >> ${5 * (count - 1 - place)}) & 31)::int))`,
  ).join(' || ');

// Of each endpoint's deliveries, one in 50 is dead and one in 20 succeeded at its second try. A pending one has failed once.
// One endpoint in ten has a custom header, so its responses are searched for quotes.
const ADD_DELIVERIES = `
  with made as materialized (
    select n % ${ENDPOINTS} as owner, n / ${ENDPOINTS} + 1 as seq, md5(n::text) as message, to_timestamp(ms / 1000.0) as at, ms / 1000 as seconds,
      ${digitsSql('ms', 10)} || upper(left(md5(n || '+'), 15)) as stem,
      case when $5 then 'pending' when n / ${ENDPOINTS} % 50 = 3 then 'dead' else 'succeeded' end::delivery_status as status,
      case when not $5 and n / ${ENDPOINTS} % 20 = 7 then 2 else 1 end as tries
    from generate_series($1::int, $2::int - 1) as n, lateral (select ($3::float8 + n * $4::float8)::bigint as ms offset 0) as time
  ), messages as (
    insert into message (app_id, id, kind, seq, event_type, payload, created_at)
    select 'app_' || owner, message, 'message', seq, 'order.created', '{"order":"' || message || '"}', at from made
  ), attempts as (
    insert into attempt (delivery_id, id, endpoint_id, number, at, duration_ms, succeeded, url, format, request_headers,
      status_code, response_headers, response_head, response_cut)
    select 'dlv_' || stem || 0, 'atmpt_' || stem || number, 'ep_' || owner, number, at, seq % 90, succeeded, $6, 'envelope',
      concat('{"content-type":"application/json","user-agent":"Teslim",', case when owner % 10 = 0 then '"x-api-key":"***",' end,
        '"webhook-id":"', message, '","webhook-timestamp":"', seconds, '","webhook-signature":"v1,', message, right(stem, 11),
        '=","teslim-event-type":"order.created","teslim-delivery-id":"dlv_', stem, '0","teslim-attempt":"', number, '"}')::json,
      case when succeeded then 200 else 502 end, '{"connection":"keep-alive","content-length":"2"}', 'ok', false
    from made, generate_series(1, tries) as number, lateral (select status = 'succeeded' and number = tries as succeeded) as outcome
  )
  insert into delivery (id, app_id, endpoint_id, message_id, kind, event_type, origin, seq, status, track, due_at, reason,
    attempt_count, last_result, created_at, finished_at)
  select 'dlv_' || stem || 0, 'app_' || owner, 'ep_' || owner, message, 'message', 'order.created', 'publish', seq, status,
    case when $5 then 'held'::track end, case when $5 then at end, case status when 'dead' then 'exhausted' when 'pending' then 'backoff' end,
    tries, case status when 'succeeded' then '200' else '502' end, at, case when not $5 then at end
  from made`;

const ADD_COUNTERS = `
  insert into counter
  select endpoint_id, date_bin('15 minutes', created_at, 'epoch'), last_result, sum(attempt_count), 0, 0, 0,
    count(*) filter (where status = 'succeeded'), 0, count(*) filter (where status = 'dead'), 0, 0
  from delivery group by 1, 2, 3`;

// To build an index or check a key once is several times quicker than to do it for each row.
const TAKE_APART = `
  select format('alter table %s drop constraint %I', conrelid::regclass, conname) as drop, contype = 'f' as last,
    format('alter table %s add constraint %I %s %s', conrelid::regclass, conname, pg_get_constraintdef(oid),
      case contype when 'f' then 'not valid' end) as restore
  from pg_constraint where conrelid = any($1::regclass[]) and contype in ('p', 'f')
  union all
  select format('drop index %s', indexrelid::regclass), false, pg_get_indexdef(indexrelid)
  from pg_index where indrelid = any($1::regclass[]) and not indisprimary
  order by last desc`;

const SLICE = 50_000;

/** `history` finished deliveries over 29 days, each with its message and its attempts, and `pending` ones that are due. */
export async function fillOldFormat({ ctx, origin }: Site, history: number, pending: number): Promise<void> {
  const { pool } = ctx.db;
  await pool.query(CREATE);
  const url = `${origin}/quick`;
  const secrets = {
    url,
    secret: newSigningSecret(),
    retiring: [],
    headers: { 'x-api-key': 'a-key' },
    extraSignature: null,
  };
  const { health, state } = newLane();
  await pool.query(ADD_ENDPOINTS, [url, ctx.vault.seal(secrets), health, state]);

  async function runInPairs(queries: [text: string, values?: unknown[]][]): Promise<void> {
    const work = async (): Promise<void> => {
      const client = await pool.connect();
      await client.query(`set maintenance_work_mem = '512MB'`);
      for (let next; (next = queries.shift());) await client.query(...next);
      client.release();
    };
    await Promise.all([work(), work()]);
  }

  type Part = { drop: string; restore: string; last: boolean };
  const { rows: parts } = await pool.query<Part>(TAKE_APART, [['message', 'delivery', 'attempt', 'counter']]);
  for (const { drop } of parts) await pool.query(drop);
  const now = Date.now();
  await runInPairs([
    ...Array.from({ length: Math.ceil(history / SLICE) }, (_, n): [string, unknown[]] => [
      ADD_DELIVERIES,
      [n * SLICE, Math.min(history, (n + 1) * SLICE), now - HISTORY_MS, (HISTORY_MS - 60_000) / history, false, url],
    ]),
    [ADD_DELIVERIES, [history, history + pending, now - 30_000 - history, 1, true, url]],
  ]);
  await pool.query(ADD_COUNTERS);
  await runInPairs(parts.filter(({ last }) => !last).map(({ restore }) => [restore]));
  for (const { restore } of parts.filter(({ last }) => last)) await pool.query(restore);
  await runInPairs([
    ['vacuum analyze attempt, counter'],
    ['vacuum analyze delivery, message, endpoint'],
    ['checkpoint'],
  ]);
}
