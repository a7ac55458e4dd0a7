'use client';

import { createParser, parseAsString, useQueryStates } from 'nuqs';
import type { BodyOf, QueryOf } from '@/client/routes';

/** Reads an address's time, or a form's in the viewer's zone. */
export function timeOrNothing(text: string): string {
  return Number.isNaN(Date.parse(text)) ? '' : new Date(text).toISOString();
}

export function partsOf(list: string): string[] {
  return list.split(',').flatMap((part) => part.trim() || []);
}

/** Stands among the statuses for what Recover would send. */
export const MISSED = 'missed';

export type ListQuery = QueryOf<'GET /app/{app_id}/delivery'>;
type CountQuery = QueryOf<'GET /app/{app_id}/endpoint/{endpoint_id}/missed'>;
type RecoverBody = BodyOf<'POST /app/{app_id}/endpoint/{endpoint_id}/recover'>;

const text = parseAsString.withDefault('');
const time = createParser({ parse: timeOrNothing, serialize: String }).withDefault('');

const PARSERS = {
  q: text,
  /** Text in any response. */
  response: text,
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
  /** The same, as the list, the count of what was missed, and Recover take it. */
  query: ListQuery;
  countQuery: CountQuery;
  recoverBody: RecoverBody;
  active: boolean;
  change: (changes: Partial<FilterValues>) => void;
  clear: () => void;
}

/** The one filter, kept in the URL, that the list, the charts and Recover share. */
export function useDeliveryFilter(): DeliveryFilter {
  const [values, change] = useQueryStates(PARSERS);
  const { q, response, type, code, endpoint, after, before, attempt, attemptAfter, attemptBefore } = values;
  const missed = partsOf(values.status).includes(MISSED);
  const status = partsOf(values.status)
    .filter((part) => part !== MISSED)
    .join();
  const attempts = { attempt_code: attempt, attempt_after: attemptAfter, attempt_before: attemptBefore };
  const countQuery = {
    q,
    response_q: response,
    status,
    event_types: type,
    status_code: code,
    after,
    before,
    ...attempts,
  };
  return {
    values,
    query: { ...countQuery, endpoint_id: endpoint, missed: missed ? 'true' : '' },
    countQuery,
    recoverBody: {
      q,
      responseQ: response,
      // An address may hold any word here, which the API refuses as it does for the list.
      statuses: partsOf(status) as RecoverBody['statuses'],
      eventTypes: partsOf(type),
      statusCodes: partsOf(code),
      since: after || undefined,
      until: before || undefined,
      attemptCodes: partsOf(attempt),
      attemptSince: attemptAfter || undefined,
      attemptUntil: attemptBefore || undefined,
    },
    active: Object.values(values).some(Boolean),
    change: (changes) => void change(changes),
    clear: () => void change(null),
  };
}
