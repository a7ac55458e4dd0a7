import { matchesAny } from './patterns';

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
