'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { numberIn, requiredNumberIn, useEdit } from '@/components/data/edit';
import { useApp } from '@/components/data/use-viewer';
import { Card } from '@/components/ui/card';
import { Form, FormError, Submit, SwitchField, TextField } from '@/components/ui/form';
import { useEndpoint } from './use-endpoint';

export function PaceCard(): ReactNode {
  const t = useTranslations('endpoints.pace');
  const { app } = useApp();
  const { endpoint, params, canWrite } = useEndpoint();
  const edit = useEdit({
    values: {
      maxConcurrency: String(endpoint.maxConcurrency),
      throttleRate: String(endpoint.throttleRate ?? ''),
      ordered: endpoint.ordered,
    },
    toBody: (values) => ({
      maxConcurrency: requiredNumberIn(values, 'maxConcurrency'),
      throttleRate: numberIn(values, 'throttleRate'),
      ordered: values.ordered,
    }),
    send: (api, { changes }) => api('PATCH /app/{app_id}/endpoint/{endpoint_id}', { params, body: changes }),
    done: t('saved'),
  });
  return (
    <Card title={t('title')} description={t('description')}>
      <Form edit={edit}>
        <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
          <TextField
            name="maxConcurrency"
            label={t('concurrency')}
            hint={t('concurrencyHint', { limit: endpoint.health.concurrency })}
            inputMode="numeric"
            disabled={!canWrite}
          />
          <TextField
            name="throttleRate"
            label={t('rate')}
            inputMode="numeric"
            disabled={!canWrite}
            placeholder={app.throttleRate ? t('inherited', { rate: app.throttleRate }) : t('unlimited')}
          />
        </div>
        <SwitchField name="ordered" label={t('ordered')} hint={t('orderedHint')} disabled={!canWrite} />
        <FormError />
        {canWrite && (
          <Submit variant="secondary" className="justify-self-end">
            {t('save')}
          </Submit>
        )}
      </Form>
    </Card>
  );
}
