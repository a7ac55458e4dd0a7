'use client';

import { useFormatter, useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { CapUseOut, OverviewOut } from '@/api/schemas/insights';
import { sumOf } from '@/components/charts/buckets';
import { useChart } from '@/components/charts/use-chart';
import { useApp } from '@/components/data/use-viewer';
import { Card } from '@/components/ui/card';
import { Progress, Stat, Stats } from '@/components/ui/facts';
import { useCount, useShare } from '@/components/ui/numbers';
import { RelativeTime } from '@/components/ui/time';
import { DAY_MS } from '@/policy/time';

export function Figures({ overview: { now, totals, pending, oldestPendingAt } }: { overview: OverviewOut }): ReactNode {
  const t = useTranslations('overview.figures');
  const format = useFormatter();
  const count = useCount();
  const share = useShare();
  const { path } = useApp();
  // From the chart's own answer once that has come, so that the two agree while traffic flows.
  const rows = useChart('24h').data?.buckets.flatMap((bucket) => bucket.rows) ?? [totals];
  const [delivered, missed] = [sumOf(rows, 'delivered'), sumOf(rows, 'missed')];
  const finished = delivered + missed;
  return (
    <Stats>
      <Stat
        label={t('pending')}
        hint={
          oldestPendingAt ? t.rich('oldest', { time: () => <RelativeTime at={oldestPendingAt} /> }) : t('nothingWaits')
        }
      >
        <Link href={`${path}/deliveries?status=pending`} className="hover:underline">
          {count(pending)}
        </Link>
      </Stat>
      <Stat label={t('volume')} hint={t('volumeHint')}>
        {format.number(finished)}
      </Stat>
      <Stat label={t('firstTry')} hint={t('day')}>
        {share(sumOf(rows, 'firstTry'), finished)}
      </Stat>
      <Stat
        label={t('eventual')}
        hint={
          missed > 0 ? (
            <Link
              href={`${path}/deliveries?status=missed&after=${new Date(Date.parse(now) - DAY_MS).toISOString()}`}
              className="link"
            >
              {t('undelivered', { count: missed })}
            </Link>
          ) : (
            t('day')
          )
        }
      >
        {share(delivered, finished)}
      </Stat>
    </Stats>
  );
}

export function CapUse({ classes }: { classes: CapUseOut[] }): ReactNode {
  const t = useTranslations('overview.cap');
  return (
    <Card title={t('title')} description={t('description')}>
      <div className="grid grid-cols-1 gap-x-8 gap-y-4 sm:grid-cols-2">
        {classes.map(({ capClass, perMinute, used, delayed }) => (
          <div key={capClass} className="grid grid-cols-1 content-start gap-1.5">
            <p className="flex justify-between gap-3">
              <span className="truncate font-medium">{capClass}</span>
              <span className="shrink-0 text-muted tabular-nums">{t('used', { used, perMinute })}</span>
            </p>
            <Progress label={capClass} value={used} max={perMinute} />
            {delayed > 0 && <p className="text-xs text-warn">{t('delayed', { count: delayed })}</p>}
          </div>
        ))}
      </div>
    </Card>
  );
}
