'use client';

import { Ban, Check } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { parseAsString, useQueryState, type UseQueryStateReturn } from 'nuqs';
import type { ReactNode } from 'react';
import type { HookDecisionOut } from '@/api/schemas/hook';
import { useList } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { Result, useResultName } from '@/components/deliveries/status';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { Select } from '@/components/ui/fields';
import { Empty, Loaded, LoadMore, NoMatch } from '@/components/ui/states';
import { type Column, RowLink, Table } from '@/components/ui/table';
import { RelativeTime, useDuration } from '@/components/ui/time';

export function useHookFilter(): UseQueryStateReturn<string, string> {
  return useQueryState('hook', parseAsString.withDefault(''));
}

function Answer({ result, source, unreadable, notCalled, probe }: HookDecisionOut): ReactNode {
  const t = useTranslations('alerts.hooks.decisions');
  const resultName = useResultName();
  if (notCalled || !result) {
    return (
      <span className="text-muted">
        {t('notCalled', { reason: notCalled ?? 'unknown' })}
        {probe && result && t('probe', { result: resultName(result) })}
      </span>
    );
  }
  if (unreadable) return <Badge tone="bad">{t('unreadable', { status: result })}</Badge>;
  return <Result result={result} succeeded={source === 'receiver'} />;
}

function Source({ source }: HookDecisionOut): ReactNode {
  const t = useTranslations('alerts.hooks.decisions');
  if (source === 'receiver') return t('receiver');
  return (
    <Badge tone="warn" mono>
      failMode
    </Badge>
  );
}

export function Decisions({ names }: { names: string[] }): ReactNode {
  const t = useTranslations('alerts.hooks.decisions');
  const duration = useDuration();
  const { path, params } = useApp();
  const [hook, setHook] = useHookFilter();
  const decisions = useList('/app/{app_id}/hook-decision', {
    params,
    query: { hook, limit: 25 },
    live: true,
    keep: true,
  });

  const columns: Column<HookDecisionOut>[] = [
    {
      header: t('decision'),
      cell: ({ decision }) => (
        <Badge tone={decision === 'allow' ? 'good' : 'bad'} icon={decision === 'allow' ? Check : Ban}>
          {t(decision)}
        </Badge>
      ),
    },
    {
      header: t('hook'),
      grow: true,
      cell: (row) => (
        <RowLink href={`${path}/deliveries/${row.deliveryId}`} className="block truncate font-mono text-xs">
          {row.hook}
        </RowLink>
      ),
    },
    { header: t('source'), from: 'sm', folds: true, cell: (row) => <Source {...row} /> },
    { header: t('result'), from: 'lg', folds: true, cell: (row) => <Answer {...row} /> },
    {
      header: t('duration'),
      from: 'lg',
      align: 'right',
      cell: ({ durationMs }) => durationMs !== null && duration(durationMs),
    },
    {
      header: t('time'),
      from: 'md',
      folds: true,
      align: 'right',
      cell: ({ at }) => (
        <span className="text-muted">
          <RelativeTime at={at} />
        </span>
      ),
    },
  ];

  // A deleted hook's decisions stay, and so does a way to choose them and to clear that choice.
  const rows = decisions.data?.rows ?? [];
  const choices = [...new Set([...names, ...rows.map((row) => row.hook), hook])].filter(Boolean).sort();
  if (choices.length === 0 && !decisions.error) return null;

  const filter = (choices.length > 1 || hook !== '') && (
    <Select
      aria-label={t('hook')}
      value={hook}
      onChange={(event) => void setHook(event.target.value)}
      className="max-w-56"
    >
      <option value="">{t('everyHook')}</option>
      {choices.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </Select>
  );

  return (
    <Card title={t('title')} actions={filter} flush>
      <Loaded query={decisions}>
        {() => {
          if (rows.length > 0)
            return <Table label={t('title')} columns={columns} rows={rows} rowKey={(row) => row.deliveryId} />;
          return hook ? (
            <NoMatch onClear={() => void setHook(null)} />
          ) : (
            <Empty title={t('empty')}>{t('emptyHint')}</Empty>
          );
        }}
      </Loaded>
      <LoadMore query={decisions} />
    </Card>
  );
}
