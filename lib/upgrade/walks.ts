import { type Mover, moveMessages, sumOf } from './move-messages';
import { withOldTables } from './stage';

// Each of these goes through the old deliveries by one of their indexes, and yields how many a step has moved. None
// stores its place: what has moved is no longer there.

export type Walker = Mover & {
  /** The deliveries that one transaction starts from. */
  batch: number;
  /** How many of those a step runs at once. */
  connections: number;
};

type Found = { messageId: string; place: string[] };

/** `text` takes the number of rows, and then the `place` of the last one. */
async function* walk(walker: Walker, text: string, start: string[]): AsyncGenerator<number> {
  const { db, batch, connections } = walker;
  for (let place = start; ;) {
    const found = (await withOldTables(db, (sql) => sql<Found>(text, [batch * connections, ...place]))) ?? [];
    const last = found.at(-1);
    if (!last) return;
    place = last.place;
    const ids = [...new Set(found.map(({ messageId }) => messageId))];
    const size = Math.ceil(ids.length / connections);
    const shares = Array.from({ length: connections }, (_, n) => ids.slice(n * size, (n + 1) * size));
    yield sumOf(await Promise.all(shares.map((share) => moveMessages(walker, share)))).deliveries;
  }
}

const PENDING = `
  select message_id as "messageId", array[endpoint_id, track::text, due_at::text, id] as place from teslim.old_delivery
  where track is not null and (endpoint_id, track, due_at, id) > ($2, $3, $4, $5)
  order by endpoint_id, track, due_at, id limit $1`;

export function movePending(walker: Walker): AsyncGenerator<number> {
  return walk(walker, PENDING, ['', 'unplaced', '-infinity', '']);
}

const TROUBLED = `
  select array[lane.endpoint_id, failed::text, ''] as start
  from teslim.lane, unnest('{dead,skipped,dropped}'::teslim.delivery_status[]) as failed, lateral (
    select from teslim.old_delivery d where d.endpoint_id = lane.endpoint_id and status = failed order by id limit 1
  ) as one
  where state <> 'healthy'`;

const FAILED = `
  select message_id as "messageId", array[endpoint_id, status::text, id] as place from teslim.old_delivery
  where endpoint_id = $2 and status = $3 and id > $4 order by id limit $1`;

/** The notice that an endpoint is back says how many messages it has missed, so these go ahead of the rest. */
export async function* moveFailuresOfTroubled(walker: Walker): AsyncGenerator<number> {
  const troubled = await withOldTables(walker.db, (sql) => sql<{ start: string[] }>(TROUBLED));
  for (const { start } of troubled ?? []) yield* walk(walker, FAILED, start);
}

const NEWEST = `
  select message_id as "messageId", array[id] as place from teslim.old_delivery where id < $2 order by id desc limit $1`;

export function moveNewestFirst(walker: Walker): AsyncGenerator<number> {
  return walk(walker, NEWEST, ['\u{10ffff}']);
}
