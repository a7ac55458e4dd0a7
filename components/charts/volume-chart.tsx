'use client';

import { ChartColumn } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { withQuery } from '@/client/client';
import { useApp } from '@/components/data/use-viewer';
import { Card } from '@/components/ui/card';
import { Empty, Loaded } from '@/components/ui/states';
import { type Bucket, sumOf } from './buckets';
import { Legend, type Series, TimeChart } from './time-chart';
import { RangePicker, useChart, useRange } from './use-chart';

const ENDINGS: [name: 'firstTry' | 'retried' | 'missed', colour: string, Series['value']][] = [
  ['firstTry', 'var(--color-chart-good)', ({ rows }) => sumOf(rows, 'firstTry')],
  ['retried', 'var(--color-chart-accent)', ({ rows }) => sumOf(rows, 'delivered') - sumOf(rows, 'firstTry')],
  ['missed', 'var(--color-chart-bad)', ({ rows }) => sumOf(rows, 'missed')],
];

/** An application's messages by what came of them, each counted once at each endpoint. A click opens that time's list. */
export function VolumeChart(): ReactNode {
  const t = useTranslations('charts');
  const format = useFormatter();
  const router = useRouter();
  const { path } = useApp();
  const [range, setRange] = useRange();
  const query = useChart(range);
  const open = ({ start, end }: Bucket): void =>
    router.push(
      withQuery(`${path}/deliveries`, { after: new Date(start).toISOString(), before: new Date(end).toISOString() }),
    );

  return (
    <Card title={t('volume')} actions={<RangePicker range={range} onChange={setRange} />}>
      <Loaded query={query}>
        {(chart) => {
          const series = ENDINGS.filter(([, , value]) => chart.buckets.some(value)).map(([name, colour, value]) => ({
            name: t(`endings.${name}`),
            colour,
            value,
          }));
          if (series.length === 0) return <Empty icon={ChartColumn} title={t('noDeliveries')} />;
          return (
            <div className="grid grid-cols-1 gap-2">
              <Legend series={series} />
              <TimeChart
                label={t('volume')}
                chart={chart}
                shape="bars"
                height={190}
                series={series}
                onPick={open}
                writeValue={(count) => format.number(count, { notation: 'compact' })}
                readings={(bucket) =>
                  series.flatMap(({ name, colour, value }) => {
                    const count = value(bucket);
                    return count ? { name, colour, text: format.number(count) } : [];
                  })
                }
              />
            </div>
          );
        }}
      </Loaded>
    </Card>
  );
}
