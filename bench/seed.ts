import { firstIdAt, packId } from '@/lib/base/ids';
import { newSigningSecret } from '@/lib/engine/send/signing-secret';
import { addTallySql, Tally } from '@/lib/engine/state/counters';
import { endpointOf } from '@/lib/engine/state/lock';
import { newLane } from '@/lib/engine/state/new-lane';
import { wakeLanes } from '@/lib/engine/state/wake';
import { sumUpCensus } from '@/lib/insights/census';
import { DEFAULT_CONCURRENCY } from '@/policy/pace';
import { DAY_MS, type Instant } from '@/policy/time';
import { type Manner, newPayload } from './receiver';
import type { Site } from './stage';

/** Endpoints `ep_<name>_0` and up, each in an application of its own, `app_<name>_0` and up. */
export type Fleet = { name: string; size: number };

export function memberOf({ name }: Fleet, n: number): { appId: string; endpointId: string } {
  return { appId: `app_${name}_${n}`, endpointId: `ep_${name}_${n}` };
}

const ADD_FLEET = `
  with named as (select $1 || '_' || n as name from generate_series(0, $2 - 1) as n),
  apps as (
    insert into teslim.application (id, name, environment, policy, policy_since, created_at, updated_at)
    select 'app_' || name, name, 'sandbox', $3, now(), now(), now() from named
  ), endpoints as (
    insert into teslim.endpoint (id, app_id, url, sealed, format, policy_since, max_concurrency, created_at, updated_at)
    select 'ep_' || name, 'app_' || name, $4, $5, 'envelope', now(), ${DEFAULT_CONCURRENCY}, now(), now() from named
  )
  insert into teslim.lane (app_id, endpoint_id, health, state) select 'app_' || name, 'ep_' || name, $6, $7 from named`;

export async function addFleet(
  { ctx, origin }: Site,
  manner: Manner,
  size: number,
  policy = 'standard',
): Promise<Fleet> {
  const url = `${origin}/${manner}`;
  const sealed = ctx.vault.seal({ url, secret: newSigningSecret(), retiring: [], headers: {}, extraSignature: null });
  const { health, state } = newLane();
  await ctx.db.sql(ADD_FLEET, [manner, size, policy, url, sealed, health, state]);
  return { name: manner, size };
}

// The rows that publishing and delivering would write, without the checks of foreign keys, which only cost time here.
// Of finished deliveries, one in 50 is dead, one in 200 has a rare type, and each has an attempt.
const ADD_DELIVERIES = `
  with made as (
    select $1 || '_' || n % $2 as name, n / $2 + 1 as seq, md5($1 || n) as message, (left($3, 12) || left(md5($1), 8) || lpad(to_hex(n), 12, '0'))::uuid as id,
      case when n / $2 % 200 = 7 then 'refund.issued' else 'order.created' end as type,
      case when not $8 then 'pending' when n / $2 % 50 = 3 then 'dead' else 'succeeded' end::teslim.delivery_status as status
    from generate_series($4::int, $5::int - 1) as n
  ), numbers as (
    insert into teslim.numbering select 'app_' || name, max(seq) from made where not $8 group by 1
    on conflict (app_id, generation) do update set last_seq = excluded.last_seq
  ), messages as (
    insert into teslim.message (app_id, id, kind, seq, event_type, payload, created_at)
    select 'app_' || name, message, 'message', seq, type, $6, $7 from made
  ), templates as (
    insert into teslim.request_template (app_id, endpoint_id, id, url, format, headers, used_until)
    select distinct 'app_' || name, 'ep_' || name, 1, '', 'envelope'::teslim.body_format, '{}'::jsonb, 'infinity'::timestamptz
    from made where $8 on conflict do nothing
  ), attempts as (
    insert into teslim.separate_attempt
      (app_id, endpoint_id, delivery_id, id, number, at, duration_ms, succeeded, template_id, header_values, status_code, response_cut)
    select 'app_' || name, 'ep_' || name, id, id, 1, $7, 5, false, 1, '', 502, false from made where status = 'dead'
  ), pending as (
    insert into teslim.pending_delivery (id, app_id, endpoint_id, message_id, kind, event_type, origin, seq, track, due_at, created_at)
    select id, 'app_' || name, 'ep_' || name, message, 'message', type, 'publish', seq, 'first', $7, $7 from made where not $8
  )
  insert into teslim.finished_delivery (id, app_id, endpoint_id, message_id, kind, event_type, origin, status, reason, attempt_count,
    last_result, created_at, finished_at, attempt_id, attempt_at, duration_ms, template_id, header_values, response_cut)
  select id, 'app_' || name, 'ep_' || name, message, 'message', type, 'publish', status, case when status = 'dead' then 'exhausted' end, 1,
    case when status = 'dead' then '502' else '200' end, $7, $7, case when status = 'succeeded' then id end, $7, 5, 1, '', false
  from made where $8`;

