'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { DeliveryOut } from '@/api/schemas/delivery';
import { RelativeTime, useNow } from '@/components/ui/time';
import { isCancelledByScript } from './status';

/** Why a delivery waits or how it ended, and whether its message was taken back. */
export function Explanation({ delivery }: { delivery: DeliveryOut }): ReactNode {
  const t = useTranslations('deliveries');
  return (
    <>
      <Standing delivery={delivery} />
      {delivery.retractedAt && ` ${t('retracted')}`}
    </>
  );
}

function Standing({ delivery }: { delivery: DeliveryOut }): ReactNode {
  const t = useTranslations('deliveries');
  const cancelled = useTranslations('shaping.cancelled');
  const now = useNow();
  const { nextAttemptAt, attemptCount: count, hookCall, status } = delivery;
  if (hookCall) {
    const { source, notCalled, decision, probe } = hookCall;
    return (
      <>
        {t(`call.${notCalled ?? source}`)} {t(`call.told.${source}`, { decision })}{' '}
        {probe && t('call.probe', { status })}
      </>
    );
  }
  if (isCancelledByScript(delivery)) return cancelled('why');
  switch (status) {
    case 'pending':
      if (delivery.inFlight) return t('inFlight', { number: count + 1 });
      return (
        <>
          {t(`waiting.${delivery.waitingFor ?? 'turn'}`)}{' '}
          {nextAttemptAt &&
            Date.parse(nextAttemptAt) > now &&
            t.rich('nextAttempt', { time: () => <RelativeTime at={nextAttemptAt} /> })}
        </>
      );
    case 'succeeded':
      return t('succeeded', { count });
    case 'dead':
      return t(`dead.${delivery.deadReason ?? 'exhausted'}`, { count });
    case 'skipped':
      return t(`skipped.${delivery.skipReason ?? 'disabled'}`);
    case 'dropped':
      return t('dropped', { capClass: delivery.capClass ?? '', count: delivery.capCount ?? 0 });
  }
}
