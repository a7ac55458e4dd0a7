import { belongsSql, firstInOrder } from '@/lib/base/db/across-shards';
import type { Database } from '@/lib/base/db/database';
import type { Application } from '@/lib/base/db/generated/client';
import { invalidIterator, type KeyRange } from '@/lib/base/db/paging';
import { byIndex } from '@/lib/base/db/planning';
import { byShard, everyShard, inShard } from '@/lib/base/db/shards';
import { holdsTyped } from '@/policy/fold';
import { WORST_FIRST } from './endpoint-states';

/** Applications sort by their worst endpoint's state, then by `teslim.name_key`. */
type Place = { rank: number; key: string; id: string };

export type Ranked = Pick<Application, 'uid' | 'name' | 'environment' | 'policy'> & Place;

type Order = KeyRange['order'];
type Source = (from: Place, limit: number) => Promise<Ranked[]>;

const WELL = WORST_FIRST.length;
const FIRST_LOOK = 200;
const LARGEST_LOOK = 20_000;
const TRIGRAMS_ASKED = 20;

const COLUMNS = 'app.id, app.uid, app.name, app.environment, app.policy';
const KEY = 'teslim.name_key(app.name) collate "C"';

// In each statement, `$1` leads to the shard.
const OWN = inShard('$1');

const rankSql = (appId: string): string =>
  `(select min(rank + 0) from teslim.unwell_lane where app_id = ${appId} and ${OWN})`;

const pastSql = (order: Order): string => (order === 'asc' ? '>' : '<');

const unwellSql = (order: Order): string => `
  select ${COLUMNS}, rank, name_key as key from (
    select distinct rank, name_key, app_id from teslim.unwell_lane u
    where (rank, name_key, app_id) ${pastSql(order)} ($2, $3, $4) and rank = ${rankSql('u.app_id')} and ${OWN}
    order by 1 ${order}, 2 ${order}, 3 ${order} limit $5
  ) as worst, lateral (select * from teslim.application where id = app_id limit 1) as app
  order by rank ${order}, name_key ${order}, app_id ${order}`;

const wellSql = (order: Order): string => `
  select ${COLUMNS}, ${WELL} as rank, ${KEY} as key from teslim.application app
  where deleted_at is null and (${KEY}, id) ${pastSql(order)} ($2, $3) and ${belongsSql('id', '$5', '$6')} and ${rankSql('app.id')} is null
  order by ${KEY} ${order}, id ${order} limit $4`;

const amongSql = (order: Order, condition: string): string => `
  select * from (
    select ${COLUMNS}, coalesce(${rankSql('app.id')}, ${WELL}) as rank, ${KEY} as key from teslim.application app
    where deleted_at is null and ${condition} offset 0
  ) as found
  where (rank, key, id) ${pastSql(order)} ($2, $3, $4) order by rank ${order}, key ${order}, id ${order} limit $5`;

const HAS_ID = 'id = any($1::text[])';
const HAS_TRIGRAMS = `teslim.trigrams(name || coalesce(uid, '') || id) @@ $6::tsquery and ${belongsSql('id', '$7', '$8')}`;

// A cluster's nodes have it off, and no other scan can read the index of trigrams.
const BY_BITMAP = 'set local enable_bitmapscan = on';

const READ_KEY = `select ${KEY} as key from teslim.application app where id = $1`;

async function placeOf(db: Database, visible: Set<string> | null, iterator: string | undefined): Promise<Place> {
  if (iterator === undefined) return { rank: 0, key: '', id: '' };
  const [, rank, id] = /^(\d)\.(\w+)$/.exec(iterator) ?? [];
  if (!id) throw invalidIterator();
  const [app] = visible?.has(id) === false ? [] : await db.sql<{ key: string }>(READ_KEY, [id]);
  return { rank: Number(rank), key: app?.key ?? '', id };
}

const merged = (answers: Ranked[][], order: Order, take: number): Ranked[] =>
  firstInOrder(answers, ({ rank, key, id }) => [rank, key, id], { order, take });

function amongIds(db: Database, order: Order, ids: string[]): Source {
  return async ({ rank, key, id }, limit) => {
    const read = (own: string[]): Promise<Ranked[]> => db.sql(amongSql(order, HAS_ID), [own, rank, key, id, limit]);
    return merged([await byShard(db, ids, String, read)], order, limit);
  };
}

function amongTrigrams(db: Database, order: Order, trigrams: string): Source {
  return async ({ rank, key, id }, limit) => {
    const answers = await everyShard(db, (appIds, { from, to }) => {
      const values = [appIds, rank, key, id, limit, trigrams, from, to];
      return db.sqlTransaction((sql) => sql<Ranked>(amongSql(order, HAS_TRIGRAMS), values), BY_BITMAP);
    });
    return merged(answers, order, limit);
  };
}

function allInOrder(db: Database, order: Order): Source {
  const read = byIndex(db)<Ranked>;
  const unwell: Source = async ({ rank, key, id }, limit) =>
    merged(await everyShard(db, (appIds) => read(unwellSql(order), [appIds, rank, key, id, limit])), order, limit);
  const well: Source = async ({ rank, key, id }, limit) => {
    const start = rank === WELL ? [key, id] : ['', ''];
    const answers = await everyShard(db, (appIds, { from, to }) =>
      read(wellSql(order), [appIds, ...start, limit, from, to]),
    );
    return merged(answers, order, limit);
  };
  return async (from, limit) => {
    const [first, second] = order === 'asc' ? [unwell, well] : [well, unwell];
    const rows = await first(from, limit);
    return rows.length < limit ? [...rows, ...(await second(from, limit - rows.length))] : rows;
  };
}

/** Null if the index can say nothing of this text. */
async function trigramsOf(db: Database, q: string): Promise<string | null> {
  const [row] = await db.sql<{ letters: string }>('select teslim.searched_letters($1) as letters', [q]);
  const letters = row?.letters ?? '';
  if (letters.length < 3) return letters ? `'${letters}':*` : null;
  const all = Array.from({ length: letters.length - 2 }, (_, at) => `'${letters.slice(at, at + 3)}'`);
  return all.slice(-TRIGRAMS_ASKED).join(' & ');
}

/**
 * The applications that hold the text `q`, among the `visible` ones or all. It first looks along the list, where
 * a common text soon fills a page, and then sorts whatever an index says may hold it.
 */
export async function rankApplications(
  db: Database,
  visible: Set<string> | null,
  q: string,
  { order, past, take }: KeyRange,
): Promise<Ranked[]> {
  const all = allInOrder(db, order);
  const trigrams = q && !visible && (await trigramsOf(db, q));
  const narrowed = visible ? amongIds(db, order, [...visible]) : trigrams ? amongTrigrams(db, order, trigrams) : all;

  const found: Ranked[] = [];
  let from = await placeOf(db, visible, past.gt ?? past.lt);
  let source = visible && visible.size <= FIRST_LOOK ? narrowed : all;
  for (let limit = q || visible ? take + FIRST_LOOK : take; ; limit = Math.min(4 * limit, LARGEST_LOOK)) {
    const rows = await source(from, limit);
    found.push(...rows.filter(({ name, uid, id }) => (visible?.has(id) ?? true) && holdsTyped(q, name, uid, id)));
    const last = rows[limit - 1];
    if (!last || found.length >= take) return found.slice(0, take);
    [from, source] = [last, narrowed];
  }
}
