'use client';

import { Send, Webhook } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { MessageFateOut, MessageFatesOut } from '@/api/schemas/fate';
import { api } from '@/components/data/api';
import { useAction, useApi } from '@/components/data/use-api';
import { useApp } from '@/components/data/use-viewer';
import { Explanation } from '@/components/deliveries/explanation';
import { DeliveryStatus } from '@/components/deliveries/status';
import { endpointName } from '@/components/endpoints/name';
import { Badge } from '@/components/ui/badge';
import { Button, ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Empty, Loaded } from '@/components/ui/states';

type Absence = Exclude<MessageFateOut['fate'], NonNullable<MessageFateOut['delivery']>['status']>;

/** For each endpoint, what became of the message there, or why it was never owed to it. */
export function Fates({ route }: { route: string }): ReactNode {
  const t = useTranslations('messages');
  const fates = useApi<MessageFatesOut>(`${route}/fate`, { live: true });
  return (
    <Card title={t('fatesTitle')} description={t('fatesDescription')} flush>
      <Loaded query={fates}>
        {({ data }) =>
          data.length === 0 ? (
            <Empty icon={Webhook} title={t('noEndpoints')} />
          ) : (
            <ul className="divide-y">
              {data.map((fate) => (
                <Fate key={fate.endpointId} fate={fate} route={route} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}

function Fate({ fate, route }: { fate: MessageFateOut; route: string }): ReactNode {
  const t = useTranslations('messages');
  const { path, canWrite } = useApp();
  const { endpointId, delivery } = fate;
  const absence = fate.fate as Absence;
  const send = useAction(() => api('POST', `${route}/endpoint/${endpointId}/resend`), { done: t('sent') });
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
      <div className="min-w-0 grow basis-64">
        <p className="flex items-center gap-2">
          <Link href={`${path}/endpoints/${endpointId}`} className="truncate font-medium hover:underline">
            {endpointName({ description: fate.description, url: fate.endpointUrl })}
          </Link>
          {delivery ? <DeliveryStatus status={delivery.status} /> : <Badge>{t(`absences.${absence}.name`)}</Badge>}
        </p>
        <p className="mt-0.5 text-muted">
          {delivery ? <Explanation delivery={delivery} /> : t(`absences.${absence}.why`)}
        </p>
      </div>
      <div className="flex gap-2">
        {canWrite && fate.canSend && fate.fate !== 'succeeded' && (
          <Button size="sm" icon={Send} busy={send.isPending} onClick={() => send.mutate()}>
            {t('sendNow')}
          </Button>
        )}
        {delivery && (
          <ButtonLink size="sm" href={`${path}/deliveries/${delivery.id}`} prefetch={false}>
            {t('openDelivery')}
          </ButtonLink>
        )}
      </div>
    </li>
  );
}
