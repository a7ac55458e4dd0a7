'use client';

import { BellRing, Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { AlertChannelOut } from '@/api/schemas/alert-channel';
import { useApiList } from '@/components/data/use-api';
import { useApp } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Fact, Facts } from '@/components/ui/facts';
import { Page } from '@/components/ui/page';
import { Empty, Loaded } from '@/components/ui/states';
import { TRIGGERS } from '@/policy/alerts/facts';
import { SINGLE_ALERTS, SINGLES_WINDOW_MS } from '@/policy/alerts/pace';
import { MINUTE_MS } from '@/policy/time';
import { ChannelDialog } from './channel-dialog';
import { ChannelRow } from './channel-row';

function Alerts({ path, canWrite, owner }: { path: string; canWrite: boolean; owner: 'app' | 'operator' }): ReactNode {
  const t = useTranslations('alerts.channels');
  const channels = useApiList<AlertChannelOut>(path, { live: true });
  const add = canWrite && (
    <ChannelDialog
      path={path}
      trigger={
        <Button variant="primary" icon={Plus}>
          {t('add')}
        </Button>
      }
    />
  );
  return (
    <Page title={t('title')} description={t(`${owner}.description`)} actions={add}>
      <Card flush>
        <Loaded query={channels}>
          {(rows) =>
            rows.length === 0 ? (
              <Empty icon={BellRing} title={t('empty')}>
                {t(`${owner}.emptyHint`)}
              </Empty>
            ) : (
              <ul aria-label={t('list')} className="divide-y">
                {rows.map((channel) => (
                  <ChannelRow key={channel.id} channel={channel} path={path} canWrite={canWrite} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </Card>
      <Card
        title={t('when')}
        description={t('digest', { count: SINGLE_ALERTS, minutes: SINGLES_WINDOW_MS / MINUTE_MS })}
      >
        <Facts>
          {TRIGGERS.map((trigger) => (
            <Fact key={trigger} label={t(`triggers.${trigger}.name`)}>
              {t(`triggers.${trigger}.when`)}
            </Fact>
          ))}
        </Facts>
      </Card>
    </Page>
  );
}

export function AlertsPage(): ReactNode {
  const { path, canWrite } = useApp();
  return <Alerts path={`${path}/alert-channel`} canWrite={canWrite} owner="app" />;
}

export function OperatorAlertsPage(): ReactNode {
  return <Alerts path="/alert-channel" canWrite owner="operator" />;
}
