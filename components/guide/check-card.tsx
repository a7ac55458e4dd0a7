'use client';

import { useTranslations } from 'next-intl';
import Link from 'next/link';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import type { EndpointOut } from '@/api/schemas/endpoint';
import { useWholeList } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { endpointName } from '@/components/endpoints/name';
import { ReceiverCheck } from '@/components/endpoints/receiver-check';
import { Card } from '@/components/ui/card';
import { Field, Select } from '@/components/ui/fields';
import { Loaded } from '@/components/ui/states';

function ChosenCheck({ endpoints }: { endpoints: EndpointOut[] }): ReactNode {
  const t = useTranslations('receiver.check');
  const { path } = useApp();
  const [chosenId, choose] = useQueryState('endpoint');
  const endpoint = endpoints.find(({ id }) => id === chosenId) ?? endpoints[0];
  if (!endpoint) {
    const link = (text: ReactNode): ReactNode => (
      <Link href={`${path}/endpoints`} className="link underline">
        {text}
      </Link>
    );
    return <p className="text-muted">{t.rich('noEndpoint', { endpoints: link })}</p>;
  }
  return (
    <div className="grid grid-cols-1 gap-3">
      <Field label={t('endpoint')}>
        <Select value={endpoint.id} onChange={(event) => void choose(event.target.value)}>
          {endpoints.map((each) => (
            <option key={each.id} value={each.id}>
              {endpointName(each)}
            </option>
          ))}
        </Select>
      </Field>
      <ReceiverCheck key={`${endpoint.id} ${endpoint.url}`} endpoint={endpoint} />
    </div>
  );
}

export function CheckCard(): ReactNode {
  const t = useTranslations('receiver.check');
  const endpoints = useWholeList('/app/{app_id}/endpoint', { params: useApp().params });
  return (
    <Card title={t('action')} description={t('description')}>
      <Loaded query={endpoints}>{(rows) => <ChosenCheck endpoints={rows} />}</Loaded>
    </Card>
  );
}
