'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { DeliveryOut } from '@/api/schemas/delivery';
import { RelativeTime } from '@/components/ui/time';

/** One sentence: why a delivery waits, or how it ended. */
export function Explanation({ delivery }: { delivery: DeliveryOut }): ReactNode {
  const t = useTranslations('deliveries');
  const { nextAttemptAt, attemptCount: count } = delivery;
  switch (delivery.status) {
    case 'pending':
      return (
        <>
          {t(`waiting.${delivery.waitingFor ?? 'turn'}`)}{' '}
          {nextAttemptAt &&
            delivery.waitingFor !== 'turn' &&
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
