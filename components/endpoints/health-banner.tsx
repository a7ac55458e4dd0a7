'use client';

import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { HealthOut } from '@/api/schemas/health';
import { Diagnosis } from '@/components/deliveries/diagnosis';
import { useResultName } from '@/components/deliveries/status';
import { Banner } from '@/components/ui/banner';
import { useCountValues } from '@/components/ui/numbers';
import { Countdown, RelativeTime, useDuration } from '@/components/ui/time';
import { HEALTH_LOOKS, wasStoppedByHand } from './health-badge';
import { Remedy } from './remedies';
import { useEndpoint, useEndpointStatus } from './use-endpoint';

/** What happened, since when, what comes next, and the button that mends it. */
export function HealthBanner(): ReactNode {
  const t = useTranslations('endpoints.health');
  const countValues = useCountValues();
  const { endpoint, policy, canWrite } = useEndpoint();
  const { missed, waiting, probeAt, whileOpen } = useEndpointStatus();
  const { health } = endpoint;
  const { state, since, lastError, disablesAt } = health;
  if (state === 'healthy') return null;

  const tripped = state === 'open' || state === 'half-open';
  const hastenable = (state === 'open' || state === 'failing') && waiting.count > 0;
  const remedy = state === 'disabled' ? 'activate' : state === 'paused' ? 'resume' : hastenable && 'sendNow';
  return (
    <Banner
      {...HEALTH_LOOKS[state]}
      title={t.rich(`titles.${state}`, { time: () => since && <RelativeTime at={since} /> })}
      actions={
        canWrite &&
        remedy && <Remedy key={remedy} name={remedy} variant={remedy === 'sendNow' ? 'secondary' : 'primary'} />
      }
      below={
        lastError &&
        !wasStoppedByHand(health) &&
        (lastError.oldUrl ? (
          <OldError result={lastError.result} />
        ) : (
          !health.confirmed && <Diagnosis failure={lastError} policy={policy} />
        ))
      }
    >
      <p className="max-w-3xl">
        <Cause health={health} /> {tripped && whileOpen && t(`whileOpen.${whileOpen}`)}
        {state === 'disabled' && missed.count > 0 && t('missed', countValues(missed))}{' '}
        {state !== 'disabled' && waiting.count > 0 && t('waiting', countValues(waiting))}
      </p>
      {tripped && (
        <p className="flex flex-wrap gap-x-5 font-medium empty:hidden">
          {state === 'open' && (
            <span>
              {probeAt ? (
                t.rich('nextProbe', { time: () => <Countdown to={probeAt} due={t('probeDue')} /> })
              ) : (
                <NoProbeYet at={health.nextProbeAt} />
              )}
            </span>
          )}
          {disablesAt && (
            <span>{t.rich('disables', { time: () => <Countdown to={disablesAt} due={t('disableDue')} /> })}</span>
          )}
        </p>
      )}
    </Banner>
  );
}

/** With nothing pending, the cooldown's end only lets the next message through. */
function NoProbeYet({ at }: { at: string | null }): ReactNode {
  const t = useTranslations('endpoints.health');
  return at && t.rich('nextProbe', { time: () => <Countdown to={at} due={t('probeNeedsDelivery')} /> });
}

function OldError({ result }: { result: string }): ReactNode {
  const t = useTranslations('endpoints.health');
  return <p className="text-muted">{t('oldUrl', { result: useResultName()(result) })}</p>;
}

function useLimit(): string {
  const t = useTranslations('endpoints.health.limits');
  const [format, duration] = [useFormatter(), useDuration()];
  const { threshold } = useEndpointStatus();
  if (!threshold) return '';
  if (threshold.of === 'consecutive-dead') return t(threshold.of, { count: threshold.count });
  if (threshold.of === 'open-too-long') return t(threshold.of, { time: duration(threshold.ms) });
  const rate = format.number(threshold.rate, { style: 'percent', maximumFractionDigits: 2 });
  return t(threshold.of, { rate, count: threshold.minAttempts, time: duration(threshold.ms) });
}

function Cause({ health: { state, disabledReason, breakerCause, consecutiveDead } }: { health: HealthOut }): ReactNode {
  const t = useTranslations('endpoints.health');
  const limit = useLimit();
  if (disabledReason) return `${t(`reasons.${disabledReason}`)} ${limit} ${t('whileDisabled')}`;
  if (state === 'paused') return t(breakerCause ? 'whilePausedAndOpen' : 'whilePaused');
  return breakerCause ? `${t(`reasons.${breakerCause}`)} ${limit}` : t('whileFailing', { count: consecutiveDead });
}
