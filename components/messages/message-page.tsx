'use client';

import { Eraser } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { api, ApiError } from '@/components/data/api';
import { useApp, useMe } from '@/components/data/use-viewer';
import { Body } from '@/components/deliveries/exchange';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Confirm } from '@/components/ui/confirm';
import { Copyable } from '@/components/ui/copy';
import { Fact, Facts } from '@/components/ui/facts';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { ExactTime, RelativeTime } from '@/components/ui/time';
import { Fates } from './fates';
import { type Message, useMessage } from './use-message';

export function MessagePage(): ReactNode {
  const t = useTranslations('messages');
  const { path } = useApp();
  const query = useMessage(`${path}/msg/${useParams<{ message: string }>().message}`);
  const back = { href: `${path}/deliveries`, label: t('back') };
  if (query.error instanceof ApiError && query.error.status === 404) {
    return (
      <Page title={t('unknown.title')} back={back}>
        <Banner title={t('unknown.description')} />
      </Page>
    );
  }
  return (
    <Loaded query={query}>
      {(message) => (
        <Page
          title={message.eventType}
          back={back}
          description={t.rich('published', { time: () => <RelativeTime at={message.timestamp} /> })}
        >
          <Fates route={`${path}/msg/${message.id}`} />
          <Content message={message} />
        </Page>
      )}
    </Loaded>
  );
}

function Content({ message }: { message: Message }): ReactNode {
  const t = useTranslations('messages');
  const { path } = useApp();
  const { operator } = useMe();
  const erase = (
    <Confirm
      trigger={
        <Button size="sm" icon={Eraser}>
          {t('erase.action')}
        </Button>
      }
      title={t('erase.title')}
      description={t('erase.description')}
      action={t('erase.action')}
      onConfirm={() => api('DELETE', `${path}/msg/${message.id}/content`)}
    />
  );
  return (
    <div className="grid grid-cols-1 items-start gap-5 xl:grid-cols-[24rem_minmax(0,1fr)]">
      <Card title={t('details')}>
        <Facts>
          <Fact label={t('id')}>
            <Copyable text={message.id} />
          </Fact>
          {message.eventId && (
            <Fact label={t('eventId')}>
              <Copyable text={message.eventId} />
            </Fact>
          )}
          <Fact label={t('time')}>
            <ExactTime at={message.timestamp} />
          </Fact>
          {message.channels && <Fact label={t('channels')}>{message.channels.join(', ')}</Fact>}
          {message.tags && <Fact label={t('tags')}>{message.tags.join(', ')}</Fact>}
        </Facts>
      </Card>
      <Card title={t('payload')} actions={operator && message.payload !== null && erase}>
        <Body label={t('payload')} text={message.payload} />
      </Card>
    </div>
  );
}
