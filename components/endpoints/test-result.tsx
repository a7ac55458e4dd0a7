'use client';

import { FlaskConical, X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import { type ReactNode, useEffect } from 'react';
import type { EndpointOut } from '@/api/schemas/endpoint';
import type { AnswerOf } from '@/client/routes';
import { useApp } from '@/components/data/use-viewer';
import { Diagnosis, DoubtHint, failureOf } from '@/components/deliveries/diagnosis';
import { isCancelledByScript, useResultName } from '@/components/deliveries/status';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { RelativeTime, useDuration } from '@/components/ui/time';
import { useEndpoint } from './use-endpoint';

/** A test's delivery. */
export type Tested = AnswerOf<'GET /app/{app_id}/delivery/{delivery_id}'>;

/** Whether the endpoint has been changed since, or a later attempt has gone the other way. */
function isOutdated({ at, url, succeeded }: Tested['attempts'][number], endpoint: EndpointOut): boolean {
  const { lastError, lastSuccessAt } = endpoint.health;
  const contraryAt = succeeded ? lastError?.at : lastSuccessAt;
  const isLater = (time: string | null | undefined): boolean => Date.parse(time ?? '') > Date.parse(at);
  // A page that has yet to hear of an earlier edit still shows the URL before it.
  const moved = url !== endpoint.url && Date.parse(endpoint.updatedAt) >= Date.parse(at);
  return moved || isLater(endpoint.updatedAt) || isLater(contraryAt);
}

export function TestResult({ tested, onGone }: { tested: Tested; onGone: () => void }): ReactNode {
  const t = useTranslations('endpoints.test');
  const [duration, resultName] = [useDuration(), useResultName()];
  const cancelled = useTranslations('shaping.cancelled');
  const { path } = useApp();
  const { endpoint } = useEndpoint();
  const [attempt] = tested.attempts;
  const outdated = !attempt || isOutdated(attempt, endpoint);
  useEffect(() => {
    if (outdated) onGone();
  }, [outdated, onGone]);
  if (outdated) return null;

  const failure = failureOf(attempt);
  const values = { result: resultName(failure.result), time: duration(attempt.durationMs) };
  return (
    <Banner
      role="status"
      tone={attempt.doubt || isCancelledByScript(tested) ? 'warn' : attempt.succeeded ? 'good' : 'bad'}
      icon={FlaskConical}
      title={isCancelledByScript(tested) ? cancelled('test') : t(attempt.succeeded ? 'succeeded' : 'failed', values)}
      actions={<Button variant="ghost" size="sm" icon={X} aria-label={t('dismiss')} onClick={onGone} />}
      below={
        attempt.succeeded ? (
          attempt.doubt && <DoubtHint doubt={attempt.doubt} />
        ) : (
          <Diagnosis failure={failure} policy={tested.policy} />
        )
      }
    >
      <p>
        {tested.eventType} · <RelativeTime at={attempt.at} /> ·{' '}
        <Link href={`${path}/deliveries/${tested.id}`} className="link">
          {t('open')}
        </Link>
      </p>
    </Banner>
  );
}
