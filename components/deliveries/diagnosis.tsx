'use client';

import { Stethoscope } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { AttemptOut, DeliveryOut } from '@/api/schemas/delivery';
import { SectionLink } from '@/components/branding/section-link';
import { useIsOpen } from '@/components/branding/use-brand';
import { useRead } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { useDuration } from '@/components/ui/time';
import { diagnose, type Failure } from '@/policy/diagnosis';
import type { Doubt } from '@/policy/doubt';
import { verdictOf } from '@/policy/retry';
import { compilePolicy } from '@/policy/schema';

export interface ShownFailure extends Failure {
  /** Where a redirect pointed. */
  location?: string;
  /** How long the attempt was given, where that is known. Today's policy may not be the one that timed it out. */
  limit?: { of: 'attempt' | 'hook'; ms: number };
}

export function failureOf(
  { statusCode, error, errorDetail, responseHeaders, durationMs }: AttemptOut,
  call?: DeliveryOut['hookCall'],
): ShownFailure {
  return {
    result: String(statusCode ?? error),
    detail: errorDetail,
    unreadable: statusCode !== null && error !== null,
    location: responseHeaders?.location,
    limit: { of: call ? 'hook' : 'attempt', ms: call?.timeoutMs ?? durationMs },
  };
}

/** What went wrong, and what to do about it. */
export function Diagnosis({ failure, policy }: { failure: ShownFailure; policy: string }): ReactNode {
  const t = useTranslations('deliveries');
  const format = useFormatter();
  const duration = useDuration();
  const { path } = useApp();
  const diagnosis = diagnose(failure);
  const params = { name: policy };
  const unnamed = !useIsOpen()('policy') && diagnosis === 'wrong-success';
  const rules = useRead('/policy/{name}', { params, enabled: diagnosis === 'wrong-success' && !unnamed }).data
    ?.document;
  const outcome = { kind: 'answered', status: Number(failure.result) } as const;
  const acceptedToday = rules && verdictOf(compilePolicy(rules), outcome) === 'success';
  const named = diagnosis === 'wrong-success' && acceptedToday ? 'former-wrong-success' : diagnosis;
  const wording = unnamed ? 'unnamed-wrong-success' : named;
  const values = {
    result: failure.result,
    policy,
    success: rules ? format.list(rules.success, { type: 'disjunction' }) : '…',
    limitOf: failure.limit?.of ?? 'unknown',
    timeout: duration(failure.limit?.ms ?? 0),
    guide: (text: ReactNode) => <SectionLink href={`${path}/guide`}>{text}</SectionLink>,
  };

  return (
    <Advice
      cause={t(`diagnoses.${wording}.cause`, { result: failure.result })}
      cure={t.rich(`diagnoses.${wording}.cure`, values)}
    >
      {diagnosis === 'redirect' && failure.location && (
        <p>
          {t('redirectTarget')} <code className="text-xs">{failure.location}</code>
        </p>
      )}
      {failure.detail && diagnosis !== 'script-cancelled' && (
        <p className="pt-1 font-mono text-xs text-muted">{failure.detail}</p>
      )}
    </Advice>
  );
}

/** On a success that looks like none. */
export function DoubtHint({ doubt }: { doubt: Doubt }): ReactNode {
  const t = useTranslations('receiver.doubts');
  return <Advice cause={t(`${doubt}.cause`)} cure={t(`${doubt}.cure`)} />;
}

function Advice({ cause, cure, children }: { cause: string; cure: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <div className="flex gap-2.5 rounded-md border bg-surface px-3 py-2.5 text-left">
      <Stethoscope className="mt-0.5 text-muted" />
      <div className="min-w-0 space-y-0.5 wrap-anywhere">
        <p className="font-medium">{cause}</p>
        <p className="max-w-3xl text-muted">{cure}</p>
        {children}
      </div>
    </div>
  );
}
