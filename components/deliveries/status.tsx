'use client';

import { ArrowDownToLine, Check, Clock, type LucideIcon, SkipForward, X } from 'lucide-react';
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

export function DeliveryStatus({ status }: Pick<DeliveryOut, 'status'>): ReactNode {
  const t = useTranslations('deliveries.statuses');
  return <Badge {...STATUS_LOOKS[status]}>{t(status)}</Badge>;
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
    <Badge tone={succeeded ? 'good' : 'bad'} mono={!causeOf(text)}>
      {useResultName()(text)}
    </Badge>
  );
}
