'use client';

import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import { use, useEffect, useState } from 'react';
import type { DeliveryOut } from '@/api/schemas/delivery';
import type { CountOut } from '@/api/schemas/insights';
import { withQuery } from '@/client/client';
import { type Listed, LIVE_MS, useList, useRead } from '@/components/data/read';
import { ApplicationContext } from '@/components/data/use-viewer';
import type { ListQuery } from './filter';
import { forgetPlace, leaveList, type ListPlace, placeLeftIn } from './way-back';

const PATH = '/app/{app_id}/delivery';
const ALL_PATH = '/delivery';
const PAGE_SIZE = 50;
// A search reads payloads or responses, and the list of all applications many endpoints, so those are repeated less often.
const SLOW_LIVE_MS = 15_000;

/** In the list of all applications, it has its application's name. */
export type ListedDelivery = DeliveryOut & { appName?: string };

export interface LiveDeliveries {
  list: UseInfiniteQueryResult<Listed<typeof PATH | typeof ALL_PATH>>;
  /** The applications are too many for one order, so the server gives them a group at a time. */
  inGroups: boolean;
  /** Newest first. */
  rows: ListedDelivery[];
  /** The rows are still those of an earlier filter. */
  outdated: boolean;
  newer: CountOut;
  showNewer: () => void;
  /** Changes when the viewer asks for other rows. */
  edition: string;
  /** Notes where the list stands, for the way back to it from a page of this application. */
  leave: (appId: string) => void;
}

/**
 * A list whose rows update in place and never move: it is pinned to its newest row, and what arrives later is only
 * counted, even if the viewer sent it. An empty list has no pin, so its first delivery simply appears.
 * Outside an application, it is the list of all of the viewer's.
 */
export function useDeliveries(query: ListQuery): LiveDeliveries {
  const app = use(ApplicationContext);
  const route = app ? PATH : ALL_PATH;
  const [path, params] = [app ? `/app/${app.id}` : '', { app_id: app?.id ?? '' }];
  const view = withQuery(path, query);
  const [place, setPlace] = useState<ListPlace | null>(() => placeLeftIn(path, view));
  useEffect(() => forgetPlace(path), [path]);
  if (place && place.view !== view) setPlace(null);
  const pin = place?.view === view ? place.pin : null;
  const live = query.q || query.response_q || !app ? SLOW_LIVE_MS : LIVE_MS;

  const before = pin ? new Date(Date.parse(pin.createdAt) + 1).toISOString() : query.before;
  // A remembered unpinned page would pin the list in the past.
  const list = useList(route, { params, query: { ...query, before, limit: PAGE_SIZE }, live, keep: true, fresh: !pin });
  const inGroups = list.data?.pages.some((page) => 'inGroups' in page && page.inGroups) ?? false;
  // What a search names may come pages early.
  const found = (list.data?.rows ?? []).toSorted((a, b) => (inGroups ? 0 : a.id < b.id ? 1 : -1));
  const rows = found.filter(({ id }) => !pin || id <= pin.id);

  const arrived = list.data !== undefined && !list.isPlaceholderData;
  const [shownView, setShownView] = useState(view);
  if (arrived && shownView !== view) setShownView(view);
  const pageCount = list.data?.pages.length ?? 0;
  // A pin beyond where the search has got to would hide what lies between, and one group's would hide the next one's newer rows.
  const newest = rows.find(({ createdAt }) => createdAt >= (list.data?.pages.at(-1)?.searchedTo ?? ''));
  if (arrived && !pin && newest && !inGroups)
    setPlace({ view, pin: { id: newest.id, createdAt: newest.createdAt }, pageCount });

  const { fetchNextPage } = list;
  const lacksPages =
    arrived && pageCount < (place?.pageCount ?? 0) && list.hasNextPage && !list.isFetching && !list.error;
  useEffect(() => {
    if (lacksPages) void fetchNextPage();
  }, [lacksPages, pageCount, fetchNextPage]);

  const since = useRead(route, {
    params,
    query: { ...query, after: pin?.createdAt, limit: PAGE_SIZE },
    enabled: pin !== null,
    live,
  }).data;
  const count = (pin && since?.data.filter(({ id }) => id > pin.id).length) ?? 0;

  return {
    list,
    inGroups,
    rows,
    outdated: shownView !== view,
    newer: { count, exact: count < PAGE_SIZE },
    showNewer: () => setPlace(null),
    edition: `${shownView} ${pin?.id}`,
    leave(appId) {
      // A list that fits on one page loses no row by starting afresh.
      leaveList(path, place && (pageCount > 1 || list.hasNextPage) ? { ...place, pageCount } : null);
      if (!app) leaveList(`/app/${appId}`, null);
    },
  };
}
