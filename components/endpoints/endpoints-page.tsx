'use client';

import { Webhook } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useRead } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { Card } from '@/components/ui/card';
import { Page } from '@/components/ui/page';
import { Empty, Loaded } from '@/components/ui/states';
import { AddEndpoint } from './endpoint-form';
import { EndpointTable } from './endpoint-table';

export function EndpointsPage(): ReactNode {
  const t = useTranslations('endpoints');
  const { params, canWrite } = useApp();
  const overview = useRead('/app/{app_id}/overview', { params, live: true });
  return (
    <Page title={t('title')} description={t('description')} actions={canWrite && <AddEndpoint />}>
      <Card flush>
        <Loaded query={overview}>
          {({ endpoints }) =>
            endpoints.length > 0 ? (
              <EndpointTable endpoints={endpoints} />
            ) : (
              <Empty icon={Webhook} title={t('none.title')}>
                {t('none.description')}
              </Empty>
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
