'use client';

import type { Page } from '@/components/data/api';
import { useApi } from '@/components/data/use-api';

/** Names from the catalog, to suggest. Any other name works too, so a catalog that fails to load is no error. */
export function useEventTypeNames(): string[] {
  const catalog = useApi<Page<{ name: string }>>('/event-type', { query: { limit: 250 } });
  return catalog.data?.data.map(({ name }) => name) ?? [];
}
