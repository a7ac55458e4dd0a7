'use client';

import { FileJson } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useWholeList } from '@/components/data/read';
import { useFramed } from '@/components/shell/embedded';
import { PublicFrame } from '@/components/shell/public-frame';
import { Page } from '@/components/ui/page';
import { Catalog } from './catalog';

/** Not a `Link`, which would fetch the whole document ahead of a click. */
export function SpecLink(): ReactNode {
  const t = useTranslations('catalog.public');
  return (
    <a
      href="/catalog/openapi.json"
      target={useFramed() ? '_blank' : undefined}
      className="inline-flex items-center gap-1.5 link"
    >
      <FileJson />
      {t('spec')}
    </a>
  );
}

export function PublicCatalogPage(): ReactNode {
  const t = useTranslations('catalog');
  const { isSuccess } = useWholeList('/catalog/event-type');
  return (
    <PublicFrame>
      <Page title={t('title')} description={t('publicIntro')} actions={isSuccess && <SpecLink />}>
        <Catalog isPublic empty={{ hint: t('publicEmptyHint') }} />
      </Page>
    </PublicFrame>
  );
}
