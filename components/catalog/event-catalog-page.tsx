'use client';

import { Pencil } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useApp, useMayOperate } from '@/components/data/use-viewer';
import { ButtonLink } from '@/components/ui/button';
import { Page } from '@/components/ui/page';
import { Catalog } from './catalog';
import { SendExample } from './send-example';

export function EventCatalogPage(): ReactNode {
  const t = useTranslations('catalog');
  const { canWrite } = useApp();
  const edit = useMayOperate() && (
    <ButtonLink href="/operator/event-types" icon={Pencil}>
      {t('editCatalog')}
    </ButtonLink>
  );
  return (
    <Page title={t('title')} description={t('intro')} actions={edit}>
      <Catalog
        empty={{ hint: t('emptyHint') }}
        underExample={(example) => canWrite && <SendExample example={example} />}
      />
    </Page>
  );
}
