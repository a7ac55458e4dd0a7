import { CAUSES } from './outcome';
import { matchesAny } from './patterns';

/** What deliveries can be filtered by: a status code, a class such as 5xx, or a `Cause`. */
export const RESULT_PATTERN = new RegExp(`^([1-9]\\d\\d|[1-5]xx|${CAUSES.join('|')})$`);

export type Filter = { filterTypes: readonly string[]; channels: readonly string[] };

/** Which part of an endpoint's filter turns a message away, or null if the endpoint wants it. */
export function filteredBy(
  filter: Filter,
  message: { eventType: string; channels: readonly string[] },
): 'event-type' | 'channel' | null {
  if (filter.filterTypes.length > 0 && !matchesAny(filter.filterTypes, message.eventType)) return 'event-type';
  if (filter.channels.length > 0 && !message.channels.some((name) => filter.channels.includes(name))) return 'channel';
  return null;
}
