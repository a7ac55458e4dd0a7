'use client';

import { ClipboardList, Download } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { pathOf } from '@/client/client';
import { useAction } from '@/components/data/action';
import { fetchFile } from '@/components/data/client';
import { useList } from '@/components/data/read';
import { useApp, useMe } from '@/components/data/use-viewer';
import { IS_FRAMED } from '@/components/shell/embedded';
import { Button, ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Page } from '@/components/ui/page';
import { saveFile } from '@/components/ui/save-file';
import { Empty, Loaded, LoadMore, NoMatch } from '@/components/ui/states';
import { Entry } from './entry';
import { FilterBar, useFilter } from './filter';

const FORMATS = { csv: 'CSV', jsonl: 'JSON Lines' };

type Format = keyof typeof FORMATS;

/** A link lets the browser write a long file as it comes. In a frame it would carry no credentials, so the page fetches it. */
function Export({ format, path }: { format: Format; path: string }): ReactNode {
  const t = useTranslations('audit');
  const href = `/api/v1${path}`;
  const download = useAction(async () => saveFile(`audit.${format}`, await fetchFile(href)));
  const look = { icon: Download, 'aria-label': t('export', { format: FORMATS[format] }), children: FORMATS[format] };
  return IS_FRAMED ? (
    <Button {...look} busy={download.busy} onClick={() => download.run()} />
  ) : (
    <ButtonLink {...look} href={href} prefetch={false} download />
  );
}

/** With an application, its entries. Without, all of them. */
function AuditLog({ params }: { params?: { app_id: string } }): ReactNode {
  const t = useTranslations('audit');
  const { operator } = useMe();
  const filter = useFilter();
  const { query, set } = filter;
  const path = params ? '/app/{app_id}/audit' : '/audit';
  const list = useList(path, { params: params ?? { app_id: '' }, query, keep: true });
  const exports = Object.keys(FORMATS).map((format) => (
    <Export key={format} format={format as Format} path={pathOf(path, { params, query: { ...query, format } })} />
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
