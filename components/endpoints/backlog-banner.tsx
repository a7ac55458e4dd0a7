'use client';

import { Gauge } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useRead } from '@/components/data/read';
import { Banner } from '@/components/ui/banner';
import { useCountValues } from '@/components/ui/numbers';
import { useDuration, useNow } from '@/components/ui/time';
import { MINUTE_MS, SECOND_MS } from '@/policy/time';
import { useEndpoint } from './use-endpoint';

const LIVE_MS = 5000;
// A shorter backlog would be gone before its banner had been read.
const WORTH_TELLING_MS = 10 * SECOND_MS;

/** What holds back the deliveries of an endpoint that works, and for how long. */
export function BacklogBanner(): ReactNode {
  const t = useTranslations('endpoints.backlog');
  const [countValues, duration, now] = [useCountValues(), useDuration(), useNow()];
  const { endpoint, params } = useEndpoint();
  const enabled = endpoint.health.state === 'healthy';
  const { data } = useRead('/app/{app_id}/endpoint/{endpoint_id}/backlog', { params, enabled, live: LIVE_MS });
  if (!enabled || !data?.heldBy || !data.goneAt) return null;
  const leftMs = Date.parse(data.goneAt) - now;
  if (leftMs < WORTH_TELLING_MS) return null;

  const unitMs = leftMs < MINUTE_MS ? WORTH_TELLING_MS : MINUTE_MS;
  const time = duration(Math.round(leftMs / unitMs) * unitMs);
  return (
    <Banner icon={Gauge} title={t('title', countValues(data.due))}>
      <p className="max-w-3xl">
        {t(`heldBy.${data.heldBy}`, { limit: endpoint.health.concurrency, most: endpoint.maxConcurrency })}
      </p>
      <p className="font-medium">{t(data.due.exact ? 'gone' : 'goneLater', { time })}</p>
    </Banner>
  );
}
