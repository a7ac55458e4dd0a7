'use client';

import { useWholeList } from '@/components/data/read';

/** Names from the catalog, to suggest. Any other name works too, so a catalog that fails to load is no error. */
export function useEventTypeNames(): string[] {
  return useWholeList('/event-type').data?.map(({ name }) => name) ?? [];
}
