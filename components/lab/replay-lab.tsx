'use client';

import { History } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import { useQueryState } from 'nuqs';
import { type ReactNode, useState } from 'react';
import type { EndpointOut } from '@/api/schemas/endpoint';
import type { PolicyOut } from '@/api/schemas/policy';
import { useRead, useWholeList } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { endpointName } from '@/components/endpoints/name';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Field, Select } from '@/components/ui/fields';
import { Empty, Loaded } from '@/components/ui/states';
import type { Contender } from '@/policy/simulator/compare';
import { PORTAL_MESSAGE_LIMIT } from '@/policy/simulator/scenario';
import { PolicyChoice, usePolicyChoice } from './policy-choice';
import { Results } from './results';

function Nothing({ title }: { title: string }): ReactNode {
  const t = useTranslations('lab.replay');
  return (
    <Card flush>
      <Empty icon={History} title={title}>
        {t('noHistoryHint')}
      </Empty>
    </Card>
  );
}

function Replay({ endpointId, contenders }: { endpointId: string; contenders: Contender[] }): ReactNode {
  const t = useTranslations('lab.replay');
  const format = useFormatter();
  const params = { ...useApp().params, endpoint_id: endpointId };
  const [upTo, setUpTo] = useState<number>();
  const further = upTo === undefined && (
    <Button size="sm" onClick={() => setUpTo(PORTAL_MESSAGE_LIMIT)}>
      {t('further', { count: PORTAL_MESSAGE_LIMIT })}
    </Button>
  );
  return (
    <Loaded
      query={useRead('/app/{app_id}/endpoint/{endpoint_id}/trace', { params, query: { up_to: upTo }, fresh: true })}
    >
      {(trace) => {
        const [first] = trace.deliveries;
        const cut = trace.cut && (
          <Banner tone="warn" title={t('cut', { count: trace.deliveries.length })} actions={further} />
        );
        if (!first || trace.attempts.length === 0) return cut || <Nothing title={t('noHistory')} />;
        const { name, since } = trace.inForce;
        const time = format.dateTime(since, { dateStyle: 'medium', timeStyle: 'short' });
        return (
          <>
            {cut}
            {since > first.at && <Banner title={t('changed', { name, time })} />}
            <Results trial={{ contenders, trace }} subject={[endpointId, trace.until, first.at]} />
          </>
        );
      }}
    </Loaded>
  );
}

type EndpointsProps = { policies: PolicyOut[]; endpoints: EndpointOut[] };

function EndpointReplay({ policies, endpoints }: EndpointsProps): ReactNode {
  const t = useTranslations('lab.replay');
  const { app } = useApp();
  const [asked, setAsked] = useQueryState('endpoint');
  const endpoint = endpoints.find(({ id }) => id === asked) ?? endpoints[0];
  const choice = usePolicyChoice(policies, endpoint?.policy ?? app.policy);
  if (!endpoint) return <Nothing title={t('noEndpoints')} />;
  return (
    <>
      <Card title={t('title')}>
        <div className="grid grid-cols-1 gap-4">
          <p className="max-w-3xl text-muted">{t('assumption')}</p>
          <Field label={t('endpoint')} className="max-w-md">
            <Select value={endpoint.id} onChange={({ target }) => void setAsked(target.value)}>
              {endpoints.map((each) => (
                <option key={each.id} value={each.id}>
                  {endpointName(each)}
                </option>
              ))}
            </Select>
          </Field>
          <PolicyChoice {...choice} />
        </div>
      </Card>
      {choice.chosen.length > 0 && <Replay key={endpoint.id} endpointId={endpoint.id} contenders={choice.chosen} />}
    </>
  );
}

/** What each policy would have made of one endpoint's real history. */
export function ReplayLab({ policies }: { policies: PolicyOut[] }): ReactNode {
  const query = useWholeList('/app/{app_id}/endpoint', { params: useApp().params });
  return <Loaded query={query}>{(endpoints) => <EndpointReplay policies={policies} endpoints={endpoints} />}</Loaded>;
}
