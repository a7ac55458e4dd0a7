'use client';

import { Send } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { EndpointOut } from '@/api/schemas/endpoint';
import { RawJson } from '@/client/raw-json';
import { useEdit } from '@/components/data/edit';
import { useWholeList } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { useResultName } from '@/components/deliveries/status';
import { endpointName } from '@/components/endpoints/name';
import { Banner } from '@/components/ui/banner';
import { Button, ButtonLink } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, FormError, SelectField, Submit } from '@/components/ui/form';
import { Empty, Loaded } from '@/components/ui/states';
import { ExactTime } from '@/components/ui/time';
import { serverNow } from '@/components/data/server-clock';

export type Example = { eventType: string; text: string };

function SendForm({ example, endpoints }: { example: Example; endpoints: EndpointOut[] }): ReactNode {
  const t = useTranslations('catalog.send');
  const resultName = useResultName();
  const { params, path } = useApp();
  const edit = useEdit({
    values: { id: endpoints[0]?.id ?? '' },
    guarded: false,
    async send(api, { values: { id } }) {
      const result = await api('POST /app/{app_id}/endpoint/{endpoint_id}/test', {
        params: { ...params, endpoint_id: id },
        body: { eventType: example.eventType, payload: new RawJson(example.text) },
      });
      return { ...result, at: new Date(serverNow()).toISOString(), endpoint: endpoints.find((each) => each.id === id) };
    },
  });
  const { answer } = edit;
  return (
    <Form edit={edit}>
      <SelectField name="id" label={t('endpoint')}>
        {endpoints.map((endpoint) => (
          <option key={endpoint.id} value={endpoint.id}>
            {endpointName(endpoint)}
          </option>
        ))}
      </SelectField>
      {answer?.endpoint && (
        <Banner
          role="status"
          tone={answer.succeeded ? 'good' : 'bad'}
          title={t(answer.succeeded ? 'succeeded' : 'failed', {
            name: endpointName(answer.endpoint),
            result: resultName(String(answer.statusCode ?? answer.error)),
          })}
        >
          <p>
            <ExactTime at={answer.at} /> ·{' '}
            <Link href={`${path}/deliveries/${answer.deliveryId}`} className="link">
              {t('open')}
            </Link>
          </p>
        </Banner>
      )}
      <FormError />
      <DialogActions>
        <Submit>{t('send')}</Submit>
      </DialogActions>
    </Form>
  );
}

function ToEndpoints({ example }: { example: Example }): ReactNode {
  const t = useTranslations('catalog.send');
  const { params, path } = useApp();
  return (
    <Loaded query={useWholeList('/app/{app_id}/endpoint', { params, query: { order: 'ascending' } })}>
      {(endpoints) =>
        endpoints.length > 0 ? (
          <SendForm example={example} endpoints={endpoints} />
        ) : (
          <Empty title={t('none')} action={<ButtonLink href={`${path}/endpoints`}>{t('toEndpoints')}</ButtonLink>} />
        )
      }
    </Loaded>
  );
}

export function SendExample({ example }: { example: Example }): ReactNode {
  const t = useTranslations('catalog.send');
  const trigger = (
    <Button size="sm" icon={Send} className="w-fit">
      {t('title')}
    </Button>
  );
  return (
    <Dialog title={t('title')} description={t('description', { name: example.eventType })} trigger={trigger}>
      <ToEndpoints example={example} />
    </Dialog>
  );
}
