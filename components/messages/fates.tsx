'use client';

import { Send, Webhook } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { MessageFateOut } from '@/api/schemas/fate';
import { useAction } from '@/components/data/action';
import { useApp } from '@/components/data/use-viewer';
import { DeliveryMark } from '@/components/deliveries/delivery-table';
import { Explanation } from '@/components/deliveries/explanation';
import { useSentText } from '@/components/deliveries/redeliver';
import { DeliveryStatus, STATUS_LOOKS } from '@/components/deliveries/status';
import { endpointName } from '@/components/endpoints/name';
import { Badge } from '@/components/ui/badge';
import { Button, ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Empty } from '@/components/ui/states';

/** For each endpoint, what became of a message there, or why it was never owed to it. */
export function Fates({ fates }: { fates: MessageFateOut[] }): ReactNode {
  const t = useTranslations('messages');
  return (
    <Card title={t('fatesTitle')} description={t('fatesDescription')} flush>
      {fates.length === 0 ? (
        <Empty icon={Webhook} title={t('noEndpoints')} />
      ) : (
        <ul className="divide-y">
          {fates.map((fate) => (
            <Fate key={fate.endpointId} fate={fate} />
          ))}
        </ul>
      )}
    </Card>
  );
}

function isAbsence(fate: MessageFateOut['fate']): fate is Exclude<typeof fate, keyof typeof STATUS_LOOKS> {
  return !(fate in STATUS_LOOKS);
}

function Fate({ fate }: { fate: MessageFateOut }): ReactNode {
  const t = useTranslations('messages');
  const { path, params, canWrite } = useApp();
  const { msgId, endpointId, delivery } = fate;
  const absence = isAbsence(fate.fate) && fate.fate;
  const send = useAction(
    (api) =>
      api('POST /app/{app_id}/msg/{msg_id}/endpoint/{endpoint_id}/resend', {
        params: { ...params, msg_id: msgId, endpoint_id: endpointId },
      }),
    { done: useSentText() },
  );
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
      <div className="min-w-0 grow basis-64">
        <p className="flex items-center gap-2">
          <Link href={`${path}/endpoints/${endpointId}`} className="truncate font-medium hover:underline">
            {endpointName({ description: fate.description, url: fate.endpointUrl })}
          </Link>
          {delivery && <DeliveryStatus delivery={delivery} />}
          {delivery && <DeliveryMark delivery={delivery} />}
          {absence && <Badge>{t(`absences.${absence}.name`)}</Badge>}
        </p>
        <p className="mt-0.5 text-muted">
          {delivery && <Explanation delivery={delivery} />}
          {absence && t(`absences.${absence}.why`)}
        </p>
        {delivery?.arrived && delivery.status !== 'succeeded' && <p className="text-muted">{t('hadArrived')}</p>}
      </div>
      <div className="flex gap-2">
        {canWrite && fate.canSend && !delivery?.arrived && (
          <Button size="sm" icon={Send} busy={send.busy} onClick={() => send.run()}>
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
