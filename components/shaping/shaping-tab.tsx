'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { TransformationOut } from '@/api/schemas/shaping';
import { useRead } from '@/components/data/read';
import { useEndpoint } from '@/components/endpoints/use-endpoint';
import { Card } from '@/components/ui/card';
import { JsonBlock } from '@/components/ui/json-block';
import { Loaded } from '@/components/ui/states';
import { FilterCard, useFilterEdit } from './filter-card';
import { PreviewCard } from './preview-card';
import { ScriptCard, useScriptEdit } from './script-card';

/** The payload filter and the script, beside what they would make of a message. */
export function ShapingTab(): ReactNode {
  const { params, canWrite } = useEndpoint();
  const query = useRead('/app/{app_id}/endpoint/{endpoint_id}/transformation', {
    params,
    query: { with_variables: false },
    enabled: canWrite,
    live: true,
    fresh: true,
  });
  return canWrite ? <Loaded query={query}>{(saved) => <Editors saved={saved} />}</Loaded> : <ReadOnly />;
}

function Editors({ saved }: { saved: TransformationOut }): ReactNode {
  const t = useTranslations('shaping.script');
  const [filter, script] = [useFilterEdit(), useScriptEdit(saved)];
  return (
    <div className="grid grid-cols-1 items-start gap-5 lg:grid-cols-2">
      <div className="grid grid-cols-1 gap-5">
        <FilterCard edit={filter} />
        {saved.editable ? (
          <ScriptCard edit={script} saved={saved} />
        ) : (
          <Card title={t('title')} description={t('description')}>
            <p className="text-muted">{t('notEditable')}</p>
          </Card>
        )}
      </div>
      <PreviewCard filter={filter.form.watch('payloadFilter')} script={script.form.watch()} />
    </div>
  );
}

function ReadOnly(): ReactNode {
  const t = useTranslations('shaping');
  const { payloadFilterText: text, scripted } = useEndpoint().endpoint;
  return (
    <div className="grid grid-cols-1 items-start gap-5 lg:grid-cols-2">
      <Card title={t('filter.title')} description={t('filter.description')}>
        {text ? <JsonBlock label={t('filter.title')} text={text} /> : <p className="text-muted">{t('filter.none')}</p>}
      </Card>
      <Card title={t('script.title')} description={t('script.description')}>
        <p className="text-muted">{t(scripted ? 'script.withheld' : 'script.none')}</p>
      </Card>
    </div>
  );
}
