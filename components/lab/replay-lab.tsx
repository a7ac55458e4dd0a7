'use client';

import { History } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { EndpointOut } from '@/api/schemas/endpoint';
import type { TraceOut } from '@/api/schemas/lab';
import { useApi } from '@/components/data/use-api';
import { useUrlState } from '@/components/data/use-url-state';
import { useApp } from '@/components/data/use-viewer';
import { useWholeList } from '@/components/data/use-whole-list';
import { endpointName } from '@/components/endpoints/name';
import { Banner } from '@/components/ui/banner';
import { Card } from '@/components/ui/card';
import { Field, Select } from '@/components/ui/fields';
import { Empty, Loaded } from '@/components/ui/states';
import type { Contender } from '@/policy/simulator/compare';
import { Results } from './results';

function Replay({ endpointId, contenders }: { endpointId: string; contenders: Contender[] }): ReactNode {
  const t = useTranslations('lab.replay');
  const query = useApi<TraceOut>(`${useApp().path}/endpoint/${endpointId}/trace`);
  return (
    <Loaded query={query}>
      {(trace) =>
        trace.deliveries.length === 0 || trace.attempts.length === 0 ? (
          <Card flush>
            <Empty icon={History} title={t('noHistory')}>
              {t('noHistoryHint')}
            </Empty>
          </Card>
        ) : (
          <>
            {trace.cut && <Banner tone="warn" title={t('cut', { count: trace.deliveries.length })} />}
            <Results trial={{ contenders, trace }} subject={[endpointId, query.dataUpdatedAt]} />
          </>
        )
      }
    </Loaded>
  );
}

/** What each policy would have made of one endpoint's real history. Its children go at the end of the first card. */
export function ReplayLab({ contenders, children }: { contenders: Contender[]; children: ReactNode }): ReactNode {
  const t = useTranslations('lab.replay');
  const [state, setState] = useUrlState({ endpoint: '' });
  return (
    <Loaded query={useWholeList<EndpointOut>(`${useApp().path}/endpoint`)}>
      {(endpoints) => {
        const chosen = endpoints.find(({ id }) => id === state.endpoint) ?? endpoints[0];
        if (!chosen)
          return (
            <Card flush>
              <Empty icon={History} title={t('noEndpoints')}>
                {t('noHistoryHint')}
              </Empty>
            </Card>
          );
        return (
          <>
            <Card title={t('title')}>
              <div className="grid grid-cols-1 gap-4">
                <p className="max-w-3xl text-muted">{t('assumption')}</p>
                <Field label={t('endpoint')} className="max-w-md">
                  <Select value={chosen.id} onChange={({ target }) => setState({ endpoint: target.value })}>
                    {endpoints.map((endpoint) => (
                      <option key={endpoint.id} value={endpoint.id}>
                        {endpointName(endpoint)}
                      </option>
                    ))}
                  </Select>
                </Field>
                {children}
              </div>
            </Card>
            {contenders.length > 0 && <Replay key={chosen.id} endpointId={chosen.id} contenders={contenders} />}
          </>
        );
      }}
    </Loaded>
  );
}
