'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { ApplicationOut } from '@/api/schemas/application';
import { placeMistakes } from '@/components/data/place-mistakes';
import { useWholeList } from '@/components/data/read';
import { SelectField, TextField } from '@/components/ui/form';

export const atUid = placeMistakes(({ reason }) => reason === 'uid-taken' && 'uid');

/** What only an operator may set. A new application may leave a choice empty, for the server's default. */
export function OperatorFields({ app }: { app?: ApplicationOut }): ReactNode {
  const t = useTranslations('catalog.application');
  const environments = useTranslations('shell.environments');
  const policies = useWholeList('/policy').data?.map(({ name }) => name) ?? [];
  const serverDefault = !app && <option value="">{t('serverDefault')}</option>;
  return (
    <>
      <TextField name="uid" label={t('uid')} hint={t('uidHint')} spellCheck={false} />
      <SelectField name="policy" label={t('policy')} hint={t(app ? 'policyChangeHint' : 'policyHint')}>
        {serverDefault}
        {[...new Set(app ? [...policies, app.policy] : policies)].map((name) => (
          <option key={name}>{name}</option>
        ))}
      </SelectField>
      <SelectField name="environment" label={t('environment')} hint={t('environmentHint')}>
        {serverDefault}
        <option value="production">{environments('production')}</option>
        <option value="sandbox">{environments('sandbox')}</option>
      </SelectField>
    </>
  );
}
