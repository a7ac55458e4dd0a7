import type { Retraction } from '@/lib/base/db/generated/client';
import type { Run } from './parts';

/** Whether the message `m`, published `at`, passes all of a filter but its text. It takes `$2` to `$5`. No index serves it. */
export const passesSql = (at = 'm.created_at', committedAt = at): string => `(
  (cardinality($2::text[]) = 0 or m.event_type = any($2::text[])) and ($3::text is null or $3 = any(m.tags))
  and coalesce(${at} >= $4, true) and coalesce(${committedAt} < $5, true)) is true`;

export function filterValues(appId: string, { eventTypes, tag, since, until }: Retraction): unknown[] {
  return [appId, eventTypes, tag, since, until];
}

/** Of a message `m`, all that its publisher wrote beside the payload and the type. */
export const LABELS = 'array_remove(m.tags || m.channels || array[m.event_id, m.ordering_key], null)';

export type Content = { payload: string | null; labels: string[] };

/** Null if the text is nowhere in a message. Otherwise, those of its labels that hold it, which may be none. */
export async function findText({ holdsText }: Run, { payload, labels }: Content): Promise<string[] | null> {
  if (!holdsText) return [];
  const holding = [];
  for (const label of labels) if (await holdsText(label)) holding.push(label);
  return holding.length > 0 || (payload !== null && (await holdsText(payload))) ? holding : null;
}

// Payloads are searched on the thread that also sends.
const SEARCHED_BYTES = 512 * 1024;

/** The first of these rows whose payloads one turn may search. There is always room for one. */
export function searchable<Row extends { bytes: number }>({ holdsText }: Run, rows: Row[]): Row[] {
  let total = 0;
  return holdsText ? rows.filter(({ bytes }) => (total += bytes) - bytes < SEARCHED_BYTES) : rows;
}
