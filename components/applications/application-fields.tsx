'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { ApplicationOut, ApplicationPatch } from '@/api/schemas/application';
import type { PolicyOut } from '@/api/schemas/policy';
import { fieldError } from '@/components/data/api';
import { useWholeList } from '@/components/data/use-whole-list';
import { Field, Input, Select } from '@/components/ui/fields';

export const APPLICATION_FIELDS = ['name', 'uid', 'policy', 'environment', 'throttleRate'];

/** A choice left on the server's default is left out. */
export function applicationOf(text: (name: string) => string): ApplicationPatch {
  return {
    name: text('name'),
    uid: text('uid') || null,
    policy: text('policy') || undefined,
    environment: (text('environment') || undefined) as ApplicationPatch['environment'],
  };
}

/** What only an operator may set. */
export function OperatorFields({ app, error }: { app?: ApplicationOut; error: Error | null }): ReactNode {
  const t = useTranslations('catalog.application');
  const environments = useTranslations('shell.environments');
  const policies = useWholeList<PolicyOut>('/policy').data?.map(({ name }) => name);
  const serverDefault = !app && <option value="">{t('serverDefault')}</option>;
  return (
    <>
      <Field label={t('uid')} hint={t('uidHint')} error={fieldError(error, 'uid')}>
        <Input name="uid" defaultValue={app?.uid ?? ''} autoComplete="off" className="font-mono" />
      </Field>
      <Field label={t('policy')} hint={t(app ? 'policyChangeHint' : 'policyHint')} error={fieldError(error, 'policy')}>
        <Select name="policy" defaultValue={app?.policy}>
          {serverDefault}
          {(policies ?? (app ? [app.policy] : [])).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </Field>
      <Field label={t('environment')} hint={t('environmentHint')} error={fieldError(error, 'environment')}>
        <Select name="environment" defaultValue={app?.environment}>
          {serverDefault}
          <option value="production">{environments('production')}</option>
          <option value="sandbox">{environments('sandbox')}</option>
        </Select>
      </Field>
    </>
  );
}
