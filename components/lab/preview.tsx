'use client';

import { useFormatter, useLocale, useTranslations } from 'next-intl';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import type { PolicyOut } from '@/api/schemas/policy';
import { Banner } from '@/components/ui/banner';
import { Stat, Stats } from '@/components/ui/facts';
import { Tabs } from '@/components/ui/tabs';
import { warningsOf } from '@/policy/contract/warnings';
import { compilePolicy, type PolicyDocument, sameRules } from '@/policy/schema';
import { ContractView, Prose } from './contract-view';
import { MishapLab } from './mishap-lab';
import { OutageSurvived } from './outage-survived';
import { useReach } from './use-reach';

const VIEW = parseAsStringLiteral(['lab', 'contract']).withDefault('lab');

/** What a valid draft would do, beside what the saved policy does. */
export function Preview({ saved, document }: { saved: PolicyOut; document: PolicyDocument }): ReactNode {
  const t = useTranslations('lab');
  const format = useFormatter();
  const [tab, setTab] = useQueryState('view', VIEW);
  const lookup = useReach();
  const reach = lookup.of(saved.name);
  const policy = compilePolicy(document);
  const warnings = warningsOf(policy, useLocale());
  const edited = !sameRules(policy, compilePolicy(saved.document));
  const contenders = edited ? [saved, { name: t('editor.draft'), document }] : [saved];

  return (
    <>
      <Stats>
        <Stat label={t('outage.label')} hint={t('outage.method')}>
          <OutageSurvived document={document} />
        </Stat>
        <Stat
          label={t('policies.endpoints')}
          hint={
            lookup.state === 'failed'
              ? t('editor.followersUnknown')
              : reach && t('editor.followers', { applications: reach.applications })
          }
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
        onChange={(next) => void setTab(next)}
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
