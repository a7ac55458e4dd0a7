'use client';

import { useIsOpen } from '@/components/branding/use-brand';
import { useWholeList } from '@/components/data/read';

/** Names from the catalog, to suggest. Any other name works too, so a catalog that fails to load is no error. */
export function useEventTypeNames(): string[] {
  return useWholeList('/event-type', { enabled: useIsOpen()('events') }).data?.map(({ name }) => name) ?? [];
}
