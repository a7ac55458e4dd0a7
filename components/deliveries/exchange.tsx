'use client';

import { Scissors } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import type { AttemptOut } from '@/api/schemas/delivery';
import { useApp } from '@/components/data/use-viewer';
import { Card } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/code-block';
import { JsonBlock } from '@/components/ui/json-block';
import { Segmented } from '@/components/ui/tabs';
import { useDuration } from '@/components/ui/time';
import { Result } from './status';

const VIEW = parseAsStringLiteral(['formatted', 'raw']).withDefault('formatted');

/** A payload, formatted or byte for byte. Null is one that was erased. */
export function Body({ label, text }: { label: string; text: string | null }): ReactNode {
  const t = useTranslations('deliveries.request');
  const [view, setView] = useQueryState('body', VIEW);
  if (text === null) return <p className="text-muted">{t('erased')}</p>;
  return (
    <div className="grid grid-cols-1 gap-2">
      <div className="flex items-center justify-between gap-3">
        <p className="text-xs text-muted">{t('bytes', { count: new Blob([text]).size })}</p>
        <Segmented
          label={t('view')}
          value={view}
          onChange={(next) => void setView(next)}
          options={[
            { value: 'formatted', label: t('formatted') },
            { value: 'raw', label: t('raw') },
          ]}
        />
      </div>
      {view === 'raw' ? <CodeBlock label={label} code={text} wrap /> : <JsonBlock label={label} text={text} />}
    </div>
  );
}

export function ResponseCard({ attempt, erased }: { attempt: AttemptOut; erased: boolean }): ReactNode {
  const t = useTranslations('deliveries.response');
  const withheld = useTranslations('endpoints.withheld');
  const { canWrite } = useApp();
  const duration = useDuration();
  const { statusCode, error, responseHeaders, responseBody } = attempt;
  const unstored = statusCode !== null && responseBody === null && !erased && attempt.errorDetail !== null;
  const absent = responseBody === null || erased ? 'erased' : 'empty';
  return (
    <Card
      title={t('title', { number: attempt.number })}
      description={!canWrite && responseHeaders !== null && withheld('response')}
      actions={
        <>
          <span className="text-xs text-muted">{duration(attempt.durationMs)}</span>
          <Result result={statusCode ?? error ?? ''} succeeded={attempt.succeeded} />
        </>
      }
    >
      <div className="grid grid-cols-1 gap-3">
        {responseHeaders && <HeaderList headers={responseHeaders} />}
        {responseBody ? (
          <CodeBlock label={t('body')} code={responseBody} wrap />
        ) : (
          !unstored && <p className="text-muted">{t(statusCode === null && !responseHeaders ? 'none' : absent)}</p>
        )}
        {(statusCode === null || unstored) && attempt.errorDetail && (
          <p className="font-mono text-xs wrap-anywhere">{attempt.errorDetail}</p>
        )}
        {attempt.responseCut && (
          <p className="flex items-center gap-1.5 text-xs text-muted">
            <Scissors className="size-3.5" />
            {t('cut')}
          </p>
        )}
      </div>
    </Card>
  );
}

export function HeaderList({ headers }: { headers: Record<string, string> }): ReactNode {
  return (
    <dl className="grid grid-cols-[fit-content(45%)_minmax(0,1fr)] gap-x-4 font-mono text-xs leading-5">
      {Object.entries(headers).map(([name, value]) => (
        <div key={name} className="contents">
          <dt className="wrap-break-word text-muted">{name}</dt>
          <dd className="wrap-anywhere">{value}</dd>
        </div>
      ))}
    </dl>
  );
}
