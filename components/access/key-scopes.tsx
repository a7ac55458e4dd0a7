'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useWatch } from 'react-hook-form';
import type { KeyOut } from '@/api/schemas/access';
import { useRead } from '@/components/data/read';
import { Badge } from '@/components/ui/badge';
import { CheckField, SelectField, TextField, useMistake } from '@/components/ui/form';
import { KEY_SCOPES, type KeyScope } from '@/policy/access';

/** A new key's form. Most keys are a publisher's, which needs no more. */
export const PUBLISHER: { reach: 'some' | 'all'; scopes: KeyScope[]; appId: string } = {
  reach: 'some',
  scopes: ['publish'],
  appId: '',
};

function ScopeChoices(): ReactNode {
  const t = useTranslations('access.scopes');
  const mistake = useMistake('scopes');
  return (
    <fieldset aria-label={t('label')} className="grid min-w-0 gap-1">
      {KEY_SCOPES.map((scope) => (
        <CheckField
          key={scope}
          name="scopes"
          value={scope}
          label={
            <span className="py-0.5 pl-1">
              <span className="block font-medium">{t(`names.${scope}`)}</span>
              <span className="block text-xs text-muted">{t(`hints.${scope}`)}</span>
            </span>
          }
        />
      ))}
      {mistake && (
        <p role="alert" className="text-xs text-bad">
          {mistake}
        </p>
      )}
    </fieldset>
  );
}

export function ScopeFields(): ReactNode {
  const t = useTranslations('access.scopes');
  const some = useWatch<typeof PUBLISHER, 'reach'>({ name: 'reach' }) === 'some';
  return (
    <>
      <SelectField name="reach" label={t('label')} hint={!some && t('allHint')}>
        <option value="some">{t('some')}</option>
        <option value="all">{t('all')}</option>
      </SelectField>
      {some && <ScopeChoices />}
      {some && <TextField name="appId" label={t('application')} hint={t('applicationHint')} />}
    </>
  );
}

function OnlyIn({ appId }: { appId: string }): ReactNode {
  const t = useTranslations('access.scopes');
  const { data } = useRead('/app/{app_id}', { params: { app_id: appId } });
  return (
    <span className="block max-w-48 truncate text-xs text-muted">{t('onlyIn', { name: data?.name ?? appId })}</span>
  );
}

export function KeyReach({ scopes, appId }: KeyOut): ReactNode {
  const t = useTranslations('access.scopes');
  return (
    <>
      <span className="inline-flex flex-wrap gap-1 sm:flex-nowrap">
        {scopes?.map((scope) => <Badge key={scope}>{t(`names.${scope}`)}</Badge>) ?? (
          <Badge tone="accent">{t('all')}</Badge>
        )}
      </span>
      {appId && <OnlyIn appId={appId} />}
    </>
  );
}
