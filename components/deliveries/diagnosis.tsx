'use client';

import { Stethoscope } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { AttemptOut } from '@/api/schemas/delivery';
import type { PolicyOut } from '@/api/schemas/policy';
import { useApi } from '@/components/data/use-api';
import { useApp } from '@/components/data/use-viewer';
import { useDuration } from '@/components/ui/time';
import { diagnose, type Failure } from '@/policy/diagnosis';
import { parseDuration } from '@/policy/time';

export interface ShownFailure extends Failure {
  /** Where a redirect pointed. */
  location?: string;
}

export function failureOf({ statusCode, error, errorDetail, responseHeaders }: AttemptOut): ShownFailure {
  return {
    result: String(statusCode ?? error),
    detail: errorDetail,
    unreadable: statusCode !== null && error !== null,
    location: responseHeaders?.location,
  };
}

/** What went wrong, and what to do about it. */
export function Diagnosis({ failure, policy }: { failure: ShownFailure; policy: string }): ReactNode {
  const t = useTranslations('deliveries');
  const format = useFormatter();
  const duration = useDuration();
  const { path } = useApp();
  const diagnosis = diagnose(failure);
  const quotesPolicy = diagnosis === 'wrong-success' || diagnosis === 'timeout';
  const rules = useApi<PolicyOut>(quotesPolicy ? `/policy/${encodeURIComponent(policy)}` : null).data?.document;
  const values = {
    result: failure.result,
    policy,
    success: rules ? format.list(rules.success, { type: 'disjunction' }) : '…',
    timeout: rules ? duration(parseDuration(rules.timeout) ?? 0) : '…',
    guide: (text: ReactNode) => (
      <Link href={`${path}/guide`} className="link">
        {text}
      </Link>
    ),
  };

  return (
    <div className="flex gap-2.5 rounded-md border bg-surface px-3 py-2.5 text-left">
      <Stethoscope className="mt-0.5 text-muted" />
      <div className="min-w-0 space-y-0.5 wrap-anywhere">
        <p className="font-medium">{t(`diagnoses.${diagnosis}.cause`, { result: failure.result })}</p>
        <p className="max-w-3xl text-muted">{t.rich(`diagnoses.${diagnosis}.cure`, values)}</p>
        {diagnosis === 'redirect' && failure.location && (
          <p>
            {t('redirectTarget')} <code className="text-xs">{failure.location}</code>
          </p>
        )}
        {failure.detail && <p className="pt-1 font-mono text-xs text-muted">{failure.detail}</p>}
      </div>
    </div>
  );
}
