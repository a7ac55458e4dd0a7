'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { HealthOut } from '@/api/schemas/health';
import type { PolicyOut } from '@/api/schemas/policy';
import { useApi } from '@/components/data/use-api';
import { Diagnosis } from '@/components/deliveries/diagnosis';
import { Banner } from '@/components/ui/banner';
import { useCountValues } from '@/components/ui/numbers';
import { Countdown, RelativeTime } from '@/components/ui/time';
import { HEALTH_LOOKS, wasStoppedByHand } from './health-badge';
import { Remedy } from './remedies';
import { useEndpoint } from './use-endpoint';
import { useMissed } from './use-missed';

/** What happened, since when, what comes next, and the button that mends it. */
export function HealthBanner(): ReactNode {
  const t = useTranslations('endpoints.health');
  const countValues = useCountValues();
  const { endpoint, route, policy, canWrite } = useEndpoint();
  const { missed, waiting } = useMissed() ?? {};
  const { health } = endpoint;
  const { state, since, lastError, nextProbeAt, disablesAt } = health;
  const tripped = state === 'open' || state === 'half-open';
  const rules = useApi<PolicyOut>(tripped ? `/policy/${encodeURIComponent(policy)}` : null).data?.document;
  if (state === 'healthy') return null;

  const hastenable = state !== 'paused' && state !== 'disabled' && waiting && waiting.count > 0;
  const remedy = state === 'disabled' ? 'activate' : state === 'paused' ? 'resume' : hastenable && 'sendNow';
  return (
    <Banner
      {...HEALTH_LOOKS[state]}
      title={t.rich(`titles.${state}`, { time: () => since && <RelativeTime at={since} /> })}
      actions={
        canWrite &&
        remedy && (
          <Remedy key={remedy} name={remedy} route={route} variant={remedy === 'sendNow' ? 'secondary' : 'primary'} />
        )
      }
      below={lastError && !wasStoppedByHand(health) && <Diagnosis failure={lastError} policy={policy} />}
    >
      <p className="max-w-3xl">
        <Cause health={health} /> {rules?.breaker && t(`whileOpen.${rules.breaker.whileOpen}`)}
        {state === 'disabled' && missed && missed.count > 0 && t('missed', countValues(missed))}{' '}
        {hastenable && t('waiting', countValues(waiting))}
      </p>
      {(nextProbeAt ?? disablesAt) && (
        <p className="flex flex-wrap gap-x-5 font-medium">
          {nextProbeAt && (
            <span>{t.rich('nextProbe', { time: () => <Countdown to={nextProbeAt} due={t('probeDue')} /> })}</span>
          )}
          {disablesAt && (
            <span>{t.rich('disables', { time: () => <Countdown to={disablesAt} due={t('disableDue')} /> })}</span>
          )}
        </p>
      )}
    </Banner>
  );
}

function Cause({ health: { state, disabledReason, breakerCause, consecutiveDead } }: { health: HealthOut }): ReactNode {
  const t = useTranslations('endpoints.health');
  if (disabledReason) return `${t(`reasons.${disabledReason}`)} ${t('whileDisabled')}`;
  if (state === 'paused') return t('whilePaused');
  return breakerCause ? t(`reasons.${breakerCause}`) : t('whileFailing', { count: consecutiveDead });
}
