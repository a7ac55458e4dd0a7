'use client';

import { Scissors } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { AttemptOut } from '@/api/schemas/delivery';
import { useUrlState } from '@/components/data/use-url-state';
import { useApp } from '@/components/data/use-viewer';
import { Card } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/code-block';
import { CopyButton } from '@/components/ui/copy';
import { JsonBlock } from '@/components/ui/json-block';
import { Segmented } from '@/components/ui/tabs';
import { useDuration } from '@/components/ui/time';
import { curlCommand } from './curl';
import { Result } from './status';

export function RequestCard({ attempt, body }: { attempt: AttemptOut | undefined; body: string | null }): ReactNode {
  const t = useTranslations('deliveries.request');
  const withheld = useTranslations('endpoints.withheld');
  const { canWrite } = useApp();
  return (
    <Card
      title={t('title')}
      description={attempt ? !canWrite && withheld('request') : t('unsent')}
      actions={
        canWrite &&
        attempt &&
        body !== null && (
          <CopyButton text={curlCommand(attempt.url, attempt.requestHeaders, body)}>{t('curl')}</CopyButton>
        )
      }
    >
      <div className="grid grid-cols-1 gap-4">
        {attempt && (
          <div className="grid grid-cols-1 gap-2">
            <p className="font-mono text-xs wrap-anywhere">
              <span className="font-semibold">POST</span> {attempt.url}
            </p>
            <HeaderList headers={attempt.requestHeaders} />
          </div>
        )}
        <Body label={t('body')} text={body} />
      </div>
    </Card>
  );
}

/** A payload, formatted or byte for byte. Null is one that was erased. */
export function Body({ label, text }: { label: string; text: string | null }): ReactNode {
  const t = useTranslations('deliveries.request');
  const [{ body: view }, change] = useUrlState({ body: 'formatted' });
  if (text === null) return <p className="text-muted">{t('erased')}</p>;
  return (
    <div className="grid grid-cols-1 gap-2">
      <div className="flex items-center justify-between gap-3">
        <p className="text-xs text-muted">{t('bytes', { count: new Blob([text]).size })}</p>
        <Segmented
          label={t('view')}
          value={view}
          onChange={(body) => change({ body })}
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
  return (
    <Card
      title={t('title', { number: attempt.number })}
      description={!canWrite && statusCode !== null && withheld('response')}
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
          <p className="text-muted">{t(statusCode === null ? 'none' : erased ? 'erased' : 'empty')}</p>
        )}
        {statusCode === null && attempt.errorDetail && (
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
