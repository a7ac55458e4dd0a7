'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { DeliveryOut } from '@/api/schemas/delivery';
import { mayWrite, useMe } from '@/components/data/use-viewer';
import { endpointName } from '@/components/endpoints/name';
import { useEndpoints } from '@/components/endpoints/use-endpoints';
import { Badge } from '@/components/ui/badge';
import { type Column, RowLink, Table } from '@/components/ui/table';
import { RelativeTime } from '@/components/ui/time';
import { Redeliver } from './redeliver';
import { DeliveryStatus, Result } from './status';
import type { ListedDelivery } from './use-deliveries';

interface DeliveryTableProps {
  rows: ListedDelivery[];
  /** Such a row has changed since it was last read, so it shows only what cannot change. */
  hasLeft: (row: DeliveryOut) => boolean;
  showEndpoint: boolean;
  onOpen: (appId: string) => void;
}

export function DeliveryTable({ rows, hasLeft, showEndpoint, onOpen }: DeliveryTableProps): ReactNode {
  const t = useTranslations('deliveries');
  const me = useMe();
  const canWrite = ({ appId }: DeliveryOut): boolean => mayWrite(me, appId);
  const endpoints = useEndpoints(showEndpoint);
  const nameOf = ({ endpointId, endpointUrl }: DeliveryOut): string =>
    endpointName({ url: endpointUrl, description: endpoints.find(({ id }) => id === endpointId)?.description ?? '' });
  const columns: (Column<ListedDelivery> | false)[] = [
    {
      header: t('columns.status'),
      from: 'sm',
      cell: (row) => (hasLeft(row) ? <Badge>{t('changed')}</Badge> : <DeliveryStatus delivery={row} />),
    },
    {
      header: t('columns.event'),
      grow: true,
      cell: (row) => (
        <Event delivery={row} endpoint={showEndpoint && endpoints.length > 1 && nameOf(row)} onOpen={onOpen} />
      ),
    },
    showEndpoint && {
      header: t('columns.endpoint'),
      from: 'xl',
      cell: (row) => <span className="block max-w-44 truncate text-muted">{nameOf(row)}</span>,
    },
    { header: t('columns.result'), from: 'sm', cell: (row) => !hasLeft(row) && <LastResult delivery={row} /> },
    {
      header: t('columns.attempts'),
      from: 'md',
      cell: (row) =>
        !hasLeft(row) && (
          <span className="text-muted">
            <span className="text-ink">{row.attemptCount}</span>/{row.maxAttempts}
          </span>
        ),
    },
    {
      header: t('columns.next'),
      from: 'md',
      cell: (row) => <div className="grid h-9 content-center">{!hasLeft(row) && <Next delivery={row} />}</div>,
    },
    {
      header: t('columns.created'),
      from: 'sm',
      align: 'right',
      cell: (row) => (
        <span className="text-muted">
          <RelativeTime at={row.createdAt} />
        </span>
      ),
    },
    rows.some(canWrite) && {
      header: t('columns.actions'),
      quiet: true,
      align: 'right',
      cell: (row) => canWrite(row) && <Redeliver delivery={row} inRow />,
    },
  ];
  return (
    <Table
      label={t('title')}
      columns={columns.filter((column) => column !== false)}
      rows={rows}
      rowKey={(row) => row.id}
    />
  );
}

/** What sets a delivery apart from an ordinary one of a published message. */
export function DeliveryMark({ delivery: { kind, origin } }: { delivery: DeliveryOut }): ReactNode {
  const t = useTranslations('deliveries.marks');
  if (kind !== 'message') return <Badge>{t(kind)}</Badge>;
  return origin !== 'publish' && <Badge>{t(origin)}</Badge>;
}

function Event({
  delivery,
  endpoint,
  onOpen,
}: {
  delivery: ListedDelivery;
  endpoint: string | false;
  onOpen: (appId: string) => void;
}): ReactNode {
  const highlights = delivery.highlights.map(({ label, value }) => `${label}: ${value}`).join(' · ');
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-2">
        <RowLink href={`/app/${delivery.appId}/deliveries/${delivery.id}`} onClick={() => onOpen(delivery.appId)}>
          {delivery.eventType}
        </RowLink>
        <DeliveryMark delivery={delivery} />
      </div>
      {delivery.appName && <p className="truncate text-xs">{delivery.appName}</p>}
      <p className="truncate text-xs text-muted">{highlights || delivery.eventId}</p>
      {endpoint && <p className="truncate text-xs text-muted xl:hidden">{endpoint}</p>}
      <div className="my-1 flex flex-wrap items-center gap-1.5 text-xs text-muted sm:hidden">
        <DeliveryStatus delivery={delivery} />
        <LastResult delivery={delivery} />
        <RelativeTime at={delivery.createdAt} />
      </div>
      <p className="truncate text-xs text-muted md:hidden">
        <Sequel delivery={delivery} />
      </p>
    </>
  );
}

function LastResult({ delivery }: { delivery: DeliveryOut }): ReactNode {
  const result = delivery.lastStatusCode ?? delivery.lastError;
  return result && <Result result={result} succeeded={delivery.status === 'succeeded'} />;
}

function sequelOf({
  status,
  arrived,
  sentAgainAs: copy,
}: DeliveryOut): 'arrived' | 'hadArrived' | 'underWay' | 'notSent' | 'failed' | null {
  if (copy?.status === 'succeeded') return 'arrived';
  if (arrived && status !== 'succeeded' && status !== 'pending') return 'hadArrived';
  if (!copy) return null;
  if (copy.status === 'pending') return 'underWay';
  return copy.attemptCount === 0 ? 'notSent' : 'failed';
}

/** What the message's other deliveries to this endpoint came to. */
function Sequel({ delivery }: { delivery: DeliveryOut }): ReactNode {
  const t = useTranslations('deliveries.sequels');
  const sequel = sequelOf(delivery);
  return sequel && t(sequel);
}

function Next({ delivery }: { delivery: DeliveryOut }): ReactNode {
  const t = useTranslations('deliveries');
  const { waitingFor, nextAttemptAt, inFlight } = delivery;
  if (!waitingFor)
    return (
      <span className="w-max max-w-32 text-xs whitespace-normal text-muted">
        <Sequel delivery={delivery} />
      </span>
    );
  return (
    <>
      {nextAttemptAt && !inFlight && waitingFor !== 'turn' && waitingFor !== 'rate' && (
        <RelativeTime at={nextAttemptAt} />
      )}
      <p className="text-xs text-muted">{t(`waitingBriefly.${inFlight ? 'inFlight' : waitingFor}`)}</p>
    </>
  );
}
