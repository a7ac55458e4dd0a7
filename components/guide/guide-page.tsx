'use client';

import { useTranslations } from 'next-intl';
import Link from 'next/link';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { useApp } from '@/components/data/use-viewer';
import { Card } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/code-block';
import { Page } from '@/components/ui/page';
import { Segmented } from '@/components/ui/tabs';
import { NODE_RECEIVER, PYTHON_VERIFIER, SAMPLE_REQUEST } from './snippets';

const STEPS = ['verify', 'answer', 'deduplicate', 'log', 'watch'] as const;

const LANGUAGES = [
  { value: 'node', label: 'Node.js' },
  { value: 'python', label: 'Python' },
] as const;

const CODE = parseAsStringLiteral(LANGUAGES.map(({ value }) => value)).withDefault('node');

function Steps(): ReactNode {
  const t = useTranslations('alerts.guide.steps');
  const { path } = useApp();
  const linkTo =
    (page: string) =>
    (text: ReactNode): ReactNode => (
      <Link className="link underline" href={`${path}/${page}`}>
        {text}
      </Link>
    );
  const tags = {
    code: (text: ReactNode): ReactNode => (
      <code className="rounded-sm bg-sunken px-1 text-xs whitespace-nowrap text-ink">{text}</code>
    ),
    endpoints: linkTo('endpoints'),
    deliveries: linkTo('deliveries'),
    policy: linkTo('policy'),
    alerts: linkTo('alerts'),
  };
  return (
    <ol className="divide-y">
      {STEPS.map((step, index) => (
        <li key={step} className="flex gap-3 p-4">
          <span
            aria-hidden
            className="grid size-6 shrink-0 place-items-center rounded-full bg-accent-soft text-xs font-semibold text-accent"
          >
            {index + 1}
          </span>
          <div className="min-w-0 space-y-1">
            <h2 className="leading-6 font-semibold">{t(`${step}.title`)}</h2>
            <p className="leading-6 text-muted">{t.rich(`${step}.text`, tags)}</p>
          </div>
        </li>
      ))}
    </ol>
  );
}

export function GuidePage(): ReactNode {
  const t = useTranslations('alerts.guide');
  const [language, setLanguage] = useQueryState('code', CODE);
  return (
    <Page title={t('title')} description={t('description')}>
      <div className="grid grid-cols-1 items-start gap-5 xl:grid-cols-5">
        <Card flush className="xl:col-span-2">
          <Steps />
        </Card>
        <div className="grid grid-cols-1 gap-5 xl:col-span-3">
          <Card
            title={t(`${language}.title`)}
            description={t(`${language}.hint`)}
            actions={
              <Segmented
                label={t('language')}
                value={language}
                onChange={(next) => void setLanguage(next)}
                options={LANGUAGES}
              />
            }
          >
            <CodeBlock label={t(`${language}.title`)} code={language === 'node' ? NODE_RECEIVER : PYTHON_VERIFIER} />
          </Card>
          <Card title={t('request')} description={t('requestHint')}>
            <CodeBlock label={t('request')} code={SAMPLE_REQUEST} wrap />
          </Card>
        </div>
      </div>
    </Page>
  );
}
