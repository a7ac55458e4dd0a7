'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { EndpointActivityOut } from '@/api/schemas/insights';

const HEIGHT = 22;
const STEP = 5;
// One failure among thousands of attempts should still be seen.
const LEAST_BAR = 2;

export function Sparkline({ hours }: { hours: EndpointActivityOut['sparkline'] }): ReactNode {
  const t = useTranslations('charts');
  const most = Math.max(...hours.map(({ attempts }) => attempts));
  const heightOf = (count: number): number => (count === 0 ? 0 : Math.max(LEAST_BAR, (HEIGHT * count) / most));
  const total = (field: 'attempts' | 'failures'): number => hours.reduce((sum, hour) => sum + hour[field], 0);
  return (
    <svg
      role="img"
      aria-label={t('sparkline', { attempts: total('attempts'), failures: total('failures') })}
      width={hours.length * STEP}
      height={HEIGHT}
    >
      {hours.map(({ attempts, failures }, index) => {
        const bar = (height: number, className: string): ReactNode => (
          <rect x={index * STEP} y={HEIGHT - height} width={STEP - 1.5} height={height} className={className} />
        );
        return (
          <g key={index}>
            {attempts === 0 && bar(1, 'fill-line-strong')}
            {attempts > failures && bar(heightOf(attempts), 'fill-chart-good')}
            {failures > 0 && bar(heightOf(failures), 'fill-chart-bad')}
          </g>
        );
      })}
    </svg>
  );
}
