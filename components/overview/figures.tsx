'use client';

import { useFormatter, useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { CapUseOut, OverviewOut, TotalsOut } from '@/api/schemas/insights';
import { useApp } from '@/components/data/use-viewer';
import { Card } from '@/components/ui/card';
import { Progress, Stat, Stats } from '@/components/ui/facts';
import { useCount, useShare } from '@/components/ui/numbers';
import { RelativeTime } from '@/components/ui/time';

export function finishedOf({ succeeded, dead, skipped, dropped }: TotalsOut): number {
  return succeeded + dead + skipped + dropped;
}

export function Figures({ overview: { totals, pending, oldestPendingAt } }: { overview: OverviewOut }): ReactNode {
  const t = useTranslations('overview.figures');
  const format = useFormatter();
  const count = useCount();
  const share = useShare();
  const { path } = useApp();
  const finished = finishedOf(totals);
  return (
    <Stats>
      <Stat
        label={t('pending')}
        hint={
          oldestPendingAt ? (
            <Link href={`${path}/deliveries?status=pending`} className="link">
              {t.rich('oldest', { time: () => <RelativeTime at={oldestPendingAt} /> })}
            </Link>
          ) : (
            t('nothingWaits')
          )
        }
      >
        {count(pending)}
      </Stat>
      <Stat label={t('volume')} hint={t('day')}>
        {format.number(finished)}
      </Stat>
      <Stat label={t('firstTry')} hint={t('day')}>
        {share(totals.firstTry, finished)}
      </Stat>
      <Stat
        label={t('eventual')}
        hint={
          finished > totals.succeeded ? (
            <Link href={`${path}/deliveries?status=dead,skipped,dropped`} className="link">
              {t('undelivered', { count: finished - totals.succeeded })}
            </Link>
          ) : (
            t('day')
          )
        }
      >
        {share(totals.succeeded, finished)}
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
