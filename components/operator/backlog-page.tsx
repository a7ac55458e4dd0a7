'use client';

import clsx from 'clsx';
import { CircleCheck } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import Link from 'next/link';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import type { BacklogOut } from '@/api/schemas/insights';
import { WarningsBanner } from '@/components/catalog/warnings-banner';
import { useList, useRead } from '@/components/data/read';
import { shortUrl } from '@/components/endpoints/name';
import { HealthBadge } from '@/components/endpoints/health-badge';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Stat, Stats } from '@/components/ui/facts';
import { useCount } from '@/components/ui/numbers';
import { Page } from '@/components/ui/page';
import { Empty, Loaded, LoadMore, NoMatch } from '@/components/ui/states';
import { RowLink, Table } from '@/components/ui/table';
import { RelativeTime, useDuration } from '@/components/ui/time';
import { HEALTH_STATES, type HealthState } from '@/policy/health';
import { ProxyBanner } from './proxy-banner';
import { UnstoredMessages } from './unstored-messages';
import { Untold } from './untold';

type Props = { backlog: BacklogOut };

const QUEUES_LIVE_MS = 10_000;
const QUEUES_A_PAGE = 20;

const SHOWN_STATES = [...HEALTH_STATES, 'unconfirmed'] as const;
type ShownState = (typeof SHOWN_STATES)[number];

/** The API counts an endpoint that is not yet confirmed among the healthy. */
function healthOf(state: ShownState): { state: HealthState; confirmed?: boolean } {
  return state === 'healthy' || state === 'unconfirmed'
    ? { state: 'healthy', confirmed: state === 'healthy' }
    : { state };
}

/** The health whose endpoints are listed. With none, those that have something pending are. */
function useListedState(): [ShownState | null, () => void] {
  const [state, setState] = useQueryState('state', parseAsStringLiteral(SHOWN_STATES));
  return [state, () => void setState(null)];
}

function useWait({ now }: BacklogOut): (since: string | null) => string {
  const duration = useDuration();
  return (since) => (since ? duration(Math.max(0, Date.parse(now) - Date.parse(since))) : '–');
}

function Figures({ backlog }: Props): ReactNode {
  const t = useTranslations('catalog.backlog');
  const [format, count, wait] = [useFormatter(), useCount(), useWait(backlog)];
  return (
    <Stats>
      <Stat label={t('pending')}>
        <Link href="/operator#queues" className="hover:underline">
          {count(backlog.pending)}
        </Link>
      </Stat>
      <Stat label={t('oldest')}>{wait(backlog.oldestPendingAt)}</Stat>
      <Stat label={t('unpublished')} hint={t('unpublishedHint')}>
        {format.number(backlog.unpublished)}
      </Stat>
      <Stat label={t('workers')} tone={backlog.workers.length === 0 ? 'bad' : undefined}>
        {format.number(backlog.workers.length)}
      </Stat>
    </Stats>
  );
}

function Queues({ backlog }: Props): ReactNode {
  const t = useTranslations('catalog.backlog');
  const states = useTranslations('endpoints.states');
  const [count, wait] = [useCount(), useWait(backlog)];
  const [state, clear] = useListedState();
  const health = state && healthOf(state);
  const list = useList('/overview/endpoint', {
    query: { state: health?.state, confirmed: health?.confirmed?.toString(), limit: QUEUES_A_PAGE },
    live: QUEUES_LIVE_MS,
  });
  const title = state ? t('inState', { state: states(state) }) : t('longest');
  const none = state ? (
    <NoMatch onClear={clear} />
  ) : (
    <Empty icon={CircleCheck} title={t('nothingPending')}>
      {t('nothingPendingHint')}
    </Empty>
  );
  return (
    <div id="queues">
      <Card
        title={title}
        actions={
          state && (
            <Button size="sm" onClick={clear}>
              {t('longest')}
            </Button>
          )
        }
        flush
      >
        <Loaded query={list}>
          {({ rows }) =>
            rows.length === 0 ? (
              none
            ) : (
              <Table
                label={title}
                rows={rows}
                rowKey={({ endpointId }) => endpointId}
                columns={[
                  {
                    header: t('endpoint'),
                    grow: true,
                    cell: ({ appId, appName, endpointId, url }) => (
                      <>
                        <RowLink href={`/app/${appId}/endpoints/${endpointId}`}>{appName}</RowLink>
                        <span className="block truncate text-xs text-muted">{shortUrl(url)}</span>
                      </>
                    ),
                  },
                  { header: t('health'), from: 'sm', cell: (row) => <HealthBadge {...row} /> },
                  {
                    header: t('pendingShort'),
                    align: 'right',
                    cell: ({ appId, endpointId, pending }) => (
                      <Link
                        href={`/app/${appId}/endpoints/${endpointId}?status=pending`}
                        prefetch={false}
                        className="link relative"
                      >
                        {count(pending)}
                      </Link>
                    ),
                  },
                  { header: t('oldest'), align: 'right', cell: ({ oldestPendingAt }) => wait(oldestPendingAt) },
                ]}
              />
            )
          }
        </Loaded>
        <LoadMore query={list} />
      </Card>
    </div>
  );
}

