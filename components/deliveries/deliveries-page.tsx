'use client';

import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { useApp } from '@/components/data/use-viewer';
import { Card } from '@/components/ui/card';
import { Page } from '@/components/ui/page';
import { DeliveryList } from './delivery-list';
import { useDeliveryFilter } from './filter';

export function DeliveriesPage(): ReactNode {
  const t = useTranslations('deliveries');
  return (
    <Page title={t('title')} description={t('description')}>
      <Card flush>
        <DeliveryList />
      </Card>
      <MessageLookUp />
    </Page>
  );
}

/** A message that every endpoint filtered out has no delivery to find, so the searched text is tried as its id. */
function MessageLookUp(): ReactNode {
  const t = useTranslations('deliveries');
  const { path } = useApp();
  const { q } = useDeliveryFilter().values;
  const link = (text: ReactNode): ReactNode => (
    <Link href={`${path}/messages/${encodeURIComponent(q)}`} prefetch={false} className="link">
      {text}
    </Link>
  );
  return <p className="wrap-anywhere text-muted">{q ? t.rich('lookUp', { q, link }) : t('lookUpHint')}</p>;
}
