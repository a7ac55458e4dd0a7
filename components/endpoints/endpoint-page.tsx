'use client';

import { useTranslations } from 'next-intl';
import { useParams } from 'next/navigation';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import { type ReactNode, useState } from 'react';
import { EndpointCharts } from '@/components/charts/endpoint-charts';
import { useRead } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { DeliveryList } from '@/components/deliveries/delivery-list';
import { ShapingTab } from '@/components/shaping/shaping-tab';
import { Card } from '@/components/ui/card';
import { Copyable } from '@/components/ui/copy';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { Tabs } from '@/components/ui/tabs';
import { useLeave } from '@/components/ui/unsaved-work';
import { BacklogBanner } from './backlog-banner';
import { EditEndpoint } from './endpoint-form';
import { HealthBadge } from './health-badge';
import { HealthBanner } from './health-banner';
import { History } from './history';
import { endpointName } from './name';
import { ProxyWaitBanner } from './proxy-wait-banner';
import { RecoverDialog } from './recover-dialog';
import { Expired, Recovery } from './recovery';
import { ReplayDialog } from './replay-dialog';
import { Settings } from './settings';
import { TestButtons } from './test-buttons';
import { type Tested, TestResult } from './test-result';
import { EndpointContext, useEndpoint } from './use-endpoint';

const TABS = ['deliveries', 'settings', 'shaping', 'history'] as const;

// Counting what was missed reads up to thousands of rows, and every action of the viewer's reads afresh anyway.
const STATUS_LIVE_MS = 5000;

export function EndpointPage(): ReactNode {
  const params = { ...useApp().params, endpoint_id: useParams<{ endpoint: string }>().endpoint };
  const query = useRead('/app/{app_id}/endpoint/{endpoint_id}/status', { params, live: STATUS_LIVE_MS });
  return (
    <Loaded query={query}>
      {(status) => (
        <EndpointContext value={status}>
          <Endpoint key={status.endpoint.id} />
        </EndpointContext>
      )}
    </Loaded>
  );
}

function Endpoint(): ReactNode {
  const t = useTranslations('endpoints');
  const { path } = useApp();
  const { endpoint, canWrite } = useEndpoint();
  const [tab, setTab] = useQueryState('tab', parseAsStringLiteral(TABS).withDefault('deliveries'));
  const leave = useLeave();
  const [tested, setTested] = useState<Tested | null>(null);

  return (
    <Page
      title={endpointName(endpoint)}
      badge={<HealthBadge {...endpoint.health} />}
      description={endpoint.description && <Copyable text={endpoint.url} />}
      back={{ href: `${path}/endpoints`, label: t('title') }}
      actions={
        canWrite && (
          <>
            <EditEndpoint endpoint={endpoint} />
            <TestButtons onResult={setTested} />
          </>
        )
      }
    >
      {tested && <TestResult tested={tested} onGone={() => setTested(null)} />}
      <ProxyWaitBanner />
      <HealthBanner />
      <BacklogBanner />
      <Recovery />
      <Expired />
      <Tabs
        label={t('tabs.label')}
        value={tab}
        onChange={(next) => leave(() => void setTab(next))}
        options={TABS.map((value) => ({ value, label: t(`tabs.${value}`) }))}
      >
        {tab === 'deliveries' && (
          <>
            <EndpointCharts endpoint={endpoint} />
            <Card
              flush
              title={t('tabs.deliveries')}
              actions={
                canWrite &&
                !endpoint.disabled && (
                  <>
                    <ReplayDialog />
                    <RecoverDialog />
                  </>
                )
              }
            >
              <DeliveryList endpointId={endpoint.id} />
            </Card>
          </>
        )}
        {tab === 'settings' && <Settings />}
        {tab === 'shaping' && <ShapingTab />}
        {tab === 'history' && <History />}
      </Tabs>
    </Page>
  );
}