type Slice = { from: number; to: number; at: Instant; payload: string; finished: boolean };

function addSlice({ ctx }: Site, fleet: Fleet, { from, to, at, payload, finished }: Slice): Promise<unknown> {
  return ctx.db.sqlTransaction(async (sql) => {
    await sql('set local session_replication_role = replica');
    await sql(ADD_DELIVERIES, [
      fleet.name,
      fleet.size,
      packId('dlv', firstIdAt('dlv', at)),
      from,
      to,
      payload,
      new Date(at),
      finished,
    ]);
  });
}

/** Finished deliveries, dealt to the fleet in turn, that all have this payload. */
export async function addFinished(site: Site, fleet: Fleet, count: number, payload = newPayload()): Promise<void> {
  await addSlice(site, fleet, { from: 0, to: count, at: Date.now(), payload, finished: true });
}

/** Leaves the tables as autovacuum would have by now, and nothing for a checkpoint to do during the run. */
export async function settleTables({ ctx }: Site): Promise<void> {
  await sumUpCensus(ctx);
  await ctx.db.sql('vacuum analyze');
  await ctx.db.sql('checkpoint');
}

/** Pending deliveries, dealt to the fleet in turn, and the jobs that wake its lanes. `from` follows rows already there. */
export async function addBacklog(
  site: Site,
  fleet: Fleet,
  count: number,
  { payload = newPayload(), from = 0 } = {},
): Promise<void> {
  const step = 5000;
  for (let done = 0; done < count; done += step) {
    await addSlice(site, fleet, {
      from: from + done,
      to: from + Math.min(count, done + step),
      at: Date.now(),
      payload,
      finished: false,
    });
  }
  await wakeLanes(
    site.ctx.db.sql,
    Array.from({ length: fleet.size }, (_, n) => endpointOf(memberOf(fleet, n))),
    0,
  );
}

export function daysAgo(days: number): Instant {
  return Date.now() - days * DAY_MS;
}

/** Finished deliveries, spread evenly from `since` to `until`, with their chart counters. */
export async function addHistory(
  site: Site,
  fleet: Fleet,
  count: number,
  { since, until, from: first = 0 }: { since: Instant; until: Instant; from?: number },
): Promise<void> {
  const slices = 500;
  const fill = async (parity: number): Promise<void> => {
    for (let slice = parity; slice < slices; slice += 2) {
      const at = Math.round(since + ((until - since) * slice) / slices);
      const [from, to] = [first + (count / slices) * slice, first + (count / slices) * (slice + 1)];
      await addSlice(site, fleet, { from, to, at, payload: `{"order":"order-${slice}"}`, finished: true });
      const [tally, each] = [new Tally(), Math.round(count / slices / fleet.size)];
      for (let n = 0; n < fleet.size; n++) {
        Object.assign(tally.of(memberOf(fleet, n), at, '200'), {
          attempts: each,
          succeeded: each,
          firstTry: each,
          delivered: each,
        });
      }
      await site.ctx.db.sql(addTallySql('$1', `'{}'`), [tally.encode()]);
    }
  };
  await Promise.all([fill(0), fill(1)]);
}
