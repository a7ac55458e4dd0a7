'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useRead } from '@/components/data/read';
import { Banner } from '@/components/ui/banner';
import { ButtonLink } from '@/components/ui/button';

export const WARNINGS_LIVE_MS = 10_000;

/** Points the operator to the catalog's warnings, while there are any. */
export function WarningsBanner(): ReactNode {
  const t = useTranslations('catalog.warnings');
  const count = useRead('/catalog/warning', { live: WARNINGS_LIVE_MS }).data?.data.length ?? 0;
  const open = <ButtonLink href="/operator/event-types">{t('open')}</ButtonLink>;
  return (
    count > 0 && (
      <Banner tone="warn" title={t('summary', { count })} actions={open}>
        <p>{t('description')}</p>
      </Banner>
    )
  );
}
