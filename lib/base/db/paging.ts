import { Refusal } from '@/lib/base/errors';

export type PageRequest = { limit: number; iterator?: string; order?: 'ascending' | 'descending' };

export type Page<Row> = { data: Row[]; iterator: string | null; prevIterator: string | null; done: boolean };

/** The rows to read: the first `take` in this `order` of their key, among those whose key is `past`. */
export type KeyRange = { order: 'asc' | 'desc'; past: { gt?: string; lt?: string }; take: number };

const FORWARD = 'next_';
const BACKWARD = 'prev_';

export function invalidIterator(): Refusal {
  return new Refusal('bad-iterator').at('query', 'iterator');
}

export function isBackward(iterator: string | undefined): boolean {
  return iterator?.startsWith(BACKWARD) ?? false;
}

function decode(iterator: string | undefined): { backward: boolean; key?: string } {
  if (!iterator) return { backward: false };
  const backward = isBackward(iterator);
  if (!backward && !iterator.startsWith(FORWARD)) throw invalidIterator();
  return { backward, key: iterator.slice(FORWARD.length) };
}

/**
 * One page of a list, by key, so that rows added meanwhile shift nothing. `iterator` leads on in the list's order
 * (descending unless asked), `prevIterator` leads back, and `done` says that the direction just taken has no more.
 */
export async function readPage<Row>(
  request: PageRequest,
  keyOf: (row: Row) => string,
  read: (range: KeyRange) => Promise<Row[]>,
): Promise<Page<Row>> {
  const { backward, key } = decode(request.iterator);
  const order = (request.order === 'ascending') === backward ? 'desc' : 'asc';
  const past = key === undefined ? {} : order === 'asc' ? { gt: key } : { lt: key };
  const rows = await read({ order, past, take: request.limit + 1 });
  const data = rows.slice(0, request.limit);
  if (backward) data.reverse();

  const iteratorAt = (prefix: string, row: Row | undefined): string | null => {
    if (row !== undefined) return prefix + keyOf(row);
    // An empty page keeps the reader's place, so that it can ask again later.
    return request.iterator?.startsWith(prefix) ? request.iterator : null;
  };
  return {
    data,
    iterator: iteratorAt(FORWARD, data.at(-1)),
    prevIterator: iteratorAt(BACKWARD, data[0]),
    done: rows.length <= request.limit,
  };
}

export function mapPage<Row, Shown>(page: Page<Row>, show: (row: Row) => Shown): Page<Shown> {
  return { ...page, data: page.data.map(show) };
}
