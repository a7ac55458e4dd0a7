'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { OverviewOut } from '@/api/schemas/insights';
import { SectionLink } from '@/components/branding/section-link';
import { VolumeChart } from '@/components/charts/volume-chart';
import { useRead } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { EndpointTable } from '@/components/endpoints/endpoint-table';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { Attention } from './attention';
import { CapUse, Figures } from './figures';
import { FirstRun } from './first-run';

const ENDPOINTS_SHOWN = 6;

/** Nothing has arrived anywhere yet, and nothing has gone wrong either. */
function isFirstRun({ endpoints }: OverviewOut): boolean {
  return endpoints.every(
    ({ state, lastSuccessAt, pending, missed }) =>
      state === 'healthy' && !lastSuccessAt && pending.count + missed.count === 0,
  );
}

export function OverviewPage(): ReactNode {
  const t = useTranslations('overview');
  const { app, path, params } = useApp();
  const query = useRead('/app/{app_id}/overview', { params, live: true });
  const link = (text: ReactNode): ReactNode => <SectionLink href={`${path}/policy`}>{text}</SectionLink>;
  return (
    <Page title={app.name} description={t.rich('description', { policy: app.policy, link })}>
      <Loaded query={query}>
        {(overview) =>
          isFirstRun(overview) ? (
            <FirstRun endpoint={overview.endpoints[0]} />
          ) : (
            <>
              <Attention overview={overview} />
              <Figures overview={overview} />
              <VolumeChart />
              {overview.cap.length > 0 && <CapUse classes={overview.cap} />}
              <Card
                flush
                title={t('endpoints')}
                actions={
                  <ButtonLink size="sm" href={`${path}/endpoints`}>
                    {t('allEndpoints', { count: overview.endpoints.length })}
                  </ButtonLink>
                }
              >
                <EndpointTable endpoints={overview.endpoints.slice(0, ENDPOINTS_SHOWN)} />
              </Card>
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
