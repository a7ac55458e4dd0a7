import type { DeliveryOrigin } from '@/lib/base/db/generated/enums';
import { inShard } from '@/lib/base/db/shards';

// How the lines of an ordered endpoint are stored. Order rests on `pending_line` alone: a delivery goes only if none in
// its line has a lower number, and publishers' numbers are the order of commit.
// `line_role` only keeps reads short. A delivery that `follows` is in no index from which a lane picks what to send.
// Ahead of it in its line is always one that `leads`, and whoever ends that one hands its role to the next.

type Line = { endpointId: string; origin: DeliveryOrigin; key: string | null };

/** Whether the row `alias` is in a line. As in `inRange`, the comparisons after the first are for a clash of hashes. */
export function inLine(alias: string, { endpointId, origin, key }: Record<keyof Line, string>): string {
  return `teslim.range_key(${alias}.endpoint_id, coalesce(${alias}.ordering_key, '')) = teslim.range_key(${endpointId}, coalesce(${key}, ''))
    and ${alias}.origin = ${origin} and ${alias}.seq is not null
    and ${alias}.endpoint_id is not distinct from ${endpointId} and ${alias}.ordering_key is not distinct from ${key}`;
}

export const lineOf = (alias: string): Record<keyof Line, string> => ({
  endpointId: `${alias}.endpoint_id`,
  origin: `${alias}.origin`,
  key: `${alias}.ordering_key`,
});

/** The `Place` of the pending delivery `d`, as JSON. */
export const placeInLineSql = (appIds: string): string => `json_build_object(
  'key', coalesce(d.ordering_key, ''), 'seq', d.seq, 'follows', d.line_role is not distinct from 'follows',
  'firstSeq', (
    select seq from teslim.pending_delivery ahead where ${inLine('ahead', lineOf('d'))} and ${inShard(appIds)} order by seq limit 1),
  'incomplete', d.track = 'recovery' and (
    select kind = 'recover' and filter is not null and cancelled_at is null from teslim.recovery
    where app_id = d.app_id and endpoint_id = d.endpoint_id and ${inShard(appIds)} order by id desc limit 1
  ) is true)`;

/**
 * A query for the delivery that is to lead a line. One that waits for its place under the cap is passed over, since
 * the cap changes it without its lane's lock.
 */
export const leaderSql = (line: Record<keyof Line, string>, appIds: string, where = 'true'): string => `
  select ctid, seq from teslim.pending_delivery ahead
  where ${inLine('ahead', line)} and track <> 'unplaced' and ${inShard(appIds)} and ${where} order by seq limit 1`;

/** For the `with` of a statement that deletes the pending deliveries `ended`, under their lanes' locks: hands on their roles. */
export const leadOnSql = (ended: string, appIds: string): string => `
  update teslim.pending_delivery set line_role = 'leads' where ${inShard(appIds)} and ctid = any(array(
    select leader.ctid from ${ended} as gone,
      lateral (${leaderSql(lineOf('gone'), appIds, `id not in (select id from ${ended})`)}) as leader
    where gone.line_role = 'leads'))`;
