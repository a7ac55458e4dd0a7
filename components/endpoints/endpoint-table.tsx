'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { EndpointActivityOut } from '@/api/schemas/insights';
import { Sparkline } from '@/components/charts/sparkline';
import { useApp } from '@/components/data/use-viewer';
import { useCount } from '@/components/ui/numbers';
import { RowLink, Table } from '@/components/ui/table';
import { RelativeTime } from '@/components/ui/time';
import { HealthBadge } from './health-badge';
import { endpointName, shortUrl } from './name';

export function EndpointTable({ endpoints }: { endpoints: EndpointActivityOut[] }): ReactNode {
  const t = useTranslations('endpoints');
  const count = useCount();
  const { path } = useApp();
  return (
    <Table
      label={t('title')}
      rows={endpoints}
      rowKey={(row) => row.endpointId}
      columns={[
        {
          header: t('columns.endpoint'),
          grow: true,
          cell: (row) => (
            <>
              <RowLink href={`${path}/endpoints/${row.endpointId}`}>{endpointName(row)}</RowLink>
              {row.description && <p className="truncate text-xs text-muted">{shortUrl(row.url)}</p>}
            </>
          ),
        },
        { header: t('columns.health'), cell: (row) => <HealthBadge {...row} /> },
        { header: t('columns.activity'), from: 'sm', cell: (row) => <Sparkline hours={row.sparkline} /> },
        {
          header: t('columns.pending'),
          from: 'md',
          align: 'right',
          cell: ({ pending }) => (pending.count > 0 ? count(pending) : <span className="text-muted">–</span>),
        },
        {
          header: t('columns.lastSuccess'),
          from: 'md',
          align: 'right',
          cell: ({ lastSuccessAt }) => (
            <span className="text-muted">{lastSuccessAt ? <RelativeTime at={lastSuccessAt} /> : t('never')}</span>
          ),
        },
      ]}
    />
  );
}
