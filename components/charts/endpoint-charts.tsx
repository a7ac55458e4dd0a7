'use client';

import clsx from 'clsx';
import { ChartColumn } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { EndpointOut } from '@/api/schemas/endpoint';
import { serverNow } from '@/components/data/server-clock';
import { useDeliveryFilter } from '@/components/deliveries/filter';
import { useResultName } from '@/components/deliveries/status';
import { Card } from '@/components/ui/card';
import { useShare } from '@/components/ui/numbers';
import { Empty, Loaded } from '@/components/ui/states';
import { useDuration } from '@/components/ui/time';
import {
  type Bucket,
  countResults,
  type Range,
  rangeHolding,
  type ResultCount,
  type ResultGroup,
  sumOf,
} from './buckets';
import { Legend, type Series, Swatch, TimeChart } from './time-chart';
import { type ChartData, RangePicker, useChart, useRange } from './use-chart';

const COLOURS: Record<ResultGroup, string> = {
  succeeded: 'var(--color-chart-good)',
  other: 'var(--color-chart-violet)',
  client: 'var(--color-chart-warn)',
  server: 'var(--color-chart-bad)',
  silent: 'var(--color-chart-neutral)',
};

interface ChartProps {
  chart: ChartData;
  onPick: (bucket: Bucket) => void;
}

/** A disabled endpoint gets no attempts, so its charts reach back to its last. */
function usualRange({ disabled, health: { lastError, lastSuccessAt } }: EndpointOut): Range {
  const lastAt = [lastError?.at, lastSuccessAt].filter(Boolean).sort().at(-1);
  return disabled && lastAt ? rangeHolding(Date.parse(lastAt), serverNow()) : '24h';
}

const isoOf = (at: number | undefined): string => (at === undefined ? '' : new Date(at).toISOString());

/** Response codes over time and in all, and latency. A click on any of them filters the delivery list. */
export function EndpointCharts({ endpoint }: { endpoint: EndpointOut }): ReactNode {
  const t = useTranslations('charts');
  const filter = useDeliveryFilter();
  const [range, setRange] = useRange(usualRange(endpoint));
  const query = useChart(range, endpoint.id);
  const onPick = ({ start, end }: Bucket): void =>
    filter.change({ attemptAfter: isoOf(start), attemptBefore: isoOf(end) });

  return (
    <Card title={t('responses')} actions={<RangePicker range={range} onChange={setRange} />} flush>
      <Loaded query={query}>
        {(chart) => {
          const results = countResults(chart.buckets.flatMap(({ rows }) => rows));
          if (results.length === 0) return <Empty icon={ChartColumn} title={t('noAttempts')} />;
          return (
            <div className="grid grid-cols-1 gap-px bg-line *:bg-surface *:p-4 md:grid-cols-2 xl:grid-cols-[minmax(0,8fr)_minmax(0,4fr)_minmax(0,5fr)]">
              <div className="md:max-xl:col-span-2">
                <ResponsesOverTime chart={chart} onPick={onPick} results={results} />
              </div>
              <Distribution results={results} from={chart.buckets[0]?.start} />
              <Latency chart={chart} onPick={onPick} />
            </div>
          );
        }}
      </Loaded>
    </Card>
  );
}

function Heading({ title, series = [] }: { title: string; series?: Series[] }): ReactNode {
  return (
    <div className="mb-2 flex flex-wrap justify-between gap-x-4 gap-y-1">
      <h3 className="text-xs font-medium">{title}</h3>
      {series.length > 0 && <Legend series={series} />}
    </div>
  );
}

function ResponsesOverTime({ results, ...rest }: ChartProps & { results: ResultCount[] }): ReactNode {
  const t = useTranslations('charts');
  const format = useFormatter();
  const resultName = useResultName();
  const series = (Object.keys(COLOURS) as ResultGroup[])
    .filter((group) => results.some((result) => result.group === group))
    .map((group): Series => ({
      name: t(`groups.${group}`),
      colour: COLOURS[group],
      value: ({ rows }) => countResults(rows).reduce((sum, each) => sum + (each.group === group ? each.count : 0), 0),
    }));
  return (
    <>
      <Heading title={t('overTime')} series={series} />
      <TimeChart
        {...rest}
        label={t('overTime')}
        shape="bars"
        height={160}
        series={series}
        writeValue={(count) => format.number(count, { notation: 'compact' })}
        readings={({ rows }) =>
          countResults(rows).map(({ result, group, count }) => ({
            name: resultName(result),
            colour: COLOURS[group],
            text: format.number(count),
          }))
        }
      />
    </>
  );
}

function Distribution({ results, from }: { results: ResultCount[]; from: number | undefined }): ReactNode {
  const t = useTranslations('charts');
  const format = useFormatter();
  const share = useShare();
  const resultName = useResultName();
  const { values, change } = useDeliveryFilter();
  const total = results.reduce((sum, { count }) => sum + count, 0);
  return (
    <div>
      <Heading title={t('distribution')} />
      <ul aria-label={t('distribution')} className="-mx-2 max-h-41 overflow-y-auto">
        {results.map(({ result, group, count }) => (
          <li key={result + group}>
            <button
              type="button"
              aria-pressed={values.attempt === result}
              onClick={() =>
                change(
                  values.attempt === result
                    ? { attempt: '', attemptAfter: '', attemptBefore: '' }
                    : { attempt: result, attemptAfter: isoOf(from), attemptBefore: '' },
                )
              }
              className={clsx(
                'w-full rounded-md px-2 py-1.5 text-xs tabular-nums -outline-offset-2',
                values.attempt === result ? 'bg-accent-soft' : 'hover:bg-canvas',
              )}
            >
              <span className="flex items-center gap-2">
                <Swatch colour={COLOURS[group]} />
                <span className="grow truncate text-left font-medium">
                  {resultName(result)}{' '}
                  {group === 'other' && <span className="font-normal text-muted">{t('notAccepted')}</span>}
                </span>{' '}
                {format.number(count)}{' '}
                <span className="min-w-11 shrink-0 text-right text-muted">{share(count, total)}</span>
              </span>
              <span className="mt-1 block h-1 rounded-full bg-sunken">
                <span
                  className="block h-full min-w-1 rounded-full"
                  style={{ width: `${(100 * count) / total}%`, background: COLOURS[group] }}
                />
              </span>
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Latency(props: ChartProps): ReactNode {
  const t = useTranslations('charts');
  const duration = useDuration();
  const series: Series[] = [
    {
      name: t('mean'),
      colour: 'var(--color-chart-accent)',
      value: ({ rows }) => (sumOf(rows, 'attempts') > 0 ? sumOf(rows, 'totalMs') / sumOf(rows, 'attempts') : null),
    },
    {
      name: t('slowest'),
      colour: 'var(--color-chart-neutral)',
      value: ({ rows }) => (sumOf(rows, 'attempts') > 0 ? Math.max(...rows.map(({ maxMs }) => maxMs)) : null),
    },
  ];
  return (
    <div>
      <Heading title={t('latency')} series={series} />
      <TimeChart
        {...props}
        label={t('latency')}
        shape="lines"
        height={160}
        series={series}
        writeValue={duration}
        readings={(bucket) =>
          series.flatMap(({ name, colour, value }) => {
            const ms = value(bucket);
            return ms === null ? [] : { name, colour, text: duration(ms) };
          })
        }
      />
    </div>
  );
}
