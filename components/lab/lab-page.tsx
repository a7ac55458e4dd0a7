'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { PolicyOut } from '@/api/schemas/policy';
import { useUrlState } from '@/components/data/use-url-state';
import { useApp } from '@/components/data/use-viewer';
import { useWholeList } from '@/components/data/use-whole-list';
import { Checkbox } from '@/components/ui/fields';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { Tabs } from '@/components/ui/tabs';
import { MishapLab } from './mishap-lab';
import { ReplayLab } from './replay-lab';

const FIRST_RIVALS = ['standard', 'restomenum', 'svix'];

function Lab({ policies }: { policies: PolicyOut[] }): ReactNode {
  const t = useTranslations('lab.lab');
  const { app } = useApp();
  const [state, setState] = useUrlState({
    tab: 'mishap',
    policies: [...new Set([app.policy, ...FIRST_RIVALS])].slice(0, 3).join(','),
  });
  const contenders = [...new Set(state.policies.split(','))].flatMap(
    (name) => policies.find((policy) => policy.name === name) ?? [],
  );
  const names = contenders.map(({ name }) => name);
  const toggle = (name: string, on: boolean): void =>
    setState({ policies: (on ? [...names, name] : names.filter((each) => each !== name)).join(',') });
  const tab = state.tab === 'replay' ? 'replay' : 'mishap';
  const Chosen = tab === 'replay' ? ReplayLab : MishapLab;

  return (
    <Tabs
      label={t('title')}
      value={tab}
      onChange={(next) => setState({ tab: next })}
      options={[
        { value: 'mishap', label: t('mishap') },
        { value: 'replay', label: t('replay') },
      ]}
    >
      <Chosen contenders={contenders}>
        <fieldset className="min-w-0">
          <legend className="mb-1.5 font-medium">{t('compare')}</legend>
          <div className="flex flex-wrap gap-x-5 gap-y-1 wrap-anywhere">
            {policies.map(({ name }) => (
              <Checkbox
                key={name}
                label={name === app.policy ? t('current', { name }) : name}
                defaultChecked={names.includes(name)}
                onChange={({ target }) => toggle(name, target.checked)}
              />
            ))}
          </div>
          {names.length === 0 && (
            <p role="alert" className="mt-1.5 text-xs text-bad">
              {t('chooseOne')}
            </p>
          )}
        </fieldset>
      </Chosen>
    </Tabs>
  );
}

export function LabPage(): ReactNode {
  const t = useTranslations('lab.lab');
  return (
    <Page title={t('title')} description={t('description')}>
      <Loaded query={useWholeList<PolicyOut>('/policy')}>{(policies) => <Lab policies={policies} />}</Loaded>
    </Page>
  );
}
