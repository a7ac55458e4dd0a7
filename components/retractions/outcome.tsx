'use client';

import type { UseQueryResult } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import type { ReceiptOut, RetractionOut } from '@/api/schemas/retraction';
import type { Client } from '@/client/client';
import { useAction } from '@/components/data/action';
import { useList, useRead } from '@/components/data/read';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Progress, Stat, Stats } from '@/components/ui/facts';
import { saveFile } from '@/components/ui/save-file';
import { Loaded, LoadMore } from '@/components/ui/states';
import { RowLink, Table } from '@/components/ui/table';
import { RelativeTime } from '@/components/ui/time';

const RUNNING_LIVE_MS = 500;

/** Polls for as long as it runs. */
export function useRetraction(id: string): UseQueryResult<RetractionOut> {
  const [endedId, setEndedId] = useState<string>();
  const live = endedId !== id && RUNNING_LIVE_MS;
  const query = useRead('/retraction/{retraction_id}', { params: { retraction_id: id }, live });
  if (live && query.data && query.data.status !== 'running') setEndedId(id);
  return query;
}

/** What a retraction or a dry run has come to so far. */
export function Outcome({ retraction }: { retraction: RetractionOut }): ReactNode {
  const t = useTranslations('retractions');
  const format = useFormatter();
  const { status, stage, progress, dryRun, matched, stopped, alreadyDelivered, maybeDelivered } = retraction;
  const doing = stage && t(dryRun ? 'stages.counting' : `stages.${stage}`);
  return (
    <>
      {doing && (
        <Banner
          role="status"
          tone="accent"
          title={doing}
          below={<Progress label={doing} value={Math.round(progress * 100)} max={100} />}
        />
      )}
      {status === 'failed' && <Banner role="alert" tone="bad" title={t(dryRun ? 'countFailed' : 'failed')} />}
      <Stats>
        <Stat label={t('counts.matched')} hint={t('counts.matchedHint')}>
          {format.number(matched)}
        </Stat>
        <Stat label={t(dryRun ? 'counts.stoppable' : 'counts.stopped')} hint={t('counts.stoppedHint')}>
          {format.number(stopped)}
        </Stat>
        <Stat
          label={t('counts.delivered')}
          hint={t('counts.deliveredHint')}
          tone={alreadyDelivered > 0 ? 'bad' : undefined}
        >
          {format.number(alreadyDelivered)}
        </Stat>
        <Stat label={t('counts.maybe')} hint={t('counts.maybeHint')} tone={maybeDelivered > 0 ? 'warn' : undefined}>
          {format.number(maybeDelivered)}
        </Stat>
      </Stats>
    </>
  );
}

async function downloadReceipts(api: Client, id: string): Promise<void> {
  const rows: ReceiptOut[] = [];
  for (let [iterator, done] = [undefined as string | undefined, false]; !done;) {
    const query = { limit: 250, iterator };
    const page = await api('GET /retraction/{retraction_id}/delivered', { params: { retraction_id: id }, query });
    rows.push(...page.data);
    [iterator, done] = [page.iterator ?? undefined, page.done];
  }
  const { stringify } = await import('csv-stringify/browser/esm/sync');
  const csv = stringify(rows, { header: true, bom: true, escape_formulas: true });
  saveFile(`${id}.csv`, new Blob([csv], { type: 'text/csv' }));
}

/** Who already has the messages. Show it once the retraction has ended, when the list is whole. */
export function Reached({ retraction }: { retraction: RetractionOut }): ReactNode {
  const t = useTranslations('retractions');
  const format = useFormatter();
  const { id, alreadyDelivered, maybeDelivered } = retraction;
  const any = alreadyDelivered + maybeDelivered > 0;
  const list = useList('/retraction/{retraction_id}/endpoint', { params: { retraction_id: id }, enabled: any });
  const download = useAction((api) => downloadReceipts(api, id));
  if (!any)
    return (
      retraction.status === 'finished' && retraction.matched > 0 && <Banner tone="good" title={t('reached.nobody')} />
    );
  const actions = (
    <Button size="sm" icon={Download} busy={download.busy} onClick={() => download.run()}>
      {t('reached.download')}
    </Button>
  );
  return (
    <Card title={t('reached.title')} description={t('reached.description')} actions={actions} flush>
      <Loaded query={list}>
        {({ rows }) => (
          <Table
            label={t('reached.title')}
            rows={rows}
            rowKey={({ endpointId }) => endpointId}
            columns={[
              {
                header: t('filter.app'),
                grow: true,
                cell: ({ appId, appName, endpointId, endpointUrl }) => (
                  <>
                    <RowLink href={`/app/${appId}/endpoints/${endpointId}`}>{appName}</RowLink>
                    <span className="block truncate text-xs text-muted">{endpointUrl}</span>
                  </>
                ),
              },
              {
                header: t('reached.contacts'),
                from: 'xl',
                cell: ({ contactEmails }) => contactEmails.map((email) => <div key={email}>{email}</div>),
              },
              { header: t('reached.accepted'), align: 'right', cell: (row) => format.number(row.alreadyDelivered) },
              { header: t('reached.maybe'), align: 'right', cell: (row) => format.number(row.maybeDelivered) },
              {
                header: t('reached.last'),
                from: 'md',
                align: 'right',
                cell: ({ lastAt }) => <RelativeTime at={lastAt} />,
              },
            ]}
          />
        )}
      </Loaded>
      <LoadMore query={list} />
    </Card>
  );
}
