'use client';

import { RotateCw } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { DeliveryOut } from '@/api/schemas/delivery';
import { useAction } from '@/components/data/action';
import { Button } from '@/components/ui/button';
import type { Tone } from '@/components/ui/tone';

/** Says what came of sending a message again, given the delivery that answered and the waiting copy known before. */
export function useSentText(): (sent: DeliveryOut, waitingId?: string) => string | [string, Tone] {
  const t = useTranslations('deliveries');
  return ({ id, status, waitingFor, attemptCount }, waitingId) => {
    if (status === 'succeeded') return t('sent.arrived');
    if (status !== 'pending') return [t('sent.failed'), 'warn'];
    if (waitingFor && waitingFor !== 'turn')
      return [t('sent.waits', { why: t(`waitingBriefly.${waitingFor}`) }), 'warn'];
    return t(id === waitingId || attemptCount > 0 ? 'sent.copy' : 'sent.new');
  };
}

interface RedeliverProps {
  delivery: DeliveryOut;
  inRow?: boolean;
  onDone?: (sent: DeliveryOut) => void;
}

/** Nothing, where the call would be refused. */
export function Redeliver({ delivery, inRow, onDone }: RedeliverProps): ReactNode {
  const t = useTranslations('deliveries');
  const sentText = useSentText();
  const { id, appId, kind, status, erased, retractedAt, endpointDisabled, arrived, sentAgainAs } = delivery;
  const redeliver = useAction(
    (api) => api('POST /app/{app_id}/delivery/{delivery_id}/redeliver', { params: { app_id: appId, delivery_id: id } }),
    { done: (sent) => sentText(sent, sentAgainAs?.id), onDone },
  );
  if (kind !== 'message' || status === 'pending' || erased || retractedAt || endpointDisabled) return null;
  const needed = !arrived && !sentAgainAs;
  const [loud, quiet] = inRow ? (['secondary', 'ghost'] as const) : (['primary', 'secondary'] as const);
  return (
    <Button
      size={inRow ? 'sm' : 'md'}
      variant={needed ? loud : quiet}
      icon={RotateCw}
      busy={redeliver.busy}
      onClick={() => redeliver.run()}
    >
      <span className={inRow ? 'max-sm:sr-only' : undefined}>{t('redeliver')}</span>
    </Button>
  );
}
