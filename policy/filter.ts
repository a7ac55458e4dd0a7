import { CAUSES } from './outcome';
import { matchesAny } from './patterns';
import type { FilteredPayload } from './payload-filter/match';

/** What deliveries can be filtered by: a status code, a class such as 5xx, or a `Cause`. */
export const RESULT_PATTERN = new RegExp(`^([1-9]\\d\\d|[1-5]xx|${CAUSES.join('|')})$`);

export type Filter = { filterTypes: readonly string[]; channels: readonly string[]; payloadFilter?: string | null };

export const FILTER_PARTS = ['event-type', 'channel', 'payload'] as const;
export type FilterPart = (typeof FILTER_PARTS)[number];

/** Which part of an endpoint's filter turns a message away, or null if the endpoint wants it. Without a `payload`, that part is not asked. */
export function filteredBy(
  filter: Filter,
  message: { eventType: string; channels: readonly string[] },
  payload?: FilteredPayload,
): FilterPart | null {
  if (filter.filterTypes.length > 0 && !matchesAny(filter.filterTypes, message.eventType)) return 'event-type';
  if (filter.channels.length > 0 && !message.channels.some((name) => filter.channels.includes(name))) return 'channel';
  return filter.payloadFilter && payload?.matches(filter.payloadFilter) === false ? 'payload' : null;
}
