'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Shell } from '@/components/shell/shell';
import { Card } from '@/components/ui/card';
import { Page } from '@/components/ui/page';
import { DeliveryList } from './delivery-list';

export function DeliveriesPage(): ReactNode {
  const t = useTranslations('deliveries');
  return (
    <Page title={t('title')} description={t('description')}>
      <Card flush>
        <DeliveryList />
      </Card>
      <p className="text-muted">{t('lookUpHint')}</p>
    </Page>
  );
}

export function AllDeliveriesPage(): ReactNode {
  const t = useTranslations('deliveries.all');
  return (
    <Shell>
      <Page title={t('title')} description={t('description')}>
        <Card flush>
          <DeliveryList />
        </Card>
      </Page>
    </Shell>
  );
}
