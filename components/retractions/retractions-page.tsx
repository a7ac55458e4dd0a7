'use client';

import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useList } from '@/components/data/read';
import { useMayOperate } from '@/components/data/use-viewer';
import { Card } from '@/components/ui/card';
import { Page } from '@/components/ui/page';
import { Loaded, LoadMore } from '@/components/ui/states';
import { RowLink, Table } from '@/components/ui/table';
import { RelativeTime } from '@/components/ui/time';
import { RETRACTIONS_PATH } from './hold-banner';
import { HoldsCard } from './holds-card';
import { RetractForm } from './retract-form';
import { StatusBadge, useFilterName } from './retraction-page';

function Earlier(): ReactNode {
  const t = useTranslations('retractions');
  const [format, filterName] = [useFormatter(), useFilterName()];
  const list = useList('/retraction', { live: true });
  return (
    <Card title={t('list.title')} flush>
      <Loaded query={list}>
        {({ rows }) =>
          rows.length === 0 ? (
            <p className="px-4 py-3 text-muted">{t('list.none')}</p>
          ) : (
            <Table
              label={t('list.title')}
              rows={rows}
              rowKey={({ id }) => id}
              columns={[
                {
                  header: t('list.filter'),
                  grow: true,
                  cell: (row) => (
                    <>
                      <RowLink href={`${RETRACTIONS_PATH}/${row.id}`}>{filterName(row)}</RowLink>
                      <span className="block truncate text-xs text-muted">{row.appName ?? t('allApplications')}</span>
                    </>
                  ),
                },
                { header: t('list.status'), cell: (row) => <StatusBadge retraction={row} /> },
                {
                  header: t('counts.matched'),
                  from: 'sm',
                  folds: true,
                  align: 'right',
                  cell: (row) => format.number(row.matched),
                },
                {
                  header: t('counts.delivered'),
                  from: 'md',
                  align: 'right',
                  cell: (row) => format.number(row.alreadyDelivered),
                },
                {
                  header: t('list.started'),
                  from: 'sm',
                  folds: true,
                  align: 'right',
                  cell: (row) => <RelativeTime at={row.createdAt} />,
                },
              ]}
            />
          )
        }
      </Loaded>
      <LoadMore query={list} />
    </Card>
  );
}

export function RetractionsPage(): ReactNode {
  const t = useTranslations('retractions');
  return (
    <Page title={t('title')} description={t('description')}>
      <HoldsCard />
      {useMayOperate() && <RetractForm />}
      <Earlier />
    </Page>
  );
}
