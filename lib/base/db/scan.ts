import { decodeTime } from 'ulid';
import type { Instant } from '@/policy/time';
import { type KeyRange, type Page, type PageRequest, readPage } from './paging';

/** What a scan says of each row that it looks at, in order. Null is "not looked at: this call has done enough". */
export type Verdict = { id: string; matches: boolean | null };

/** Looks at the first `limit` rows between two ids. */
export type Look = (stretch: {
  from: string;
  to: string;
  order: KeyRange['order'];
  limit: number;
}) => Promise<Verdict[]>;

export type ScannedPage<Row> = Page<Row> & { searchedTo: Instant | null };

// After a first look that is enough for a filter which every row passes.
const FURTHER_LOOKS = [500, 4500];

type Scan = { ids: string[]; stoppedAt?: string };

async function scan(bounds: { from: string; to: string }, { order, past, take }: KeyRange, look: Look): Promise<Scan> {
  const from = past.gt && past.gt > bounds.from ? past.gt : bounds.from;
  const to = past.lt && past.lt < bounds.to ? past.lt : bounds.to;
  const ids: string[] = [];
  let last: string | undefined;
  for (const limit of [take, ...FURTHER_LOOKS]) {
    const rest = order === 'asc' ? { from: last ?? from, to } : { from, to: last ?? to };
    const verdicts = await look({ ...rest, order, limit });
    for (const { id, matches } of verdicts) {
      if (matches === null) return { ids, stoppedAt: last };
      if (matches && ids.push(id) === take) return { ids };
      last = id;
    }
    if (verdicts.length < limit) return { ids };
  }
  return { ids, stoppedAt: last };
}

/**
 * A page of the ids that pass a filter which no index answers. It looks at a bounded number of rows, so the page may be
 * short without being the last. Its iterator then leads on from where the scan stopped.
 */
export async function scanPage(
  request: PageRequest,
  bounds: { from: string; to: string },
  look: Look,
): Promise<ScannedPage<string> & Pick<Scan, 'stoppedAt'>> {
  let found: Scan = { ids: [] };
  const page = await readPage(request, String, async (range) => {
    found = await scan(bounds, range, look);
    // The place where it stopped stands in as the last row, so that the iterator is made from it.
    const { ids, stoppedAt } = found;
    return stoppedAt && stoppedAt !== ids.at(-1) ? [...ids, stoppedAt] : ids;
  });
  const { ids, stoppedAt } = found;
  if (!stoppedAt) return { ...page, searchedTo: null };
  const data = page.data.filter((id) => ids.includes(id));
  return { ...page, data, done: false, stoppedAt, searchedTo: decodeTime(stoppedAt.slice(stoppedAt.indexOf('_') + 1)) };
}
