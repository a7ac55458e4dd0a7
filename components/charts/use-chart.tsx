'use client';

import type { UseQueryResult } from '@tanstack/react-query';
import { useTranslations } from 'next-intl';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import { type ReactNode, useSyncExternalStore } from 'react';
import { LIVE_MS, useRead } from '@/components/data/read';
import { serverNow, subscribeToSeconds } from '@/components/data/server-clock';
import { useApp } from '@/components/data/use-viewer';
import { Segmented } from '@/components/ui/tabs';
import { type Instant, MINUTE_MS } from '@/policy/time';
import { type Bucket, edgesOf, fillBuckets, type Range, RANGES } from './buckets';

const CHART_LIVE_MS = 10_000;

function thisMinute(): Instant {
  return Math.floor(serverNow() / MINUTE_MS) * MINUTE_MS;
}

/** The range in the URL, or else `usual`. */
export function useRange(usual: Range = '24h'): [Range, (range: Range) => void] {
  const [range, setRange] = useQueryState('range', parseAsStringLiteral(RANGES).withDefault(usual));
  return [range, (next) => void setRange(next)];
}

export function RangePicker({ range, onChange }: { range: Range; onChange: (range: Range) => void }): ReactNode {
  const t = useTranslations('charts');
  const options = RANGES.map((value) => ({ value, label: t(`ranges.${value}`) }));
  return <Segmented label={t('range')} value={range} onChange={onChange} options={options} />;
}

export interface ChartData {
  range: Range;
  buckets: Bucket[];
}

type ChartQuery = Pick<UseQueryResult, 'error' | 'refetch' | 'isPlaceholderData'> & { data: ChartData | undefined };

/** A range for the application, or for one endpoint, in buckets of the viewer's own hours and days. */
export function useChart(range: Range, endpointId?: string): ChartQuery {
  const now = useSyncExternalStore(subscribeToSeconds, thisMinute, thisMinute);
  // The last 24 hours are the server's own period, the same as in every other figure of that name.
  const after = range === '24h' ? undefined : new Date(edgesOf(range, now)[0] ?? now).toISOString();
  const { data, error, refetch, isPlaceholderData } = useRead('/app/{app_id}/chart', {
    params: useApp().params,
    query: { endpoint_id: endpointId, after },
    live: range === '24h' ? LIVE_MS : CHART_LIVE_MS,
    keep: true,
  });
  if (!data) return { error, refetch, isPlaceholderData, data };
  const edges = edgesOf(range, Date.parse(data.before) - 1);
  if (range === '24h' && !isPlaceholderData && Date.parse(data.after) < (edges[0] ?? 0))
    edges.unshift(Date.parse(data.after));
  return { error, refetch, isPlaceholderData, data: { range, buckets: fillBuckets(edges, data.data) } };
}
