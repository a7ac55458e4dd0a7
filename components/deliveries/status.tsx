'use client';

import { ArrowDownToLine, Ban, Check, Clock, type LucideIcon, SkipForward, X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { DeliveryOut } from '@/api/schemas/delivery';
import { Badge } from '@/components/ui/badge';
import type { Tone } from '@/components/ui/tone';
import { causeOf } from '@/policy/diagnosis';

export const STATUS_LOOKS: Record<DeliveryOut['status'], { tone: Tone; icon: LucideIcon }> = {
  pending: { tone: 'accent', icon: Clock },
  succeeded: { tone: 'good', icon: Check },
  dead: { tone: 'bad', icon: X },
  skipped: { tone: 'warn', icon: SkipForward },
  dropped: { tone: 'warn', icon: ArrowDownToLine },
};

type Ended = Pick<DeliveryOut, 'status'> & Partial<Pick<DeliveryOut, 'lastError'>>;

/** Such a delivery is `dead`, though nothing went wrong. */
export const isCancelledByScript = ({ lastError }: Ended): boolean => lastError === 'script-cancelled';

export function useStatusLook(): (delivery: Ended) => { tone: Tone; icon: LucideIcon; name: string } {
  const t = useTranslations();
  return (delivery) =>
    isCancelledByScript(delivery)
      ? { tone: 'neutral', icon: Ban, name: t('shaping.cancelled.status') }
      : { ...STATUS_LOOKS[delivery.status], name: t(`deliveries.statuses.${delivery.status}`) };
}

export function DeliveryStatus({ delivery }: { delivery: Ended }): ReactNode {
  const { name, ...look } = useStatusLook()(delivery);
  return <Badge {...look}>{name}</Badge>;
}

/** Writes a result for people: a status code as it is, a cause in words. */
export function useResultName(): (result: string) => string {
  const t = useTranslations('deliveries.causes');
  return (result) => {
    const cause = causeOf(result);
    return cause ? t(cause) : result;
  };
}

/** Only the policy knows whether a 2xx succeeded, so the caller says. */
export function Result({ result, succeeded }: { result: string | number; succeeded: boolean }): ReactNode {
  const text = String(result);
  return (
    <Badge tone={succeeded ? 'good' : result === 'script-cancelled' ? 'neutral' : 'bad'} mono={!causeOf(text)}>
      {useResultName()(text)}
    </Badge>
  );
}
