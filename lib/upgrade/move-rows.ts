import type { Sql } from '@/lib/base/db/database';
import { BUCKET_MS } from '@/lib/engine/state/counters';
import type { Quoting } from './mask-responses';
import type { Correction } from './move-counters';
import { packIdSql } from './old-ids';

// One statement takes all the deliveries and attempts of some messages out of the old tables, mends them, and stores them.

// `arrived_before` is null for a message's first delivery to an endpoint.
const DELIVERIES = `
  old_deliveries as (
    delete from teslim.old_delivery where message_id = any($1::text[])
    returning *, textsend(id) as id_bytes, textsend(source_id) as source_bytes,
      status in ('skipped', 'dropped') or status = 'dead' and reason <> 'cancelled' as failed
  ), deliveries as materialized (
    select id as old_id, ${packIdSql('dlv', 'id', 'id_bytes')} as id,
      ${packIdSql('dlv', 'source_id', 'source_bytes')} as source_id,
      app_id, endpoint_id, message_id, kind, event_type, origin, seq, recovery_id, status, track, due_at, reason,
      cap_count, attempt_count, last_result, created_at, finished_at,
      bool_or(status = 'succeeded') over earlier as arrived_before,
      failed and bool_or(failed) over earlier is not true and not bool_or(status = 'succeeded') over every as missed
    from old_deliveries
    window every as (partition by message_id, endpoint_id order by id rows between unbounded preceding and unbounded following),
      earlier as (partition by message_id, endpoint_id order by id rows between unbounded preceding and 1 preceding)
  )`;

const withoutValue = (headers: string, [ending, value, mark]: string[]): string =>
  `replace(${headers}, '${ending}":"' || ${value} || '"', '${ending}":${mark}')`;

// What `splitRequest` leaves open in a template. Without these values, nearly all requests have one of a few shapes.
const SHAPE = [
  ['-id', 'd.message_id', '"{messageId}"'],
  ['-timestamp', `floor(date_part('epoch', a.at))::bigint`, '"{timestamp}"'],
  ['-signature', 'a.signature', '0'],
  ['teslim-event-type', 'd.event_type', '"{eventType}"'],
  ['teslim-delivery-id', 'a.delivery_id', '"{deliveryId}"'],
  ['teslim-attempt', 'a.number', '"{number}"'],
].reduce(withoutValue, 'a.request_headers::text');

// Release 0.1 stored a custom header's value, unless its name suggested a secret. The name of an extra signature is
// encrypted, so one is told from a custom header only where its value holds the attempt's own timestamp.
const SHAPES = String.raw`
  shapes as materialized (
    select shape, stamp, parts.* from (select distinct shape, stamp from tried) as shapes, lateral (
      select
        coalesce(json_object_agg(name, case when custom then '"***"' when line then to_json(lines) else value end order by place)::text, '{}') as headers,
        coalesce(string_agg(E'\n' || text, '' order by place) filter (where line), '') as more_values,
        json_object_agg(name, text) filter (where custom) as custom
      from (
        select *, count(*) filter (where line) over (order by place) as lines
        from json_each(shape::json) with ordinality as header (name, value, place),
          lateral (select value #>> '{}' as text) as plain,
          lateral (select (name, text) in (('content-type', 'application/json'), ('user-agent', 'Teslim')) as usual) as usual,
          lateral (
            select not (usual or name ~ '^((webhook|svix)-(id|timestamp|signature)|teslim-.*)$'
              or starts_with(text, 't=' || stamp || ',') and text ~ '^t=\d+,v1=([0-9a-f]{64}|[A-Za-z0-9+/]{43}=)$') as custom
          ) as custom,
          lateral (select not (custom or usual or value::text ~ '^(0|"\{\w+\}")$') as line) as line
      ) as headers
    ) as parts
  )`;

const RESPONSE_HEADERS = `
  case when custom is null and strpos(response_headers::text, '"set-cookie"') = 0 then response_headers else coalesce((
    select json_object_agg(name, case
      when name = 'set-cookie' or name <> 'content-type' and custom -> name is not null then '"***"' else value end order by place)
    from json_each(response_headers) with ordinality as header (name, value, place)
  ), response_headers) end`;

const ATTEMPTS = `
  old_attempts as (
    delete from teslim.old_attempt where delivery_id = any(array(select id from old_deliveries))
    returning *, textsend(id) as id_bytes, date_bin('7 days', at, 'epoch') + '7 days' as used_until,
      split_part(split_part(request_headers::text, '"webhook-signature":"', 2), '"', 1) as signature
  ), tried as materialized (
    select d.app_id, d.id as delivery_id, ${packIdSql('atmpt', 'a.id', 'a.id_bytes')} as id, a.endpoint_id, number, at,
      duration_ms, succeeded, url, format, used_until, signature, status_code, error, error_detail, response_headers,
      response_head, response_cut, ${SHAPE} as shape,
      case when strpos(request_headers::text, '"t=') > 0 then coalesce(request_headers ->> 'webhook-timestamp', '') else '' end as stamp,
      (place = 1 and number = 1 and succeeded and status = 'succeeded' and attempt_count = 1 and a.endpoint_id = d.endpoint_id
        and status_code::text = last_result and error is null and error_detail is null) is true as inline
    from (select *, row_number() over (partition by delivery_id order by id) as place from old_attempts) as a
    join deliveries d on d.old_id = a.delivery_id
  ), ${SHAPES}, attempts as materialized (
    select app_id, delivery_id, id, endpoint_id, number, at, duration_ms, succeeded, url, format, used_until, headers, custom,
      hashtextextended(concat_ws(' ', format, url, headers), date_part('epoch', used_until)::bigint) as template_id,
      signature || more_values as header_values, status_code, error, error_detail,
      ${RESPONSE_HEADERS} as response_headers, response_head, response_cut, inline
    from tried join shapes using (shape, stamp)
  )`;

