'use client';

import { RotateCw } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useQueryState } from 'nuqs';
import { type ReactNode, useState } from 'react';
import type { DeliveryDetailOut } from '@/api/schemas/delivery';
import type { OperationalEndpointOut } from '@/api/schemas/operational';
import { useAction } from '@/components/data/action';
import { useList, useRead } from '@/components/data/read';
import { DeliveryMark } from '@/components/deliveries/delivery-table';
import { Body } from '@/components/deliveries/exchange';
import { useSentText } from '@/components/deliveries/redeliver';
import { DeliveryStatus, Result } from '@/components/deliveries/status';
import { Timeline } from '@/components/deliveries/timeline';
import { endpointName } from '@/components/endpoints/name';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/code-block';
import { Dialog } from '@/components/ui/dialog';
import { SearchBox } from '@/components/ui/search-box';
import { Empty, Loaded, LoadMore, NoMatch } from '@/components/ui/states';
import { RowLink, Table } from '@/components/ui/table';
import { RelativeTime } from '@/components/ui/time';

type Props = { endpoints: OperationalEndpointOut[]; canWrite: boolean };

export function Deliveries({ endpoints, canWrite }: Props): ReactNode {
  const t = useTranslations('deliveries');
  const own = useTranslations('operational');
  const [q, setQ] = useQueryState('q', { defaultValue: '' });
  const [openId, setOpenId] = useQueryState('delivery');
  const list = useList('/operational-webhook/delivery', { query: { q: q || undefined }, live: !q, keep: true });
  const nameOf = (id: string): string | undefined => endpoints.filter((each) => each.id === id).map(endpointName)[0];
  return (
    <Card
      flush
      title={t('title')}
      actions={<SearchBox label={own('search')} value={q} onSearch={(text) => void setQ(text)} />}
    >
      <Loaded query={list}>
        {({ rows }) =>
          rows.length > 0 ? (
            <Table
              label={t('title')}
              rows={rows}
              rowKey={(row) => row.id}
              columns={[
                { header: t('columns.status'), cell: (row) => <DeliveryStatus delivery={row} /> },
                {
                  header: t('columns.event'),
                  grow: true,
                  cell: (row) => (
                    <>
                      <div className="flex flex-wrap items-center gap-x-2">
                        <RowLink href={{ query: { ...(q && { q }), delivery: row.id } }} scroll={false}>
                          {row.eventType}
                        </RowLink>
                        <DeliveryMark delivery={row} />
                      </div>
                      {endpoints.length > 1 && <p className="truncate text-xs text-muted">{nameOf(row.endpointId)}</p>}
                    </>
                  ),
                },
                {
                  header: t('columns.result'),
                  from: 'sm',
                  cell({ lastStatusCode, lastError, status }) {
                    const result = lastStatusCode ?? lastError;
                    return result && <Result result={result} succeeded={status === 'succeeded'} />;
                  },
                },
                { header: t('columns.attempts'), from: 'md', cell: (row) => row.attemptCount },
                {
                  header: t('columns.created'),
                  from: 'sm',
                  align: 'right',
                  cell: (row) => <RelativeTime at={row.createdAt} />,
                },
              ]}
            />
          ) : q ? (
            <NoMatch onClear={() => void setQ(null)} />
          ) : (
            <Empty title={own('noDeliveries')}>{own('noDeliveriesHint')}</Empty>
          )
        }
      </Loaded>
      <LoadMore query={list} />
      <Dialog wide title={own('delivery')} open={openId !== null} onOpenChange={() => void setOpenId(null)}>
        {openId && <OpenDelivery id={openId} canWrite={canWrite} onSent={(id) => void setOpenId(id)} />}
      </Dialog>
    </Card>
  );
}

type Opened = { canWrite: boolean; onSent: (id: string) => void };

function OpenDelivery({ id, ...rest }: Opened & { id: string }): ReactNode {
  const query = useRead('/operational-webhook/delivery/{delivery_id}', { params: { delivery_id: id }, live: true });
  return <Loaded query={query}>{(delivery) => <Detail key={id} delivery={delivery} {...rest} />}</Loaded>;
}

function Detail({ delivery, canWrite, onSent }: Opened & { delivery: DeliveryDetailOut }): ReactNode {
  const t = useTranslations('deliveries');
  const sentText = useSentText();
  const [number, setNumber] = useState<number>();
  const { id, kind, status, attempts, endpointDisabled } = delivery;
  const attempt = attempts.find((each) => each.number === number) ?? attempts.at(-1);
  const answer = attempt?.responseBody || attempt?.errorDetail;
  const redeliver = useAction(
    (api) => api('POST /operational-webhook/delivery/{delivery_id}/redeliver', { params: { delivery_id: id } }),
    { done: (sent) => sentText(sent), onDone: (sent) => onSent(sent.id) },
  );
  return (
    <div className="grid grid-cols-1 gap-4">
      <div className="flex flex-wrap items-center gap-2">
        <code className="wrap-anywhere">{delivery.eventType}</code>
        <DeliveryStatus delivery={delivery} />
        {canWrite && kind === 'message' && status !== 'pending' && !endpointDisabled && (
          <Button size="sm" icon={RotateCw} className="ml-auto" busy={redeliver.busy} onClick={() => redeliver.run()}>
            {t('redeliver')}
          </Button>
        )}
      </div>
      <Body label={delivery.eventType} text={delivery.requestBody} />
      {attempt && answer && (
        <div className="grid grid-cols-1 gap-2">
          <p className="text-xs text-muted">{t('response.title', { number: attempt.number })}</p>
          <CodeBlock label={t('response.body')} code={answer} wrap />
        </div>
      )}
      <Timeline delivery={delivery} selectedId={attempt?.id} onSelect={setNumber} />
    </div>
  );
}
