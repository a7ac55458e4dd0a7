'use client';

import { useTranslations } from 'next-intl';
import Link from 'next/link';
import { useParams } from 'next/navigation';
import { parseAsInteger, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import type { DeliveryDetailOut } from '@/api/schemas/delivery';
import { useRead } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { shortUrl } from '@/components/endpoints/name';
import { Banner } from '@/components/ui/banner';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Copyable } from '@/components/ui/copy';
import { Fact, Facts } from '@/components/ui/facts';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { RowLink, Table } from '@/components/ui/table';
import { RelativeTime, useNow } from '@/components/ui/time';
import { DeliveryActions } from './actions';
import { DeliveryMark } from './delivery-table';
import { Diagnosis, DoubtHint, failureOf } from './diagnosis';
import { ResponseCard } from './exchange';
import { Explanation } from './explanation';
import { RequestCard, UnsentCard } from './request-card';
import { DeliveryStatus, useStatusLook } from './status';
import { Timeline } from './timeline';
import { listHref } from './way-back';

export function DeliveryPage(): ReactNode {
  const params = { ...useApp().params, delivery_id: useParams<{ delivery: string }>().delivery };
  const delivery = useRead('/app/{app_id}/delivery/{delivery_id}', { params, live: true });
  return <Loaded query={delivery}>{(data) => <Delivery delivery={data} />}</Loaded>;
}

function Delivery({ delivery }: { delivery: DeliveryDetailOut }): ReactNode {
  const t = useTranslations('deliveries');
  const { path, canWrite } = useApp();
  const [chosen, choose] = useQueryState('attempt', parseAsInteger);
  const attempt = delivery.attempts.findLast(({ number }) => number === chosen) ?? delivery.attempts.at(-1);

  return (
    <Page
      title={delivery.eventType}
      back={{ href: listHref(path), label: t('title') }}
      badge={
        <span className="flex gap-1.5">
          <DeliveryStatus delivery={delivery} />
          <DeliveryMark delivery={delivery} />
        </span>
      }
      description={
        <Link href={`${path}/endpoints/${delivery.endpointId}`} className="link">
          {shortUrl(delivery.endpointUrl)}
        </Link>
      }
      actions={canWrite && <DeliveryActions delivery={delivery} />}
    >
      <Summary delivery={delivery} />
      <div className="grid grid-cols-1 items-start gap-5 md:grid-cols-[minmax(0,2fr)_minmax(0,3fr)] xl:grid-cols-[24rem_minmax(0,1fr)]">
        <div className="grid grid-cols-1 gap-5">
          <Card title={t('timeline.title')} flush>
            <Timeline delivery={delivery} selectedId={attempt?.id} onSelect={(number) => void choose(number)} />
          </Card>
          <Details delivery={delivery} />
          {delivery.related.length > 1 && <Related delivery={delivery} />}
        </div>
        <div className="grid grid-cols-1 gap-5">
          {attempt && attempt.error !== 'script-cancelled' && (
            <ResponseCard attempt={attempt} erased={delivery.erased} />
          )}
          {attempt ? (
            <RequestCard key={attempt.id} delivery={delivery} attempt={attempt} />
          ) : (
            <UnsentCard delivery={delivery} />
          )}
        </div>
      </div>
    </Page>
  );
}

function Summary({ delivery }: { delivery: DeliveryDetailOut }): ReactNode {
  const t = useTranslations('deliveries');
  const { path } = useApp();
  const { sentAgainAs, status, waitingFor, nextProbeAt } = delivery;
  const now = useNow();
  const { tone } = useStatusLook()(delivery);
  const last = delivery.attempts.at(-1);
  const neverSent = sentAgainAs?.status !== 'pending' && sentAgainAs?.attemptCount === 0;
  const needsActivating =
    delivery.endpointDisabled &&
    delivery.kind === 'message' &&
    !delivery.arrived &&
    !delivery.erased &&
    !delivery.retractedAt;
  const heldByEndpoint = needsActivating || status === 'skipped' || waitingFor === 'breaker' || waitingFor === 'pause';
  const nextStep = sentAgainAs
    ? { href: `${path}/deliveries/${sentAgainAs.id}`, label: t('seeLatest') }
    : heldByEndpoint && { href: `${path}/endpoints/${delivery.endpointId}`, label: t('seeEndpoint') };
  return (
    <Banner
      tone={last?.doubt ? 'warn' : tone}
      role="status"
      title={
        <>
          <Explanation delivery={delivery} />{' '}
          {nextProbeAt &&
            Date.parse(nextProbeAt) > now &&
            t.rich('nextProbe', { time: () => <RelativeTime at={nextProbeAt} /> })}
          {sentAgainAs && t('sentAgainSince', { status: neverSent ? 'unsent' : sentAgainAs.status })}{' '}
          {needsActivating && t('activateFirst')}
        </>
      }
      actions={nextStep && <ButtonLink href={nextStep.href}>{nextStep.label}</ButtonLink>}
      below={
        last?.succeeded
          ? last.doubt && <DoubtHint doubt={last.doubt} />
          : last && <Diagnosis failure={failureOf(last, delivery.hookCall)} policy={delivery.policy} />
      }
    />
  );
}

function Details({ delivery }: { delivery: DeliveryDetailOut }): ReactNode {
  const t = useTranslations('deliveries.details');
  const { path } = useApp();
  return (
    <Card
      title={t('title')}
      actions={
        delivery.kind === 'message' && (
          <ButtonLink size="sm" href={`${path}/messages/${delivery.msgId}`}>
            {t('openMessage')}
          </ButtonLink>
        )
      }
    >
      <Facts>
        {delivery.highlights.map(({ label, value }, index) => (
          <Fact key={index} label={label}>
            {value}
          </Fact>
        ))}
        <Fact label={t('delivery')}>
          <Copyable text={delivery.id} />
        </Fact>
        <Fact label={t('message')}>
          <Copyable text={delivery.msgId} />
        </Fact>
        {delivery.eventId && (
          <Fact label={t('eventId')}>
            <Copyable text={delivery.eventId} />
          </Fact>
        )}
        <Fact label={t(delivery.finishedAt ? 'policyToday' : 'policy')}>{delivery.policy}</Fact>
      </Facts>
    </Card>
  );
}

function Related({ delivery }: { delivery: DeliveryDetailOut }): ReactNode {
  const t = useTranslations('deliveries');
  const { path } = useApp();
  return (
    <Card title={t('related.title')} flush>
      <Table
        label={t('related.title')}
        rows={delivery.related}
        rowKey={(row) => row.id}
        columns={[
          {
            header: t('related.origin'),
            grow: true,
            cell: ({ id, origin, createdAt }) => (
              <>
                {id === delivery.id ? (
                  t('related.this')
                ) : (
                  <RowLink href={`${path}/deliveries/${id}`} className="text-accent">
                    {t(`marks.${origin}`)}
                  </RowLink>
                )}
                <p className="text-xs text-muted">
                  <RelativeTime at={createdAt} />
                </p>
              </>
            ),
          },
          { header: t('columns.status'), align: 'right', cell: (row) => <DeliveryStatus delivery={row} /> },
        ]}
      />
    </Card>
  );
}
