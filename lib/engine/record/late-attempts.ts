import type { Sql } from '@/lib/base/db/database';
import type { DeliveryStatus, Track } from '@/policy/delivery';
import type { Move } from './move-deliveries';
import { endedMissedSql, missedCounterSql, type Past } from './read-pasts';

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
    (select payload is null from teslim.message where app_id = d.app_id and id = d.message_id) as erased,
    array(select id from teslim.attempt where delivery_id = d.id) as "attemptIds",
    case when ${endedMissedSql('d')} then ${missedCounterSql('d')} end as missed
  from teslim.delivery d where d.id = any($1::text[])`;

// The last result of one that ended as missed names its counter, so it stays.
const COUNT = `
  update teslim.delivery d set
    attempt_count = greatest(attempt_count, late.number), had_arrived = had_arrived or late.arrived and status <> 'succeeded',
    last_result = case when status = 'pending' or reason = 'cancelled' then late.result else last_result end
  from json_to_recordset($1::json) as late(id text, number int, result text, arrived boolean) where d.id = late.id`;

export async function readPresent(sql: Sql, moves: Move[]): Promise<Map<string, Present>> {
  if (moves.length === 0) return new Map();
  const rows = await sql<Present>(READ_PRESENT, [moves.map(({ delivery }) => delivery.id)]);
  return new Map(rows.map((row) => [row.id, row]));
}

/** For late attempts that leave their deliveries' states alone. */
export async function countLateAttempts(sql: Sql, moves: Move[]): Promise<void> {
  if (moves.length === 0) return;
  const rows = new Map<string, { id: string; number: number; result?: string; arrived: boolean }>();
  for (const { delivery, next, result } of moves) {
    const { id, attemptCount } = delivery;
    const arrived = next.status === 'succeeded' || Boolean(rows.get(id)?.arrived);
    rows.set(id, { id, number: attemptCount + 1, result, arrived });
  }
  await sql(COUNT, [JSON.stringify([...rows.values()])]);
}
