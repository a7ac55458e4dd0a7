'use client';

import { Ban, Check } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { HookDecisionOut } from '@/api/schemas/hook';
import { useApiList } from '@/components/data/use-api';
import { useUrlState } from '@/components/data/use-url-state';
import { useApp } from '@/components/data/use-viewer';
import { Result } from '@/components/deliveries/status';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { Select } from '@/components/ui/fields';
import { Empty, Loaded, LoadMore, NoMatch } from '@/components/ui/states';
import { type Column, RowLink, Table } from '@/components/ui/table';
import { RelativeTime, useDuration } from '@/components/ui/time';

function Answer({ result, source, unreadable }: HookDecisionOut): ReactNode {
  const t = useTranslations('alerts.hooks.decisions');
  if (!result) return <span className="text-muted">{t('notCalled')}</span>;
  if (unreadable) return <Badge tone="bad">{t('unreadable', { status: result })}</Badge>;
  return <Result result={result} succeeded={source === 'receiver'} />;
}

export function Decisions({ names }: { names: string[] }): ReactNode {
  const t = useTranslations('alerts.hooks.decisions');
  const duration = useDuration();
  const { path } = useApp();
  const [{ hook }, change] = useUrlState({ hook: '' });
  const decisions = useApiList<HookDecisionOut>(`${path}/hook-decision`, {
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
    {
      header: t('source'),
      from: 'sm',
      cell: ({ source }) =>
        source === 'receiver' ? (
          t('receiver')
        ) : (
          <Badge tone="warn" mono>
            failMode
          </Badge>
        ),
    },
    {
      header: t('result'),
      cell: (row) => <Answer {...row} />,
    },
    {
      header: t('duration'),
      from: 'lg',
      align: 'right',
      cell: ({ durationMs }) => durationMs !== null && duration(durationMs),
    },
    {
      header: t('time'),
      from: 'md',
      align: 'right',
      cell: ({ at }) => (
        <span className="text-muted">
          <RelativeTime at={at} />
        </span>
      ),
    },
  ];

  const filter = names.length > 1 && (
    <Select
      aria-label={t('hook')}
      value={hook}
      onChange={(event) => change({ hook: event.target.value })}
      className="max-w-56"
    >
      <option value="">{t('everyHook')}</option>
      {names.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </Select>
  );

  return (
    <Card title={t('title')} actions={filter} flush>
      <Loaded query={decisions}>
        {(rows) => {
          if (rows.length > 0)
            return <Table label={t('title')} columns={columns} rows={rows} rowKey={(row) => row.deliveryId} />;
          return hook ? (
            <NoMatch onClear={() => change({ hook: '' })} />
          ) : (
            <Empty title={t('empty')}>{t('emptyHint')}</Empty>
          );
        }}
      </Loaded>
      <LoadMore query={decisions} />
    </Card>
  );
}
