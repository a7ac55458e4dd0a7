'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useRead } from '@/components/data/read';
import { Banner } from '@/components/ui/banner';
import { ExactTime } from '@/components/ui/time';

export function ProxyBanner(): ReactNode {
  const t = useTranslations('credentials.proxy');
  const fault = useRead('/overview/proxy', { live: true }).data?.fault;
  if (!fault) return null;
  return (
    <Banner tone="bad" role="alert" title={t(`${fault.reason}.cause`, { code: fault.code })}>
      <p>{t(`${fault.reason}.cure`)}</p>
      <p>{t.rich('meanwhile', { time: () => <ExactTime at={fault.since} /> })}</p>
    </Banner>
  );
}