function Workers({ backlog }: Props): ReactNode {
  const t = useTranslations('catalog.backlog');
  const format = useFormatter();
  return (
    <Card title={t('workers')} flush>
      <Table
        label={t('workers')}
        rows={backlog.workers}
        rowKey={({ id }) => id}
        columns={[
          {
            header: t('host'),
            grow: true,
            cell: ({ host }) => <span className="block truncate font-mono text-xs">{host}</span>,
          },
          { header: t('lanes'), align: 'right', cell: ({ lanes }) => format.number(lanes) },
          {
            header: t('started'),
            align: 'right',
            from: 'sm',
            cell: ({ startedAt }) => <RelativeTime at={startedAt} />,
          },
          { header: t('seen'), align: 'right', from: 'sm', cell: ({ seenAt }) => <RelativeTime at={seenAt} /> },
        ]}
      />
    </Card>
  );
}

function States({ backlog: { endpointsByState, unconfirmed, unconfirmedExact } }: Props): ReactNode {
  const t = useTranslations('catalog.backlog');
  const count = useCount();
  const [listed] = useListedState();
  const counts = { ...endpointsByState, healthy: endpointsByState.healthy - unconfirmed, unconfirmed };
  const isEstimated = (state: ShownState): boolean => !unconfirmedExact && healthOf(state).state === 'healthy';
  const present = SHOWN_STATES.filter((state) => counts[state] > 0 || isEstimated(state));
  return (
    <Card title={t('states')}>
      {present.length === 0 ? (
        <p className="text-muted">{t('noEndpoints')}</p>
      ) : (
        <ul className="-m-2 flex flex-wrap gap-x-4">
          {present.map((state) => (
            <li key={state}>
              <Link
                href={`/operator?state=${state}`}
                scroll={false}
                prefetch={false}
                aria-current={state === listed || undefined}
                className={clsx(
                  'flex items-center gap-2 rounded-md p-2 font-semibold tabular-nums',
                  state === listed ? 'bg-accent-soft' : 'hover:bg-canvas',
                )}
              >
                <HealthBadge {...healthOf(state)} />{' '}
                {count({ count: counts[state], exact: true, estimate: isEstimated(state) ? counts[state] : undefined })}
              </Link>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

export function BacklogPage(): ReactNode {
  const t = useTranslations('catalog.backlog');
  const query = useRead('/overview/backlog', { live: true });
  return (
    <Page title={t('title')} description={t('intro')}>
      <Loaded query={query}>
        {(backlog) => (
          <>
            {backlog.workers.length === 0 && (
              <Banner tone="bad" role="alert" title={t('noWorker')}>
                {t('noWorkerHint')}
              </Banner>
            )}
            <ProxyBanner />
            {backlog.unstored > 0 && <UnstoredMessages count={backlog.unstored} />}
            <WarningsBanner />
            <Figures backlog={backlog} />
            <States backlog={backlog} />
            <Untold />
            <Queues backlog={backlog} />
            {backlog.workers.length > 0 && <Workers backlog={backlog} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
