'use client';

import { Ban, Check, CircleDashed, type LucideIcon, Pause, Radar, TriangleAlert, Unplug } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { HealthOut } from '@/api/schemas/health';
import { Badge } from '@/components/ui/badge';
import type { Tone } from '@/components/ui/tone';
import type { HealthState } from '@/policy/health';

export const HEALTH_LOOKS: Record<HealthState, { tone: Tone; icon: LucideIcon }> = {
  healthy: { tone: 'good', icon: Check },
  failing: { tone: 'warn', icon: TriangleAlert },
  open: { tone: 'bad', icon: Unplug },
  'half-open': { tone: 'warn', icon: Radar },
  paused: { tone: 'neutral', icon: Pause },
  disabled: { tone: 'bad', icon: Ban },
};

/** Then its last failure, however recent, is not why it stopped. */
export function wasStoppedByHand({ state, disabledReason }: Pick<HealthOut, 'state' | 'disabledReason'>): boolean {
  return state === 'paused' || disabledReason === 'manual' || disabledReason === 'paused-too-long';
}

export const UNCONFIRMED_LOOK = { tone: 'neutral', icon: CircleDashed } as const;

export function HealthBadge({ state, confirmed = true }: { state: HealthState; confirmed?: boolean }): ReactNode {
  const t = useTranslations('endpoints.states');
  if (state === 'healthy' && !confirmed) return <Badge {...UNCONFIRMED_LOOK}>{t('unconfirmed')}</Badge>;
  return <Badge {...HEALTH_LOOKS[state]}>{t(state)}</Badge>;
}
