'use client';

import type { UseQueryResult } from '@tanstack/react-query';
import { BellRing, Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { AlertChannelOut } from '@/api/schemas/alert-channel';
import { useWholeList } from '@/components/data/read';
import { useApp, useMayOperate } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Fact, Facts } from '@/components/ui/facts';
import { Page } from '@/components/ui/page';
import { Empty, Loaded } from '@/components/ui/states';
import { TRIGGERS } from '@/policy/alerts/facts';
import { SINGLE_ALERTS, SINGLES_WINDOW_MS } from '@/policy/alerts/pace';
import { MINUTE_MS } from '@/policy/time';
import type { Owner } from './channel-calls';
import { ChannelDialog } from './channel-dialog';
import { ChannelRow } from './channel-row';
import { ContactsCard } from './contacts-card';

interface AlertsProps {
  owner: Owner;
  channels: UseQueryResult<AlertChannelOut[]>;
  canWrite: boolean;
  children?: ReactNode;
}

function Alerts({ owner, channels, canWrite, children }: AlertsProps): ReactNode {
  const t = useTranslations('alerts.channels');
  const whose = owner ? 'app' : 'operator';
  const add = canWrite && (
    <ChannelDialog
      owner={owner}
      trigger={
        <Button variant="primary" icon={Plus}>
          {t('add')}
        </Button>
      }
    />
  );
  return (
    <Page title={t('title')} description={t(`${whose}.description`)} actions={add}>
      <Card flush>
        <Loaded query={channels}>
          {(rows) =>
            rows.length === 0 ? (
              <Empty icon={BellRing} title={t('empty')}>
                {t(`${whose}.emptyHint`)}
              </Empty>
            ) : (
              <ul aria-label={t('list')} className="divide-y">
                {rows.map((channel) => (
                  <ChannelRow key={channel.id} channel={channel} owner={owner} canWrite={canWrite} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </Card>
      {children}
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
  const { params, canWrite } = useApp();
  const channels = useWholeList('/app/{app_id}/alert-channel', { params, live: true });
  return (
    <Alerts owner={params} channels={channels} canWrite={canWrite}>
      <ContactsCard hasChannel={channels.data?.some(({ state }) => state !== 'refused') ?? false} />
    </Alerts>
  );
}

export function OperatorAlertsPage(): ReactNode {
  return <Alerts owner={null} channels={useWholeList('/alert-channel', { live: true })} canWrite={useMayOperate()} />;
}
