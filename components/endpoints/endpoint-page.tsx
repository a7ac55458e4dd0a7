'use client';

import { FlaskConical } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useParams } from 'next/navigation';
import type { ReactNode } from 'react';
import type { EndpointOut } from '@/api/schemas/endpoint';
import { EndpointCharts } from '@/components/charts/endpoint-charts';
import { useApi } from '@/components/data/use-api';
import { useUrlState } from '@/components/data/use-url-state';
import { useApp } from '@/components/data/use-viewer';
import { DeliveryList } from '@/components/deliveries/delivery-list';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Copyable } from '@/components/ui/copy';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { Tabs } from '@/components/ui/tabs';
import { EditEndpoint } from './endpoint-form';
import { HealthBadge } from './health-badge';
import { HealthBanner } from './health-banner';
import { History } from './history';
import { endpointName } from './name';
import { RecoverDialog } from './recover-dialog';
import { Expired, Recovery } from './recovery';
import { Settings } from './settings';
import { TestResult, useTest } from './test-result';
import { EndpointContext, useEndpoint } from './use-endpoint';

const TABS = ['deliveries', 'settings', 'history'] as const;

export function EndpointPage(): ReactNode {
  const { path } = useApp();
  const query = useApi<EndpointOut>(`${path}/endpoint/${useParams<{ endpoint: string }>().endpoint}`, { live: true });
  return (
    <Loaded query={query}>
      {(endpoint) => (
        <EndpointContext value={endpoint}>
          <Endpoint />
        </EndpointContext>
      )}
    </Loaded>
  );
}

function Endpoint(): ReactNode {
  const t = useTranslations('endpoints');
  const { path } = useApp();
  const { endpoint, canWrite } = useEndpoint();
  const [chosen, choose] = useUrlState({ tab: 'deliveries' });
  const tab = TABS.find((each) => each === chosen.tab) ?? 'deliveries';
  const test = useTest();

  return (
    <Page
      title={endpointName(endpoint)}
      badge={<HealthBadge state={endpoint.health.state} />}
      description={endpoint.description && <Copyable text={endpoint.url} />}
      back={{ href: `${path}/endpoints`, label: t('title') }}
      actions={
        canWrite && (
          <>
            <EditEndpoint endpoint={endpoint} />
            <Button icon={FlaskConical} busy={test.isPending} onClick={() => test.mutate(test.variables ?? '')}>
              {t('test.action')}
            </Button>
          </>
        )
      }
    >
      <TestResult test={test} />
      <HealthBanner />
      <Recovery />
      <Expired />
      <Tabs
        label={t('tabs.label')}
        value={tab}
        onChange={(next) => choose({ tab: next })}
        options={TABS.map((value) => ({ value, label: t(`tabs.${value}`) }))}
      >
        {tab === 'deliveries' && (
          <>
            <EndpointCharts endpointId={endpoint.id} />
            <Card flush title={t('tabs.deliveries')} actions={canWrite && !endpoint.disabled && <RecoverDialog />}>
              <DeliveryList endpointId={endpoint.id} />
            </Card>
          </>
        )}
        {tab === 'settings' && <Settings />}
        {tab === 'history' && <History />}
      </Tabs>
    </Page>
  );
}
