'use client';

import { useTranslations } from 'next-intl';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import type { PolicyOut } from '@/api/schemas/policy';
import { useWholeList } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { Tabs } from '@/components/ui/tabs';
import { MishapLab } from './mishap-lab';
import { PolicyChoice, usePolicyChoice } from './policy-choice';
import { ReplayLab } from './replay-lab';

const TABS = ['mishap', 'replay'] as const;
const TAB = parseAsStringLiteral(TABS).withDefault('mishap');

function ApplicationMishap({ policies }: { policies: PolicyOut[] }): ReactNode {
  const choice = usePolicyChoice(policies, useApp().app.policy);
  return (
    <MishapLab contenders={choice.chosen}>
      <PolicyChoice {...choice} />
    </MishapLab>
  );
}

export function LabPage(): ReactNode {
  const t = useTranslations('lab.lab');
  const [tab, setTab] = useQueryState('tab', TAB);
  const Chosen = tab === 'replay' ? ReplayLab : ApplicationMishap;
  return (
    <Page title={t('title')} description={t('description')}>
      <Tabs
        label={t('title')}
        value={tab}
        onChange={(next) => void setTab(next)}
        options={TABS.map((value) => ({ value, label: t(value) }))}
      >
        <Loaded query={useWholeList('/policy')}>{(policies) => <Chosen policies={policies} />}</Loaded>
      </Tabs>
    </Page>
  );
}
