'use client';

import { useTranslations } from 'next-intl';
import { type ReactNode, useMemo } from 'react';
import { useDuration } from '@/components/ui/time';
import { compilePolicy, type PolicyDocument } from '@/policy/schema';
import { longestOutage } from '@/policy/simulator/longest-outage';

export function OutageSurvived({ document }: { document: PolicyDocument }): ReactNode {
  const t = useTranslations('lab.outage');
  const { lengthMs, orMore } = useMemo(() => longestOutage(compilePolicy(document)), [document]);
  const time = useDuration()(lengthMs);
  if (orMore) return t('orMore', { time });
  return lengthMs === 0 ? t('none') : time;
}
