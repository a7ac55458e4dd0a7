'use client';

import type { UseQueryResult } from '@tanstack/react-query';
import { useTranslations } from 'next-intl';
import { type ReactNode, useSyncExternalStore } from 'react';
import type { ChartOut } from '@/api/schemas/insights';
import { serverNow, subscribeToSeconds } from '@/components/data/server-clock';
import { useApi } from '@/components/data/use-api';
import { useUrlState } from '@/components/data/use-url-state';
import { useApp } from '@/components/data/use-viewer';
import { Segmented } from '@/components/ui/tabs';
import { type Instant, MINUTE_MS } from '@/policy/time';
import { type Bucket, edgesOf, fillBuckets, type Range, RANGES } from './buckets';

const CHART_LIVE_MS = 10_000;

function thisMinute(): Instant {
  return Math.floor(serverNow() / MINUTE_MS) * MINUTE_MS;
}

function useRange(): [Range, (range: Range) => void] {
  const [chosen, change] = useUrlState({ range: '24h' });
  return [RANGES.find((range) => range === chosen.range) ?? '24h', (range) => change({ range })];
}

export function RangePicker(): ReactNode {
  const t = useTranslations('charts');
  const [range, setRange] = useRange();
  const options = RANGES.map((value) => ({ value, label: t(`ranges.${value}`) }));
  return <Segmented label={t('range')} value={range} onChange={setRange} options={options} />;
}

export interface ChartData {
  range: Range;
  buckets: Bucket[];
}

/** The URL's range for the application, or for one endpoint, in buckets of the viewer's own hours and days. */
export function useChart(
  endpointId?: string,
): Pick<UseQueryResult, 'error' | 'refetch'> & { data: ChartData | undefined } {
  const { path } = useApp();
  const [range] = useRange();
  const now = useSyncExternalStore(subscribeToSeconds, thisMinute, thisMinute);
  const edges = edgesOf(range, now);
  const { data, error, refetch } = useApi<ChartOut>(`${path}/chart`, {
    query: { endpoint_id: endpointId, after: new Date(edges[0] ?? now).toISOString() },
    live: CHART_LIVE_MS,
    keep: true,
  });
  return { error, refetch, data: data && { range, buckets: fillBuckets(edges, data.data) } };
}
