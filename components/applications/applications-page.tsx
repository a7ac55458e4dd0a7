'use client';

import { Boxes } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import { parseAsString, useQueryState } from 'nuqs';
import { type ReactNode, useEffect } from 'react';
import type { ApplicationHealthOut } from '@/api/schemas/insights';
import { useList } from '@/components/data/read';
import { useMayOperate, useMe } from '@/components/data/use-viewer';
import { HealthBadge } from '@/components/endpoints/health-badge';
import { Shell } from '@/components/shell/shell';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { useCount, useShare } from '@/components/ui/numbers';
import { Page } from '@/components/ui/page';
import { SearchBox } from '@/components/ui/search-box';
import { Empty, Loaded, Loading, LoadMore, NoMatch } from '@/components/ui/states';
import { RowLink, Table } from '@/components/ui/table';
import { NewApplication } from './new-application';

const APPLICATIONS_LIVE_MS = 10_000;

export function ApplicationsPage(): ReactNode {
  return (
    <Shell>
      <Landing />
    </Shell>
  );
}

/** A list of one is no choice, so whoever has one application goes straight to it. */
function Landing(): ReactNode {
  const router = useRouter();
  const { operator, roles } = useMe();
  const [first, second] = Object.keys(roles);
  const only = operator || second ? undefined : first;
  useEffect(() => {
    if (only) router.replace(`/app/${only}`);
  }, [only, router]);
  return only ? <Loading /> : <Applications />;
}

function Applications(): ReactNode {
  const t = useTranslations('applications');
  const operator = useMayOperate();
  const [q, setQ] = useQueryState('q', parseAsString.withDefault(''));
  const list = useList('/overview/application', {
    query: { q },
    live: APPLICATIONS_LIVE_MS,
    keep: true,
  });
  return (
    <Page title={t('title')} description={t('description')} actions={operator && <NewApplication />}>
      <Card flush>
        <div role="search" className="border-b p-3">
          <SearchBox label={t('search')} value={q} onSearch={(text) => void setQ(text)} className="sm:max-w-sm" />
        </div>
        <Loaded query={list}>
          {({ rows }) => {
            if (rows.length > 0) return <ApplicationTable rows={rows} />;
            if (q) return <NoMatch onClear={() => void setQ('')} />;
            return (
              <Empty icon={Boxes} title={t('none')}>
                {t(operator ? 'noneForOperator' : 'noneForDeveloper')}
              </Empty>
            );
          }}
        </Loaded>
        <LoadMore query={list} />
      </Card>
    </Page>
  );
}

function ApplicationTable({ rows }: { rows: ApplicationHealthOut[] }): ReactNode {
  const t = useTranslations('applications');
  const environments = useTranslations('shell.environments');
  const format = useFormatter();
  const count = useCount();
  const share = useShare();
  return (
    <Table
      label={t('title')}
      rows={rows}
      rowKey={(row) => row.id}
      columns={[
        {
          header: t('columns.name'),
          grow: true,
          cell: (row) => (
            <>
              <RowLink href={`/app/${row.id}`}>{row.name}</RowLink>
              <p className="truncate text-xs text-muted">
                {row.policy} · {environments(row.environment)}
              </p>
            </>
          ),
        },
        {
          header: t('columns.health'),
          cell: ({ state, unconfirmed }) =>
            state ? <HealthBadge state={state} confirmed={unconfirmed === 0} /> : <Badge>{t('noEndpoints')}</Badge>,
        },
        {
          header: t('columns.endpoints'),
          from: 'md',
          align: 'right',
          cell: ({ endpoints, unwell, unconfirmed }) =>
            `${format.number(endpoints - unwell - unconfirmed)}/${format.number(endpoints)}`,
        },
        { header: t('columns.pending'), from: 'sm', align: 'right', cell: ({ pending }) => count(pending) },
        {
          header: t('columns.volume'),
          from: 'md',
          align: 'right',
          cell: ({ totals }) => format.number(totals.delivered + totals.missed),
        },
        {
          header: t('columns.delivered'),
          from: 'sm',
          align: 'right',
          cell: ({ totals }) => share(totals.delivered, totals.delivered + totals.missed),
        },
      ]}
    />
  );
}
