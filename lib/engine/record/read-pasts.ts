import type { Sql } from '@/lib/base/db/database';
import { inShard } from '@/lib/base/db/shards';
import { packId, spellId } from '@/lib/base/ids';
import type { Instant } from '@/policy/time';
import type { Move } from './move-deliveries';

/** What the other deliveries of a message to an endpoint came to. The counters need it, to count the message once. */
export type Past = {
  first: boolean;
  arrived: boolean;
  /** Which counter holds the message as missed. */
  missed: { at: Instant; result: string } | null;
};

export const NO_PAST: Past = { first: true, arrived: false, missed: null };

/** Items for a `from`: `d` is the deliveries that `keysOf` names. */
export const ASKED_DELIVERIES = `unnest($1::text[], $2::uuid[]) as asked(app_id, id),
  lateral (select * from teslim.delivery where app_id = asked.app_id and id = asked.id and ${inShard('$1')} limit 1) as d`;

export function keysOf(moves: Move[]): unknown[] {
  return [moves.map(({ appId }) => appId), moves.map(({ delivery }) => packId('dlv', delivery.id))];
}

export const endedMissedSql = (d: string): string =>
  `(${d}.status in ('skipped', 'dropped') or ${d}.status = 'dead' and ${d}.reason <> 'cancelled')`;

export const missedCounterSql = (d: string): string => `json_build_object(
  'at', round(date_part('epoch', ${d}.finished_at) * 1000),
  'result', case when ${d}.status = 'dead' and ${d}.reason <> 'expired' then coalesce(${d}.last_result, '') else '' end)`;

// The endpoint is compared inside the aggregates, so that the index on messages is the only one that can serve.
const READ_PASTS = `
  select d.id, past.* from ${ASKED_DELIVERIES}, lateral (
    select d.source_id is null and count(*) filter (where o.endpoint_id = d.endpoint_id) = 0 as first,
      d.had_arrived or bool_or(o.status = 'succeeded' or o.had_arrived) filter (where o.endpoint_id = d.endpoint_id) is true as arrived,
      json_agg(${missedCounterSql('o')} order by o.id)
        filter (where o.endpoint_id = d.endpoint_id and ${endedMissedSql('o')}) -> 0 as missed
    from teslim.delivery o where o.message_id = d.message_id and o.id <> d.id and ${inShard('$1', 'o.app_id')}
  ) as past`;

function endsACopy({ delivery: { kind, track }, next }: Move): boolean {
  return kind === 'message' && next.status !== 'pending' && (track === 'bypass' || track === 'recovery');
}

/** Only a copy, or a delivery that changed under a `late` attempt, can have a past, so live traffic costs no query. */
export async function readPasts(sql: Sql, moves: Move[], late: Move[]): Promise<Map<string, Past>> {
  const asked = [...moves.filter(endsACopy), ...late];
  if (asked.length === 0) return new Map();
  const pasts = await sql<Past & { id: string }>(READ_PASTS, keysOf(asked));
  return new Map(pasts.map((past) => [spellId('dlv', past.id), past]));
}