// In a database outside UTC, release 0.1 stored a resend's time off by the zone's offset. Its id holds the true one.
const SHIFT = `(
  select case when origin <> 'publish' and abs(quarters) between 1 and 56 and abs(seconds - quarters * 900) < 5
    then quarters else 0 end * interval '15 minutes' as shift
  from (select date_part('epoch', created_at) - ('x' || left(replace(id::text, '-', ''), 12))::bit(48)::bigint / 1000.0) as off (seconds),
    lateral (select round(seconds / 900)) as nearest (quarters)
)`;

const SHARED =
  'app_id, endpoint_id, message_id, kind, event_type, origin, source_id, recovery_id, reason, attempt_count, last_result';
const HAD_ARRIVED = `origin <> 'publish' and arrived_before is true`;
const SENT = 'duration_ms, template_id, header_values, response_headers, response_head, response_cut';

// Once a resend has been tried, its next time is a true one. What Recover sends keeps the order of publishing.
const STORE = `
  pending as (
    insert into teslim.pending_delivery (id, ${SHARED}, had_arrived, track, created_at, due_at, seq)
    select id, ${SHARED}, ${HAD_ARRIVED}, track, created_at - shift, case when due_at = created_at then due_at - shift else due_at end,
      case when origin = 'recover' then (select seq from teslim.message m where m.app_id = d.app_id and m.id = d.message_id) else seq end
    from deliveries d, lateral ${SHIFT} as shifted where status = 'pending'
  ), finished as (
    insert into teslim.finished_delivery
      (id, ${SHARED}, had_arrived, status, cap_count, created_at, finished_at, attempt_id, attempt_at, ${SENT})
    select id, ${SHARED}, ${HAD_ARRIVED}, status, cap_count, created_at, finished_at, attempt_id, at, ${SENT}
    from deliveries left join (select delivery_id as id, id as attempt_id, at, ${SENT} from attempts where inline) as first using (id)
    where status <> 'pending' order by id
  ), separate as (
    insert into teslim.separate_attempt
      (app_id, endpoint_id, delivery_id, id, number, at, succeeded, status_code, error, error_detail, ${SENT})
    select app_id, endpoint_id, delivery_id, id, number, at, succeeded, status_code, error, error_detail, ${SENT}
    from attempts where not inline
  ), templates as (
    insert into teslim.request_template (app_id, endpoint_id, id, url, format, headers, used_until)
    select app_id, endpoint_id, template_id, url, format, headers::json, used_until
    from (select distinct app_id, endpoint_id, template_id, url, format, headers, used_until from attempts) as used
    order by endpoint_id, template_id on conflict do nothing
  )`;

// The old counters counted deliveries. A copy is no first try, and delivers nothing that had already arrived.
const CORRECTIONS = `
  select app_id as "appId", endpoint_id as "endpointId", result,
    date_part('epoch', date_bin('${BUCKET_MS} ms', at, 'epoch')) * 1000 as at,
    -sum(repeats) as delivered, -sum(first_tries) as "firstTry", sum(missed) as missed
  from (
    select app_id, endpoint_id, at, coalesce(last_result, '') as result, (arrived_before is true)::int as repeats,
      (attempt_count = 1 and (source_id is not null or arrived_before is not null))::int as first_tries, 0 as missed
    from deliveries join (select delivery_id as id, max(at) as at from attempts where succeeded group by 1) as arrival using (id)
    where kind = 'message' and origin <> 'publish' and status = 'succeeded'
    union all
    select app_id, endpoint_id, finished_at,
      case when status = 'dead' and reason <> 'expired' then coalesce(last_result, '') else '' end, 0, 0, 1
    from deliveries where kind = 'message' and missed
  ) as counted where repeats + first_tries + missed > 0 group by 1, 2, 3, 4`;

const QUOTING = `
  select app_id as "appId", endpoint_id as "endpointId", delivery_id as "deliveryId", id, custom as sent,
    response_headers as headers, encode(response_head, 'base64') as head, response_cut as cut
  from attempts where custom is not null and response_headers is not null`;

const MOVE = `
  with ${DELIVERIES}, ${ATTEMPTS}, ${STORE}
  select (select count(*)::int from deliveries) as deliveries,
    (select coalesce(json_agg(correction), '[]') from (${CORRECTIONS}) as correction) as corrections,
    (select coalesce(json_agg(quoting), '[]') from (${QUOTING}) as quoting) as quoting`;

export type Moved = { deliveries: number; corrections: Correction[]; quoting: Quoting[] };

/** The caller's transaction has yet to apply the `corrections`, and to mask the responses that may be `quoting` a secret. */
export async function moveRows(sql: Sql, messageIds: string[]): Promise<Moved> {
  // The planner cannot know how many rows the statement's parts hold, and would join thousands to thousands by a loop.
  await sql('set local enable_nestloop = off');
  const [moved] = await sql<Moved>(MOVE, [messageIds]);
  await sql('set local enable_nestloop = on');
  return moved ?? { deliveries: 0, corrections: [], quoting: [] };
}
