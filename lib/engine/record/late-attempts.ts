import type { Sql } from '@/lib/base/db/database';
import { appIdsOf, inShard } from '@/lib/base/db/shards';
import { packId, spellId } from '@/lib/base/ids';
import { isRowSql } from '@/lib/engine/state/ranges';
import type { DeliveryStatus, Track } from '@/policy/delivery';
import type { Move } from './move-deliveries';
import { ASKED_DELIVERIES, endedMissedSql, keysOf, missedCounterSql, type Past } from './read-pasts';

// An attempt is late if its delivery changed while the request was out: it was cancelled, or another worker took the lane.

/** A delivery as it is now. */
export type Present = {
  id: string;
  status: DeliveryStatus;
  reason: string | null;
  track: Track | null;
  attemptCount: number;
  attemptsBefore: number;
  erased: boolean;
  /** The attempts that it has stored. */
  attemptIds: string[];
  /** The counter that holds it as missed, if it has ended so. */
  missed: Past['missed'];
};

const READ_PRESENT = `
  select d.id, d.status, d.reason, d.track, d.attempt_count as "attemptCount", d.attempts_before as "attemptsBefore",
    (select payload is null from teslim.message where app_id = d.app_id and id = d.message_id and ${inShard('$1')}) as erased,
    array(select id::text from teslim.attempt where app_id = d.app_id and delivery_id = d.id and ${inShard('$1')}) as "attemptIds",
    case when ${endedMissedSql('d')} then ${missedCounterSql('d')} end as missed
  from ${ASKED_DELIVERIES}`;

// The last result of one that ended as missed names its counter, so it stays.
const COUNT = `
  with late as (select * from json_to_recordset($1::json) as late("appId" text, id uuid, number int, result text, arrived boolean)),
  pending as (
    update teslim.pending_delivery d set
      attempt_count = greatest(attempt_count, late.number), had_arrived = had_arrived or late.arrived, last_result = late.result
    from late where ${isRowSql('d', 'pending_delivery', 'late."appId"', 'late.id', '$2')}
  )
  update teslim.finished_delivery d set
    attempt_count = greatest(attempt_count, late.number), had_arrived = had_arrived or late.arrived and status <> 'succeeded',
    last_result = case when reason = 'cancelled' then late.result else last_result end
  from late where ${isRowSql('d', 'finished_delivery', 'late."appId"', 'late.id', '$2')}`;

export async function readPresent(sql: Sql, moves: Move[]): Promise<Map<string, Present>> {
  if (moves.length === 0) return new Map();
  const rows = await sql<Present>(READ_PRESENT, keysOf(moves));
  return new Map(
    rows.map((row) => {
      const id = spellId('dlv', row.id);
      return [id, { ...row, id, attemptIds: row.attemptIds.map((each) => spellId('atmpt', each)) }];
    }),
  );
}

/** For late attempts that leave their deliveries' states alone. */
export async function countLateAttempts(sql: Sql, moves: Move[]): Promise<void> {
  if (moves.length === 0) return;
  const rows = new Map<
    string,
    { appId: string; id: string | null; number: number; result?: string; arrived: boolean }
  >();
  for (const { appId, delivery, next, result } of moves) {
    const { id, attemptCount } = delivery;
    const arrived = next.status === 'succeeded' || Boolean(rows.get(id)?.arrived);
    rows.set(id, { appId, id: packId('dlv', id), number: attemptCount + 1, result, arrived });
  }
  await sql(COUNT, [JSON.stringify([...rows.values()]), appIdsOf(moves)]);
}
