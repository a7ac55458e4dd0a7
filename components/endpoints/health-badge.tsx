'use client';

import { Ban, Check, type LucideIcon, Pause, Radar, TriangleAlert, Unplug } from 'lucide-react';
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
export function wasStoppedByHand({ state, disabledReason }: HealthOut): boolean {
  return state === 'paused' || disabledReason === 'manual' || disabledReason === 'paused-too-long';
}

export function HealthBadge({ state }: { state: HealthState }): ReactNode {
  const t = useTranslations('endpoints.states');
  return <Badge {...HEALTH_LOOKS[state]}>{t(state)}</Badge>;
}
