import type { DeliveryKind, DeliveryStatus } from '@/lib/db/generated/enums';
import { firstIdAt } from '@/lib/ids';
import type { Instant } from '@/policy/time';
import { searchPatterns } from './search-text';

/** One filter for the list, the count of what was missed, and Recover. An empty list admits everything. */
export type DeliveryFilter = {
  statuses?: DeliveryStatus[];
  kinds?: DeliveryKind[];
  eventTypes?: string[];
  /** Of the last attempt: a code, a class such as 5xx, or a `Cause`. */
  results?: string[];
  /** Part of the payload. */
  text?: string;
  skipsNotices?: boolean;
  channel?: string;
  tag?: string;
  after?: Instant;
  before?: Instant;
};

/** Ids that lie strictly between these two. */
export type IdRange = { from: string; to: string };

export function idRange(prefix: string, { after, before }: Pick<DeliveryFilter, 'after' | 'before'>): IdRange {
  return { from: firstIdAt(prefix, after ?? 0), to: before === undefined ? `${prefix}_Z` : firstIdAt(prefix, before) };
}

export function expandResults(results: string[] = []): string[] {
  const codesOf = (digit: number): string[] => Array.from({ length: 100 }, (_, rest) => String(digit * 100 + rest));
  return [...new Set(results.flatMap((result) => (result.endsWith('xx') ? codesOf(Number(result[0])) : result)))];
}

/** The value of the parameter in `filterSql`. */
export function encodeFilter(filter: DeliveryFilter): string {
  const { statuses, kinds, eventTypes, results, text, skipsNotices, channel, tag } = filter;
  const lists = { statuses, kinds, eventTypes, results: expandResults(results), text: text && searchPatterns(text) };
  return JSON.stringify({
    ...Object.fromEntries(Object.entries(lists).filter(([, list]) => list?.length)),
    skipsNotices,
    channel,
    tag,
  });
}

/** The filter as a one-row relation `f`, to join with. */
export function filterSql(parameter: string): string {
  return `json_to_record(${parameter}::text::json) as f(
    statuses text[], kinds text[], "eventTypes" text[], results text[], text text[],
    "skipsNotices" boolean, channel text, tag text)`;
}

/** Whether the delivery `d` passes the filter `f`, times aside. Its message is read only if the filter asks about that. */
export const MATCHES = `(
  (f.statuses is null or d.status::text = any(f.statuses))
  and (f.kinds is null or d.kind::text = any(f.kinds))
  and (f."skipsNotices" is not true or d.kind <> 'notice')
  and (f."eventTypes" is null or d.event_type = any(f."eventTypes"))
  and (f.results is null or d.last_result = any(f.results))
  and ((f.text is null and f.channel is null and f.tag is null) or (
    select (f.channel is null or f.channel = any(m.channels)) and (f.tag is null or f.tag = any(m.tags))
      and (f.text is null or m.payload ilike any(f.text))
    from teslim.message m where m.app_id = d.app_id and m.id = d.message_id
  ))
) is true`;
