'use client';

import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useList } from '@/components/data/read';
import { Card } from '@/components/ui/card';
import { Loaded, LoadMore } from '@/components/ui/states';
import { RowLink, Table } from '@/components/ui/table';

const UNTOLD_LIVE_MS = 10_000;
const UNTOLD_A_PAGE = 10;

/** Who is failing with nobody to tell. It takes no room while there is no one. */
export function Untold(): ReactNode {
  const t = useTranslations('alerts.untold');
  const format = useFormatter();
  const list = useList('/overview/untold', { query: { limit: UNTOLD_A_PAGE }, live: UNTOLD_LIVE_MS });
  if (list.isPending || list.data?.rows.length === 0) return null;
  return (
    <Card title={t('title')} description={t('description')} flush>
      <Loaded query={list}>
        {({ rows }) => (
          <Table
            label={t('title')}
            rows={rows}
            rowKey={({ appId }) => appId}
            columns={[
              {
                header: t('application'),
                grow: true,
                cell: ({ appId, appName, cause }) => (
                  <>
                    <RowLink href={`/app/${appId}/alerts`}>{appName}</RowLink>
                    <span className="block text-xs whitespace-normal text-muted">{t(`causes.${cause}`)}</span>
                  </>
                ),
              },
              { header: t('endpoints'), align: 'right', cell: ({ endpoints }) => format.number(endpoints) },
            ]}
          />
        )}
      </Loaded>
      <LoadMore query={list} />
    </Card>
  );
}
