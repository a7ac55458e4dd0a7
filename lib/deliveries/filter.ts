import type { DeliveryKind, DeliveryStatus } from '@/lib/base/db/generated/enums';
import { invalidIterator } from '@/lib/base/db/paging';
import { inShard } from '@/lib/base/db/shards';
import { firstIdAt, lastId, type PackedPrefix, packId } from '@/lib/base/ids';
import type { Instant } from '@/policy/time';
import type { AtEndpoint, Mask } from './show-responses';

/** What is masked from read-only access must not be searched for it, or it would be given away letter by letter. */
export type ReadOnlyView = { isIn(appId: string): boolean; maskFor(attempts: AtEndpoint[]): Promise<Mask> };

/** One filter for the list, the count of what was missed, and Recover. An empty list admits everything. */
export type DeliveryFilter = {
  messageIds?: string[];
  statuses?: DeliveryStatus[];
  kinds?: DeliveryKind[];
  eventTypes?: string[];
  /** Of the last attempt: a code, a class such as 5xx, or a `Cause`. */
  results?: string[];
  /** These three are asked of any one attempt. */
  attemptResults?: string[];
  attemptAfter?: Instant;
  attemptBefore?: Instant;
  /** Any id, or part of the eventId or the payload. */
  text?: string;
  /** Part of any of its responses. */
  responseText?: string;
  channel?: string;
  tag?: string;
  after?: Instant;
  before?: Instant;
};

/** A filter in one call. Recover needs write access, so the one that it stores has no view. */
export type CallerFilter = DeliveryFilter & { readOnlyView?: ReadOnlyView };

/** Ids that lie strictly between these two. */
export type IdRange = { from: string; to: string };

export function idRange(prefix: string, period: Pick<DeliveryFilter, 'after' | 'before' | 'attemptBefore'>): IdRange {
  // No delivery is younger than its attempts.
  const before = Math.min(period.before ?? Infinity, period.attemptBefore ?? Infinity);
  return {
    from: firstIdAt(prefix, period.after ?? 0),
    to: before === Infinity ? lastId(prefix) : firstIdAt(prefix, before),
  };
}

/** The values of two parameters. Either end may have come from an iterator. */
export function packRange(prefix: PackedPrefix, { from, to }: IdRange): string[] {
  return [from, to].map((id) => {
    const packed = packId(prefix, id);
    if (packed === null) throw invalidIterator();
    return packed;
  });
}

export function isWithin({ from, to }: IdRange, id: string): boolean {
  return id > from && id < to;
}

export function expandResults(results: string[] = []): string[] {
  const codesOf = (digit: number): string[] => Array.from({ length: 100 }, (_, rest) => String(digit * 100 + rest));
  return [...new Set(results.flatMap((result) => (result.endsWith('xx') ? codesOf(Number(result[0])) : result)))];
}

/** The value of the parameter in `filterSql`. */
export function encodeFilter(filter: DeliveryFilter): string {
  const {
    messageIds,
    statuses,
    kinds,
    eventTypes,
    results,
    attemptResults,
    attemptAfter,
    attemptBefore,
    channel,
    tag,
  } = filter;
  const lists = {
    messageIds,
    statuses,
    kinds,
    eventTypes,
    results: expandResults(results),
    attemptResults: expandResults(attemptResults),
  };
  const timeOf = (instant?: Instant): Date | undefined => (instant === undefined ? undefined : new Date(instant));
  return JSON.stringify({
    ...Object.fromEntries(Object.entries(lists).filter(([, list]) => list?.length)),
    attemptAfter: timeOf(attemptAfter),
    attemptBefore: timeOf(attemptBefore),
    channel,
    tag,
  });
}

/** The filter as a one-row relation `f`, to join with. */
export function filterSql(parameter: string): string {
  return `json_to_record(${parameter}::text::json) as f(
    "messageIds" text[], statuses text[], kinds text[], "eventTypes" text[], results text[],
    "attemptResults" text[], "attemptAfter" timestamptz, "attemptBefore" timestamptz, channel text, tag text)`;
}

/**
 * Whether the delivery `d` passes the filter `f`, but for its period and its texts. Its attempts and its message
 * are read only if the filter asks about them.
 */
export const matchesSql = (appIds: string): string => `(
  (f."messageIds" is null or d.message_id = any(f."messageIds"))
  and (f.statuses is null or d.status::text = any(f.statuses))
  and (f.kinds is null or d.kind::text = any(f.kinds))
  and (f."eventTypes" is null or d.event_type = any(f."eventTypes"))
  and (f.results is null or d.last_result = any(f.results))
  and ((f."attemptResults" is null and f."attemptAfter" is null and f."attemptBefore" is null) or (
    select bool_or(
      (f."attemptResults" is null or coalesce(t.status_code::text, t.error) = any(f."attemptResults"))
      and t.at >= coalesce(f."attemptAfter", '-infinity') and t.at < coalesce(f."attemptBefore", 'infinity'))
    from teslim.attempt t where t.app_id = d.app_id and t.delivery_id = d.id and ${inShard(appIds, 't.app_id')}
  ))
  and ((f.channel is null and f.tag is null) or (
    select (f.channel is null or f.channel = any(m.channels)) and (f.tag is null or f.tag = any(m.tags))
    from teslim.message m where m.app_id = d.app_id and m.id = d.message_id and ${inShard(appIds, 'm.app_id')}
  ))
) is true`;
