'use client';

import { CircleCheck } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { BacklogOut } from '@/api/schemas/insights';
import { useApi } from '@/components/data/use-api';
import { shortUrl } from '@/components/endpoints/name';
import { HealthBadge } from '@/components/endpoints/health-badge';
import { Banner } from '@/components/ui/banner';
import { Card } from '@/components/ui/card';
import { Stat, Stats } from '@/components/ui/facts';
import { useCount } from '@/components/ui/numbers';
import { Page } from '@/components/ui/page';
import { Empty, Loaded } from '@/components/ui/states';
import { RowLink, Table } from '@/components/ui/table';
import { RelativeTime, useDuration } from '@/components/ui/time';
import { HEALTH_STATES } from '@/policy/health';
import { UnstoredMessages } from './unstored-messages';

type Props = { backlog: BacklogOut };

function useWait({ now }: BacklogOut): (since: string | null) => string {
  const duration = useDuration();
  return (since) => (since ? duration(Math.max(0, Date.parse(now) - Date.parse(since))) : '–');
}

function Figures({ backlog }: Props): ReactNode {
  const t = useTranslations('catalog.backlog');
  const [format, count, wait] = [useFormatter(), useCount(), useWait(backlog)];
  return (
    <Stats>
      <Stat label={t('pending')}>{count(backlog.pending)}</Stat>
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

function LongestQueues({ backlog }: Props): ReactNode {
  const t = useTranslations('catalog.backlog');
  const [count, wait] = [useCount(), useWait(backlog)];
  return (
    <Card title={t('longest')} flush>
      {backlog.endpoints.length === 0 ? (
        <Empty icon={CircleCheck} title={t('nothingPending')}>
          {t('nothingPendingHint')}
        </Empty>
      ) : (
        <Table
          label={t('longest')}
          rows={backlog.endpoints}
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
            { header: t('health'), cell: ({ state }) => <HealthBadge state={state} /> },
            { header: t('pendingShort'), align: 'right', cell: ({ pending }) => count(pending) },
            { header: t('oldest'), align: 'right', from: 'sm', cell: ({ oldestPendingAt }) => wait(oldestPendingAt) },
          ]}
        />
      )}
    </Card>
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

function States({ backlog: { endpointsByState } }: Props): ReactNode {
  const t = useTranslations('catalog.backlog');
  const format = useFormatter();
  const present = HEALTH_STATES.filter((state) => endpointsByState[state] > 0);
  return (
    <Card title={t('states')}>
      {present.length === 0 ? (
        <p className="text-muted">{t('noEndpoints')}</p>
      ) : (
        <ul className="flex flex-wrap gap-x-8 gap-y-3">
          {present.map((state) => (
            <li key={state} className="flex items-center gap-2 font-semibold tabular-nums">
              <HealthBadge state={state} />
              {format.number(endpointsByState[state])}
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

export function BacklogPage(): ReactNode {
  const t = useTranslations('catalog.backlog');
  const query = useApi<BacklogOut>('/overview/backlog', { live: true });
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
            {backlog.unstored > 0 && <UnstoredMessages count={backlog.unstored} />}
            <Figures backlog={backlog} />
            <States backlog={backlog} />
            <LongestQueues backlog={backlog} />
            {backlog.workers.length > 0 && <Workers backlog={backlog} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
