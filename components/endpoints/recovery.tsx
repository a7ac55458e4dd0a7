'use client';

import { History, X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import type { RecoveryOut } from '@/api/schemas/recovery';
import { api, type Page } from '@/components/data/api';
import { useApi } from '@/components/data/use-api';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';
import { Progress } from '@/components/ui/facts';
import { useCountValues } from '@/components/ui/numbers';
import { Remedy } from './remedies';
import { useEndpoint } from './use-endpoint';
import { useMissed } from './use-missed';

/** The recovery under way, or how the one just watched ended, or the offer to send what a mended endpoint lacks. */
export function Recovery(): ReactNode {
  const t = useTranslations('endpoints.recovery');
  const { route } = useEndpoint();
  const recoveries = useApi<Page<RecoveryOut>>(`${route}/recovery`, { query: { limit: 1 }, live: true }).data;
  const latest = recoveries?.data[0];
  // The one that had already ended when the page opened, or that the viewer has dismissed since.
  const [old, setOld] = useState<{ id: string | undefined } | null>(null);
  if (recoveries && !old) setOld({ id: latest?.status === 'finished' ? latest.id : undefined });

  if (!old) return null;
  if (latest?.status === 'running') return <Running recovery={latest} />;
  if (!latest || latest.id === old.id) return <Offers />;
  const { cancelled, succeeded, retrying, failed } = latest.data;
  return (
    <Banner
      role="status"
      tone={cancelled || retrying + failed > 0 ? 'warn' : 'good'}
      title={t(cancelled ? 'cancelled' : 'finished')}
      actions={
        <Button
          variant="ghost"
          size="sm"
          icon={X}
          aria-label={t('dismiss')}
          onClick={() => setOld({ id: latest.id })}
        />
      }
    >
      <p>{t('counts', { succeeded, retrying, failed })}</p>
    </Banner>
  );
}

function Running({ recovery }: { recovery: RecoveryOut }): ReactNode {
  const t = useTranslations('endpoints.recovery');
  const { route, canWrite } = useEndpoint();
  const { total, succeeded, retrying, failed, cancelled } = recovery.data;
  const tried = succeeded + retrying + failed;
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
            onConfirm={() => api('POST', `${route}/recovery/${recovery.id}/cancel`)}
          />
        )
      }
    >
      <p>
        {t('counts', { succeeded, retrying, failed })} {t('yields')}
      </p>
    </Banner>
  );
}

function Offers(): ReactNode {
  const t = useTranslations('endpoints.recovery');
  const countValues = useCountValues();
  const { endpoint, route, canWrite } = useEndpoint();
  const counts = useMissed();
  if (!counts || endpoint.health.state !== 'healthy') return null;
  const { missed, waiting } = counts;
  return (
    <>
      {missed.count > 0 && (
        <Banner
          tone="accent"
          icon={History}
          title={t('missed', countValues(missed))}
          actions={canWrite && <Remedy name="recover" route={route} />}
        >
          <p>{t('missedHint')}</p>
        </Banner>
      )}
      {waiting.count > 0 && (
        <Banner
          title={t('waiting', countValues(waiting))}
          actions={canWrite && <Remedy name="sendNow" route={route} variant="secondary" />}
        />
      )}
    </>
  );
}

/** What can no longer be recovered. It stays for as long as the endpoint lives. */
export function Expired(): ReactNode {
  const t = useTranslations('endpoints.recovery');
  const count = useMissed()?.missed.expired;
  return count ? <p className="text-muted">{t('expired', { count })}</p> : null;
}
