'use client';

import { useFormatter, useLocale, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { PolicyOut } from '@/api/schemas/policy';
import { useUrlState } from '@/components/data/use-url-state';
import { Banner } from '@/components/ui/banner';
import { Stat, Stats } from '@/components/ui/facts';
import { Tabs } from '@/components/ui/tabs';
import { warningsOf } from '@/policy/contract/warnings';
import { compilePolicy, type PolicyDocument } from '@/policy/schema';
import { ContractView, Prose } from './contract-view';
import { MishapLab } from './mishap-lab';
import { OutageSurvived } from './outage-survived';
import { useReach } from './use-reach';

/** What a valid draft would do, beside what the saved policy does. */
export function Preview({ saved, document }: { saved: PolicyOut; document: PolicyDocument }): ReactNode {
  const t = useTranslations('lab');
  const format = useFormatter();
  const [{ view }, setUrl] = useUrlState({ view: 'lab' });
  const tab = view === 'contract' ? 'contract' : 'lab';
  const reach = useReach()(saved.name);
  const policy = compilePolicy(document);
  const warnings = warningsOf(policy, useLocale());
  const edited = JSON.stringify(policy) !== JSON.stringify(compilePolicy(saved.document));
  const contenders = edited ? [saved, { name: t('editor.draft'), document }] : [saved];

  return (
    <>
      <Stats>
        <Stat label={t('outage.label')} hint={t('outage.method')}>
          <OutageSurvived document={document} />
        </Stat>
        <Stat
          label={t('policies.endpoints')}
          hint={reach && t('editor.followers', { applications: reach.applications })}
        >
          {reach ? format.number(reach.endpoints) : '–'}
        </Stat>
      </Stats>
      {warnings.map(({ path, text }) => (
        <Banner key={path + text} tone="warn" role="status" title={<span className="font-mono text-xs">{path}</span>}>
          <p>
            <Prose text={text} />
          </p>
        </Banner>
      ))}
      <Tabs
        label={t('editor.preview')}
        value={tab}
        onChange={(next) => setUrl({ view: next })}
        options={[
          { value: 'lab', label: t('editor.lab') },
          { value: 'contract', label: t('editor.contract') },
        ]}
      >
        {tab === 'lab' ? <MishapLab contenders={contenders} /> : <ContractView name={saved.name} document={document} />}
      </Tabs>
    </>
  );
}
