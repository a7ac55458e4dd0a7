'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useEdit } from '@/components/data/edit';
import { useMe } from '@/components/data/use-viewer';
import { Card } from '@/components/ui/card';
import { Form, FormError, Submit, SwitchField } from '@/components/ui/form';
import { useEndpoint } from './use-endpoint';

/** For operators, and only where traces are on or the endpoint is set to get them. */
export function TraceCard(): ReactNode {
  const t = useTranslations('operational.trace');
  const ui = useTranslations('ui');
  const { operator, traces } = useMe();
  const { endpoint, params, canWrite } = useEndpoint();
  const edit = useEdit({
    values: { forwardTrace: endpoint.forwardTrace },
    send: (api, { changes }) => api('PATCH /app/{app_id}/endpoint/{endpoint_id}', { params, body: changes }),
    done: ui('saved'),
  });
  if (!operator || !(traces || endpoint.forwardTrace)) return null;
  return (
    <Card title={t('title')} description={!traces && t('off')}>
      <Form edit={edit}>
        <SwitchField name="forwardTrace" label={t('forward')} hint={t('forwardHint')} disabled={!canWrite} />
        <FormError />
        {canWrite && (
          <Submit variant="secondary" className="justify-self-end">
            {ui('save')}
          </Submit>
        )}
      </Form>
    </Card>
  );
}
