'use client';

import { ClipboardList, Download } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { pathOf } from '@/client/client';
import { useList } from '@/components/data/read';
import { useApp, useMe } from '@/components/data/use-viewer';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Page } from '@/components/ui/page';
import { Empty, Loaded, LoadMore, NoMatch } from '@/components/ui/states';
import { Entry } from './entry';
import { FilterBar, useFilter } from './filter';

const FORMATS = { csv: 'CSV', jsonl: 'JSON Lines' };

/** With an application, its entries. Without, all of them. */
function AuditLog({ params }: { params?: { app_id: string } }): ReactNode {
  const t = useTranslations('audit');
  const { operator } = useMe();
  const filter = useFilter();
  const { query, set } = filter;
  const path = params ? '/app/{app_id}/audit' : '/audit';
  const list = useList(path, { params: params ?? { app_id: '' }, query, keep: true });
  const exports = Object.entries(FORMATS).map(([format, name]) => (
    <ButtonLink
      key={format}
      icon={Download}
      href={`/api/v1${pathOf(path, { params, query: { ...query, format } })}`}
      prefetch={false}
      download
      aria-label={t('export', { format: name })}
    >
      {name}
    </ButtonLink>
  ));
  const empty =
    Object.keys(query).length > 0 ? (
      <NoMatch onClear={() => set(null)} />
    ) : (
      <Empty icon={ClipboardList} title={t('empty')}>
        {t('emptyHint')}
      </Empty>
    );
  return (
    <Page title={t('title')} description={t(params ? 'ofApplication' : 'ofAll')} actions={!list.isError && exports}>
      <FilterBar {...filter} operator={operator} />
      <Card flush>
        <Loaded query={list}>
          {({ rows }) =>
            rows.length === 0 ? (
              empty
            ) : (
              <ol aria-label={t('title')} className="divide-y">
                {rows.map((entry) => (
                  <Entry key={entry.id} entry={entry} set={set} withApp={!params} />
                ))}
              </ol>
            )
          }
        </Loaded>
        <LoadMore query={list} />
      </Card>
    </Page>
  );
}

export function OperatorAuditPage(): ReactNode {
  return <AuditLog />;
}

export function AppAuditPage(): ReactNode {
  return <AuditLog params={useApp().params} />;
}
