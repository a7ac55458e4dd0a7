'use client';

import { Ban, Zap } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import type { DeliveryOut } from '@/api/schemas/delivery';
import { useAction } from '@/components/data/action';
import { useApp } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';
import { Redeliver } from './redeliver';

type RetryResult = 'tried' | 'ended' | 'going' | Exclude<DeliveryOut['waitingFor'], 'turn' | 'backoff' | null>;

/** A quick receiver may have answered before the API did. */
function retryResult({ attemptCount, waitingFor, inFlight }: DeliveryOut, attemptsBefore: number): RetryResult {
  if (attemptCount > attemptsBefore || waitingFor === 'backoff') return 'tried';
  if (waitingFor === null) return 'ended';
  return inFlight || waitingFor === 'turn' ? 'going' : waitingFor;
}

export function DeliveryActions({ delivery }: { delivery: DeliveryOut }): ReactNode {
  const t = useTranslations('deliveries');
  const router = useRouter();
  const { path, params: app } = useApp();
  const params = { ...app, delivery_id: delivery.id };
  const retry = useAction(
    async (api, attemptsBefore: number) => {
      const after = await api('POST /app/{app_id}/delivery/{delivery_id}/retry-now', { params });
      return retryResult(after, attemptsBefore);
    },
    { done: (result) => [t(`retried.${result}`), result === 'going' || result === 'tried' ? 'good' : 'warn'] },
  );

  if (delivery.status !== 'pending') {
    return <Redeliver delivery={delivery} onDone={({ id }) => router.push(`${path}/deliveries/${id}`)} />;
  }
  return (
    <>
      <Confirm
        trigger={<Button icon={Ban}>{t('giveUp.action')}</Button>}
        title={t('giveUp.title')}
        description={t(delivery.inFlight ? 'giveUp.inFlight' : 'giveUp.description')}
        action={t('giveUp.action')}
        onConfirm={(api) => api('POST /app/{app_id}/delivery/{delivery_id}/give-up', { params })}
      />
      <Button
        variant="primary"
        icon={Zap}
        busy={retry.busy}
        disabled={delivery.inFlight}
        onClick={() => retry.run(delivery.attemptCount)}
      >
        {t('retryNow')}
      </Button>
    </>
  );
}
