'use client';

import { useTranslations } from 'next-intl';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { SectionLink } from '@/components/branding/section-link';
import { useBrand } from '@/components/branding/use-brand';
import { useWholeList } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { SourceIpsCard } from '@/components/endpoints/source-ips-card';
import { Card } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/code-block';
import { Page } from '@/components/ui/page';
import { Segmented } from '@/components/ui/tabs';
import { CheckCard } from './check-card';
import { publicKeyFiles } from './public-key-recipes';
import { type RecipeName, RECIPES, withPrefix } from './recipes';
import { SAMPLE_REQUEST } from './sample-request';

const STEPS = ['verify', 'answer', 'deduplicate', 'log', 'watch'] as const;

const RECIPE_NAMES = Object.keys(RECIPES) as RecipeName[];

const RECIPE = parseAsStringLiteral(RECIPE_NAMES).withDefault('express');

const SCHEMES = ['hmac', 'ed25519'] as const;
type Scheme = (typeof SCHEMES)[number];

/** `choose` is null where no endpoint signs with a key pair, so that there is nothing to choose. */
type Signing = { scheme: Scheme; choose: ((scheme: Scheme) => void) | null };

/** The one that was chosen, or else that of the endpoint which the check has. */
function useSigning(): Signing {
  const [chosen, choose] = useQueryState('signing', parseAsStringLiteral(SCHEMES));
  const [endpointId] = useQueryState('endpoint');
  const { data: endpoints = [] } = useWholeList('/app/{app_id}/endpoint', { params: useApp().params });
  const endpoint = endpoints.find(({ id }) => id === endpointId) ?? endpoints[0];
  const inUse = chosen !== null || endpoints.some(({ signing }) => signing === 'ed25519');
  return { scheme: chosen ?? endpoint?.signing ?? 'hmac', choose: inUse ? (next) => void choose(next) : null };
}

function Steps({ scheme }: { scheme: Scheme }): ReactNode {
  const t = useTranslations('alerts.guide.steps');
  const { path } = useApp();
  const linkTo =
    (page: string) =>
    (text: ReactNode): ReactNode => (
      <SectionLink className="link underline" href={`${path}/${page}`}>
        {text}
      </SectionLink>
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
            <p className="leading-6 text-muted">
              {t.rich(step === 'verify' && scheme === 'ed25519' ? 'verify.withPublicKey' : `${step}.text`, tags)}
            </p>
          </div>
        </li>
      ))}
    </ol>
  );
}

function Recipes({ scheme, choose }: Signing): ReactNode {
  const t = useTranslations('receiver.recipes');
  const { headerPrefix } = useBrand();
  const [recipe, setRecipe] = useQueryState('code', RECIPE);
  return (
    <Card title={t('title')} description={t('description')} className="xl:col-span-3">
      <div className="grid grid-cols-1 gap-4">
        <Segmented
          label={t('choice')}
          value={recipe}
          onChange={(next) => void setRecipe(next)}
          options={RECIPE_NAMES.map((value) => ({ value, label: RECIPES[value].label }))}
        />
        {choose && (
          <Segmented
            label={t('signing')}
            value={scheme}
            onChange={choose}
            options={SCHEMES.map((value) => ({ value, label: t(`schemes.${value}`) }))}
          />
        )}
        <p className="text-muted">{t(`${scheme === 'hmac' ? 'hints' : 'publicKeyHints'}.${recipe}`)}</p>
        {(scheme === 'hmac' ? RECIPES[recipe].files : publicKeyFiles(recipe)).map(({ name, code }) => (
          <div key={name} className="grid grid-cols-1 gap-1.5">
            <h3 className="font-mono text-xs font-medium">{name}</h3>
            <CodeBlock label={name} code={withPrefix(code, headerPrefix)} />
          </div>
        ))}
      </div>
    </Card>
  );
}

export function GuidePage(): ReactNode {
  const t = useTranslations('alerts.guide');
  const { canWrite } = useApp();
  const { headerPrefix } = useBrand();
  const signing = useSigning();
  const request = signing.scheme === 'hmac' ? SAMPLE_REQUEST : SAMPLE_REQUEST.replace('v1,', 'v1a,');
  return (
    <Page title={t('title')} description={t('description')}>
      <div className="grid grid-cols-1 items-start gap-5 xl:grid-cols-5">
        <div className="grid grid-cols-1 gap-5 xl:col-span-2">
          <Card flush>
            <Steps scheme={signing.scheme} />
          </Card>
          {canWrite && <CheckCard />}
          <SourceIpsCard />
          <Card title={t('request')} description={t('requestHint')}>
            <CodeBlock label={t('request')} code={withPrefix(request, headerPrefix)} wrap />
          </Card>
        </div>
        <Recipes {...signing} />
      </div>
    </Page>
  );
}
