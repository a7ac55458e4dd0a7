'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useRead } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { Banner } from '@/components/ui/banner';
import { ExactTime } from '@/components/ui/time';

const LIVE_MS = 10_000;

export function ProxyWaitBanner(): ReactNode {
  const t = useTranslations('credentials.proxy');
  const since = useRead('/app/{app_id}/proxy', { params: useApp().params, live: LIVE_MS }).data?.failingSince;
  if (!since) return null;
  return (
    <Banner tone="warn" role="status" title={t('notYours')}>
      <p>{t.rich('meanwhile', { time: () => <ExactTime at={since} /> })}</p>
    </Banner>
  );
}
