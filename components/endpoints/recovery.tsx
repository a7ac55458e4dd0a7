'use client';

import { useQueryClient } from '@tanstack/react-query';
import { History, X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useEffect, useState } from 'react';
import type { RecoveryOut } from '@/api/schemas/recovery';
import { useRead } from '@/components/data/read';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';
import { Progress } from '@/components/ui/facts';
import { useCountValues } from '@/components/ui/numbers';
import { Loaded } from '@/components/ui/states';
import { ExactTime } from '@/components/ui/time';
import { Remedy } from './remedies';
import { useEndpoint } from './use-endpoint';
import { useMissed } from './use-missed';

const RECORDED = 10;

function useCountsText(): (recovery: RecoveryOut) => string {
  const t = useTranslations('endpoints.recovery');
  return ({ status, data: { total, succeeded, retrying, failed, untried } }) => {
    const refused = failed - untried;
    // One that was stopped may never have queued them all.
    const unsent = status === 'running' ? untried : total - succeeded - retrying - refused;
    return t('counts', { succeeded, retrying, refused, unsent });
  };
}

/** The recovery under way or just watched, the offer to send what a mended endpoint lacks, and earlier recoveries. */
export function Recovery(): ReactNode {
  const { params } = useEndpoint();
  const recoveries = useRead('/app/{app_id}/endpoint/{endpoint_id}/recovery', {
    params,
    query: { limit: 1 },
    live: true,
  }).data;
  const latest = recoveries?.data[0];
  // The one that had already ended when the page opened, or that the viewer has dismissed since.
  const [old, setOld] = useState<{ id: string | undefined } | null>(null);
  if (recoveries && !old) setOld({ id: latest?.status === 'finished' ? latest.id : undefined });
  // The banners beside it come from another answer, which must not lag behind.
  const queries = useQueryClient();
  const ended = latest?.status === 'finished' && old !== null && latest.id !== old.id && latest.id;
  useEffect(() => void (ended && queries.invalidateQueries()), [ended, queries]);

  if (!old) return null;
  if (latest?.status === 'running') return <Running recovery={latest} />;
  return (
    <>
      {latest && latest.id !== old.id && <Ended recovery={latest} onDismiss={() => setOld({ id: latest.id })} />}
      <Offers />
      {latest && latest.id === old.id && <Record latest={latest} />}
    </>
  );
}

function Ended({ recovery, onDismiss }: { recovery: RecoveryOut; onDismiss: () => void }): ReactNode {
  const t = useTranslations('endpoints.recovery');
  const { cancelled, succeeded, total } = recovery.data;
  return (
    <Banner
      role="status"
      tone={cancelled || succeeded < total ? 'warn' : 'good'}
      title={t(cancelled ? 'cancelled' : 'finished')}
      actions={<Button variant="ghost" size="sm" icon={X} aria-label={t('dismiss')} onClick={onDismiss} />}
    >
      <p>{useCountsText()(recovery)}</p>
    </Banner>
  );
}

/** The last recovery in a line, which opens to show those before it. */
function Record({ latest }: { latest: RecoveryOut }): ReactNode {
  const t = useTranslations('endpoints.recovery');
  const countsText = useCountsText();
  const { params } = useEndpoint();
  const [open, setOpen] = useState(false);
  const all = useRead('/app/{app_id}/endpoint/{endpoint_id}/recovery', {
    params,
    query: { limit: RECORDED },
    enabled: open,
  });
  const line = (recovery: RecoveryOut): ReactNode =>
    t.rich(recovery.data.cancelled ? 'record.stopped' : 'record.finished', {
      counts: countsText(recovery),
      time: () => <ExactTime at={recovery.createdAt} />,
    });
  return (
    <details className="text-muted" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="cursor-pointer">{line(latest)}</summary>
      {open && (
        <Loaded query={all}>
          {({ data: [, ...earlier], done }) => (
            <ul className="mt-1 space-y-1 pl-4">
              {earlier.map((recovery) => (
                <li key={recovery.id}>{line(recovery)}</li>
              ))}
              {earlier.length === 0 && <li>{t('record.none')}</li>}
              {!done && <li>{t('record.more', { count: RECORDED })}</li>}
            </ul>
          )}
        </Loaded>
      )}
    </details>
  );
}

function Running({ recovery }: { recovery: RecoveryOut }): ReactNode {
  const t = useTranslations('endpoints.recovery');
  const countsText = useCountsText();
  const { params, canWrite } = useEndpoint();
  const { total, succeeded, retrying, failed, untried, cancelled } = recovery.data;
  const tried = succeeded + retrying + failed - untried;
  return (
    <Banner
      tone="accent"
      icon={History}
      title={t('running', { tried, total })}
      below={<Progress label={t('progress')} value={tried} max={total} />}
      actions={
        canWrite &&
        !cancelled && (
          <Confirm
            trigger={<Button>{t('cancel.action')}</Button>}
            title={t('cancel.title')}
            description={t('cancel.description')}
            action={t('cancel.action')}
            onConfirm={(api) =>
              api('POST /app/{app_id}/endpoint/{endpoint_id}/recovery/{recovery_id}/cancel', {
                params: { ...params, recovery_id: recovery.id },
              })
            }
          />
        )
      }
    >
      <p>
        {countsText(recovery)} {t('yields')}
      </p>
    </Banner>
  );
}

function Offers(): ReactNode {
  const t = useTranslations('endpoints.recovery');
  const countValues = useCountValues();
  const { endpoint, canWrite } = useEndpoint();
  const { missed, waiting } = useMissed();
  if (endpoint.health.state !== 'healthy') return null;
  return (
    <>
      {missed.count > 0 && (
        <Banner
          tone="accent"
          icon={History}
          title={t('missed', countValues(missed))}
          actions={canWrite && <Remedy name="recover" />}
        >
          <p>{t('missedHint')}</p>
        </Banner>
      )}
      {waiting.count > 0 && (
        <Banner
          title={t('waiting', countValues(waiting))}
          actions={canWrite && <Remedy name="sendNow" variant="secondary" />}
        />
      )}
    </>
  );
}

/** What can no longer be recovered. It stays for as long as the endpoint lives. */
export function Expired(): ReactNode {
  const t = useTranslations('endpoints.recovery');
  const count = useMissed().missed.expired;
  return count ? <p className="text-muted">{t('expired', { count })}</p> : null;
}
