'use client';

import { createParser, parseAsString, useQueryStates } from 'nuqs';

/** Reads an address's time, or a form's in the viewer's zone. */
export function timeOrNothing(text: string): string {
  return Number.isNaN(Date.parse(text)) ? '' : new Date(text).toISOString();
}

const text = parseAsString.withDefault('');
const time = createParser({ parse: timeOrNothing, serialize: String }).withDefault('');

const PARSERS = {
  q: text,
  status: text,
  type: text,
  /** The last attempt's result. */
  code: text,
  endpoint: text,
  after: time,
  before: time,
  /** Any attempt's result, in the period of the next two. */
  attempt: text,
  attemptAfter: time,
  attemptBefore: time,
};

export type FilterValues = Record<keyof typeof PARSERS, string>;

export interface DeliveryFilter {
  values: FilterValues;
  /** The same, under the API's names. */
  query: Record<string, string>;
  active: boolean;
  change: (changes: Partial<FilterValues>) => void;
  clear: () => void;
}

/** The one filter, kept in the URL, that the list, the charts and Recover share. */
export function useDeliveryFilter(): DeliveryFilter {
  const [values, change] = useQueryStates(PARSERS);
  const { q, status, type, code, endpoint, after, before } = values;
  return {
    values,
    query: { q, status, event_types: type, status_code: code, endpoint_id: endpoint, after, before },
    active: Object.values(values).some(Boolean),
    change: (changes) => void change(changes),
    clear: () => void change(null),
  };
}
