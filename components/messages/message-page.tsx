'use client';

import { Eraser } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useParams } from 'next/navigation';
import type { ReactNode } from 'react';
import type { MessageFateOut } from '@/api/schemas/fate';
import { ApiError } from '@/client/api-error';
import { useRead } from '@/components/data/read';
import { useApp, useMayOperate } from '@/components/data/use-viewer';
import { Body } from '@/components/deliveries/exchange';
import { listHref } from '@/components/deliveries/way-back';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Confirm } from '@/components/ui/confirm';
import { Copyable } from '@/components/ui/copy';
import { Fact, Facts } from '@/components/ui/facts';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { ExactTime } from '@/components/ui/time';
import { Fates } from './fates';
import { type Message, useMessage } from './use-message';

/** The message with this id, or those of every type that has this eventId. */
export function MessagePage(): ReactNode {
  const t = useTranslations('messages');
  const { path, params } = useApp();
  const asked = useParams<{ message: string }>().message;
  const query = useRead('/app/{app_id}/msg/{msg_id}/fate', { params: { ...params, msg_id: asked }, live: true });
  const back = { href: listHref(path), label: t('back') };
  if (query.error instanceof ApiError && query.error.causes[0]?.reason === 'no-message') {
    return (
      <Page title={t('unknown.title')} back={back}>
        <Banner title={t('unknown.description')} />
      </Page>
    );
  }
  return (
    <Loaded query={query}>
      {({ messages, data }) => {
        const several = messages.length > 1;
        return (
          <Page
            title={several ? asked : (messages[0]?.eventType ?? asked)}
            back={back}
            description={several && t('several', { count: messages.length })}
          >
            {messages.map(({ id, eventType }) => (
              <OneMessage
                key={id}
                id={id}
                heading={several && eventType}
                fates={data.filter(({ msgId }) => msgId === id)}
              />
            ))}
          </Page>
        );
      }}
    </Loaded>
  );
}

function OneMessage({
  id,
  heading,
  fates,
}: {
  id: string;
  heading: string | false;
  fates: MessageFateOut[];
}): ReactNode {
  return (
    <>
      {heading && <h2 className="pt-2 text-base font-semibold wrap-anywhere">{heading}</h2>}
      <Fates fates={fates} />
      <Loaded query={useMessage(id)}>{(message) => <Content message={message} />}</Loaded>
    </>
  );
}

function Content({ message }: { message: Message }): ReactNode {
  const t = useTranslations('messages');
  const { params } = useApp();
  const operator = useMayOperate();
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
      onConfirm={(api) =>
        api('DELETE /app/{app_id}/msg/{msg_id}/content', { params: { ...params, msg_id: message.id } })
      }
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
          {message.retractedAt && (
            <Fact label={t('retractedAt')}>
              <ExactTime at={message.retractedAt} />
            </Fact>
          )}
          {message.channels && <Fact label={t('channels')}>{message.channels.join(', ')}</Fact>}
          {message.tags && <Fact label={t('tags')}>{message.tags.join(', ')}</Fact>}
          {message.orderingKey && <Fact label={t('orderingKey')}>{message.orderingKey}</Fact>}
        </Facts>
      </Card>
      <Card title={t('payload')} actions={operator && message.payload !== null && erase}>
        <Body label={t('payload')} text={message.payload} />
      </Card>
    </div>
  );
}
