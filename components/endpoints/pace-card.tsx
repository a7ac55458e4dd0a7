'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { EndpointPatch } from '@/api/schemas/endpoint';
import { api, fieldError } from '@/components/data/api';
import { useAction } from '@/components/data/use-api';
import { useApp } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Field, Input, Switch } from '@/components/ui/fields';
import { Form, FormError } from '@/components/ui/form';
import { useEndpoint } from './use-endpoint';

export function PaceCard(): ReactNode {
  const t = useTranslations('endpoints.pace');
  const { app } = useApp();
  const { endpoint, route, canWrite } = useEndpoint();
  const { maxConcurrency, throttleRate, ordered } = endpoint;
  const save = useAction((fields: EndpointPatch) => api('PATCH', route, fields), { done: t('saved'), inline: true });
  return (
    <Card title={t('title')} description={t('description')}>
      <Form
        onSubmit={(text, data) =>
          save.mutate({
            maxConcurrency: Number(text('maxConcurrency')),
            throttleRate: text('throttleRate') ? Number(text('throttleRate')) : null,
            ordered: data.has('ordered'),
          })
        }
      >
        <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
          <Field label={t('concurrency')} error={fieldError(save.error, 'maxConcurrency')}>
            <Input
              name="maxConcurrency"
              type="number"
              min={1}
              required
              disabled={!canWrite}
              defaultValue={maxConcurrency}
            />
          </Field>
          <Field label={t('rate')} error={fieldError(save.error, 'throttleRate')}>
            <Input
              name="throttleRate"
              type="number"
              min={1}
              disabled={!canWrite}
              placeholder={app.throttleRate ? t('inherited', { rate: app.throttleRate }) : t('unlimited')}
              defaultValue={throttleRate ?? ''}
            />
          </Field>
        </div>
        <Switch
          name="ordered"
          label={t('ordered')}
          hint={t('orderedHint')}
          disabled={!canWrite}
          defaultChecked={ordered}
        />
        <FormError error={save.error} fields={['maxConcurrency', 'throttleRate']} />
        {canWrite && (
          <Button type="submit" busy={save.isPending} className="justify-self-end">
            {t('save')}
          </Button>
        )}
      </Form>
    </Card>
  );
}
