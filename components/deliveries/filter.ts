'use client';

import type { Query } from '@/components/data/api';
import { useUrlState } from '@/components/data/use-url-state';

const NO_FILTER = { q: '', status: '', type: '', code: '', endpoint: '', after: '', before: '' };

export type FilterValues = typeof NO_FILTER;

export interface DeliveryFilter {
  values: FilterValues;
  /** The same, under the API's names. */
  query: Query;
  active: boolean;
  change: (changes: Partial<FilterValues>) => void;
  clear: () => void;
}

/** The one filter, kept in the URL, that the list, the charts and Recover share. */
export function useDeliveryFilter(): DeliveryFilter {
  const [typed, change] = useUrlState(NO_FILTER);
  const values = { ...typed, after: timeOrNothing(typed.after), before: timeOrNothing(typed.before) };
  const { q, status, type, code, endpoint, after, before } = values;
  return {
    values,
    query: { q, status, event_types: type, status_code: code, endpoint_id: endpoint, after, before },
    active: Object.values(values).some(Boolean),
    change,
    clear: () => change(NO_FILTER),
  };
}

/** Reads an address's time, or a form's in the viewer's zone. */
export function timeOrNothing(text: string): string {
  return Number.isNaN(Date.parse(text)) ? '' : new Date(text).toISOString();
}
