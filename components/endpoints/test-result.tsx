'use client';

import type { UseMutationResult } from '@tanstack/react-query';
import { FlaskConical, X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { DeliveryDetailOut } from '@/api/schemas/delivery';
import type { TestOut } from '@/api/schemas/health';
import { api } from '@/components/data/api';
import { useAction } from '@/components/data/use-api';
import { useApp } from '@/components/data/use-viewer';
import { Diagnosis, failureOf } from '@/components/deliveries/diagnosis';
import { useResultName } from '@/components/deliveries/status';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Select } from '@/components/ui/fields';
import { useDuration } from '@/components/ui/time';
import { useEndpoint } from './use-endpoint';
import { useEventTypeNames } from './use-event-type-names';

/** Its input is an event type, or empty for the endpoint's default. */
type Test = UseMutationResult<DeliveryDetailOut, Error, string>;

export function useTest(): Test {
  const { path } = useApp();
  const { route } = useEndpoint();
  return useAction(async (eventType: string) => {
    const { deliveryId } = await api<TestOut>('POST', `${route}/test`, { eventType: eventType || null });
    return api<DeliveryDetailOut>('GET', `${path}/delivery/${deliveryId}`);
  });
}

export function TestResult({ test }: { test: Test }): ReactNode {
  const t = useTranslations('endpoints.test');
  const duration = useDuration();
  const resultName = useResultName();
  const { path } = useApp();
  const names = useEventTypeNames();
  if (test.isIdle || test.isError) return null;

  const delivery = test.data;
  const attempt = delivery?.attempts[0];
  const actions = (
    <>
      {names.length > 0 && (
        <Select
          aria-label={t('type')}
          value={test.variables}
          onChange={(event) => test.mutate(event.target.value)}
          className="w-44"
        >
          <option value="">{t('otherType')}</option>
          {names.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      )}
      <Button variant="ghost" icon={X} aria-label={t('dismiss')} onClick={test.reset} />
    </>
  );
  if (!delivery || !attempt) return <Banner role="status" icon={FlaskConical} title={t('sending')} actions={actions} />;

  const failure = failureOf(attempt);
  const values = { result: resultName(failure.result), time: duration(attempt.durationMs) };
  return (
    <Banner
      role="status"
      tone={attempt.succeeded ? 'good' : 'bad'}
      icon={FlaskConical}
      title={
        <>
          {t(attempt.succeeded ? 'succeeded' : 'failed', values)}{' '}
          <Link href={`${path}/deliveries/${delivery.id}`} className="link font-normal">
            {t('open')}
          </Link>
        </>
      }
      actions={actions}
      below={!attempt.succeeded && <Diagnosis failure={failure} policy={delivery.policy} />}
    />
  );
}
