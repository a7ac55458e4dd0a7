'use client';

import clsx from 'clsx';
import { useFormatter, useLocale, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { Loaded } from '@/components/ui/states';
import { type Column, Table } from '@/components/ui/table';
import { wordingOf } from '@/policy/contract/wording';
import type { DeliveryStatus } from '@/policy/delivery';
import type { Standing, Trial } from '@/policy/simulator/compare';
import { countsOfTrace } from '@/policy/simulator/replay';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '@/policy/time';
import { Timeline } from './timeline';
import { useComparison } from './use-comparison';

type Counts = ReturnType<typeof countsOfTrace>;

/** A line of the table. One with `counted` can be read from real history too. */
type Measure = {
  label: string;
  counted?: (counts: Counts) => ReactNode;
  simulated?: (standing: Standing) => ReactNode;
};

function useMeasures(replay: boolean): Measure[] {
  const t = useTranslations('lab.results');
  const statuses = useTranslations('deliveries.statuses');
  const format = useFormatter();
  const wording = wordingOf(useLocale());
  // To the minute even across days, since policies are told apart by these.
  function time(ms: number): string {
    const stepMs = ms >= HOUR_MS ? MINUTE_MS : ms >= SECOND_MS ? SECOND_MS : 1;
    return ms === 0 ? t('noWait') : wording.time(Math.round(ms / stepMs) * stepMs);
  }

  const status = (name: DeliveryStatus, tone: string): Measure => ({
    label: statuses(name),
    counted: ({ deliveries }) => (
      <span className={deliveries[name] > 0 ? clsx('font-semibold', tone) : 'text-muted'}>
        {format.number(deliveries[name])}
      </span>
    ),
  });
  const catchUp: Measure = {
    label: t('catchUp'),
    simulated: ({ catchUpMs }) => (catchUpMs === null ? t('never') : time(catchUpMs)),
  };

  return [
    status('succeeded', 'text-good'),
    status('dead', 'text-bad'),
    status('skipped', 'text-warn'),
    status('dropped', 'text-warn'),
    ...(replay ? [status('pending', 'text-accent')] : []),
    { label: t('requests'), counted: ({ attempts }) => format.number(attempts) },
    { label: t('probes'), simulated: ({ result }) => format.number(result.probes) },
    {
      label: t('longestWait'),
      simulated: ({ result }) => (result.deliveries.succeeded > 0 ? time(result.longestWait * SECOND_MS) : '–'),
    },
    ...(replay ? [] : [catchUp]),
    { label: t('disabled'), simulated: ({ result }) => t(result.transitions.at(-1)?.to === 'disabled' ? 'yes' : 'no') },
  ];
}

/** Runs a trial, and shows its policies side by side. `subject` must change whenever its scenario or trace does. */
export function Results({ trial, subject }: { trial: Trial; subject: unknown }): ReactNode {
  const t = useTranslations('lab.results');
  const comparison = useComparison(trial, subject);
  const real = 'trace' in trial ? countsOfTrace(trial.trace) : null;
  const measures = useMeasures(real !== null);

  const columnsOf = (standings: Standing[]): Column<Measure>[] => [
    {
      header: t('measure'),
      quiet: true,
      cell: ({ label }) => <span className="whitespace-normal text-muted">{label}</span>,
    },
    ...(real
      ? [{ header: t('real'), align: 'right' as const, cell: ({ counted }: Measure) => counted?.(real) ?? '–' }]
      : []),
    ...standings.map((standing) => ({
      header: standing.name,
      align: 'right' as const,
      cell: ({ counted, simulated }: Measure) => counted?.(standing.result) ?? simulated?.(standing),
    })),
  ];

  return (
    <div aria-busy={comparison.isFetching} className="grid grid-cols-1 gap-5 aria-busy:cursor-progress">
      <Card
        title={t('title')}
        description={t(comparison.isFetching ? 'running' : 'simulated')}
        flush
        className="[&_td]:h-9"
      >
        <Loaded query={comparison}>
          {({ standings }) => (
            <Table label={t('title')} columns={columnsOf(standings)} rows={measures} rowKey={({ label }) => label} />
          )}
        </Loaded>
      </Card>
      {comparison.data && !comparison.error && (
        <Loaded query={comparison}>{(compared) => <Timeline comparison={compared} dated={real !== null} />}</Loaded>
      )}
    </div>
  );
}
