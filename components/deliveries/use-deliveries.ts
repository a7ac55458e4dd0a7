'use client';

import { keepPreviousData, useInfiniteQuery, type UseInfiniteQueryResult, useQueryClient } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import type { DeliveryOut, DeliveryPageOut } from '@/api/schemas/delivery';
import type { CountOut } from '@/api/schemas/insights';
import { api, type Query, withQuery } from '@/components/data/api';
import { LIVE_MS, useApi } from '@/components/data/use-api';

const PAGE_SIZE = 50;
// A search reads payloads, so it is repeated less often.
const SEARCH_LIVE_MS = 15_000;

interface Listed {
  rows: DeliveryOut[];
  pageCount: number;
  searchedTo: string | null;
}

export interface LiveDeliveries {
  list: UseInfiniteQueryResult<Listed>;
  newer: CountOut;
  showNewer: () => void;
}

/**
 * A list whose rows update in place and never move: it is pinned just after its newest row, and what arrives later is
 * only counted. An empty list has no pin, so its first delivery simply appears.
 */
export function useDeliveries(path: string, query: Query): LiveDeliveries {
  const view = withQuery(path, query);
  const [pin, setPin] = useState<{ view: string; at: string } | null>(null);
  if (pin && pin.view !== view) setPin(null);
  const pinnedAt = pin?.view === view ? pin.at : null;
  const live = query.q ? SEARCH_LIVE_MS : LIVE_MS;

  const list = useInfiniteQuery({
    queryKey: [view, pinnedAt],
    queryFn: ({ pageParam: iterator }) =>
      api<DeliveryPageOut>(
        'GET',
        withQuery(path, { ...query, before: pinnedAt ?? query.before, limit: PAGE_SIZE, iterator }),
      ),
    initialPageParam: null as string | null,
    getNextPageParam: (page) => (page.done ? null : page.iterator),
    select: ({ pages }): Listed => ({
      rows: pages.flatMap((page) => page.data),
      pageCount: pages.length,
      searchedTo: pages.at(-1)?.searchedTo ?? null,
    }),
    refetchInterval: live,
    placeholderData: keepPreviousData,
    // A remembered unpinned page would pin the list in the past.
    gcTime: 0,
  });

  const newest = list.isPlaceholderData ? undefined : list.data?.rows[0];
  if (!pinnedAt && newest) setPin({ view, at: new Date(Date.parse(newest.createdAt) + 1).toISOString() });

  const newer = useApi<DeliveryPageOut>(pinnedAt && path, {
    query: { ...query, after: pinnedAt, limit: PAGE_SIZE },
    live,
  }).data;
  const count = newer?.data.length ?? 0;

  // What the viewer has just sent shows at once, unless they are working through later pages.
  const mutations = useQueryClient().getMutationCache();
  const onFirstPage = list.data?.pageCount === 1;
  useEffect(
    () =>
      mutations.subscribe((event) => {
        if (onFirstPage && event.type === 'updated' && event.action.type === 'success') setPin(null);
      }),
    [mutations, onFirstPage],
  );

  return { list, newer: { count, exact: count < PAGE_SIZE }, showNewer: () => setPin(null) };
}
