'use client';

import { Plus, Webhook } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useWholeList } from '@/components/data/read';
import { useMe } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Page } from '@/components/ui/page';
import { Empty, Loaded } from '@/components/ui/states';
import { Deliveries } from './deliveries';
import { EndpointDialog } from './endpoint-dialog';
import { EndpointRow } from './endpoint-row';

export function OperationalPage(): ReactNode {
  const t = useTranslations('operational');
  const form = useTranslations('endpoints.form');
  const canWrite = !useMe().scopes;
  const endpoints = useWholeList('/operational-webhook/endpoint', { query: { order: 'ascending' }, live: true });
  const add = (
    <Button variant="primary" icon={Plus}>
      {form('add')}
    </Button>
  );
  return (
    <Page title={t('title')} description={t('description')} actions={canWrite && <EndpointDialog trigger={add} />}>
      <Card flush>
        <Loaded query={endpoints}>
          {(rows) =>
            rows.length === 0 ? (
              <Empty icon={Webhook} title={t('empty')}>
                {t('emptyHint')}
              </Empty>
            ) : (
              <ul aria-label={t('endpoints')} className="divide-y">
                {rows.map((endpoint) => (
                  <EndpointRow key={endpoint.id} endpoint={endpoint} canWrite={canWrite} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </Card>
      {endpoints.data?.[0] && <Deliveries endpoints={endpoints.data} canWrite={canWrite} />}
    </Page>
  );
}
