'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { OperationalEndpointOut } from '@/api/schemas/operational';
import { useEdit } from '@/components/data/edit';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { CheckField, Form, FormError, Submit, TextField } from '@/components/ui/form';
import { OPERATIONAL_TYPES } from '@/policy/operational';
import { matchesAny } from '@/policy/patterns';

type Props = { endpoint?: OperationalEndpointOut };

export function EndpointDialog({ endpoint, trigger }: Props & { trigger: ReactNode }): ReactNode {
  const t = useTranslations('endpoints.form');
  return (
    <Dialog wide title={t(endpoint ? 'edit' : 'add')} trigger={trigger}>
      {(close) => <EndpointForm endpoint={endpoint} onSaved={close} />}
    </Dialog>
  );
}

function EndpointForm({ endpoint, onSaved }: Props & { onSaved: () => void }): ReactNode {
  const t = useTranslations('operational');
  const form = useTranslations('endpoints.form');
  const edit = useEdit({
    values: {
      url: endpoint?.url ?? '',
      description: endpoint?.description ?? '',
      // Patterns that the API has set stay as they are until a box is changed.
      filterTypes: OPERATIONAL_TYPES.filter((type) => matchesAny(endpoint?.filterTypes ?? [], type)) as string[],
    },
    send: (api, { changes, body }) =>
      endpoint
        ? api('PATCH /operational-webhook/endpoint/{endpoint_id}', {
            params: { endpoint_id: endpoint.id },
            body: changes,
          })
        : api('POST /operational-webhook/endpoint', { body }),
    onDone: onSaved,
  });
  return (
    <Form edit={edit}>
      <TextField
        name="url"
        label={form('url')}
        inputMode="url"
        autoCapitalize="none"
        spellCheck={false}
        placeholder="https://example.com/teslim-events"
      />
      <TextField name="description" label={form('description')} placeholder={form('optional')} />
      <fieldset>
        <legend className="font-medium">{form('types')}</legend>
        <p className="mb-2 text-xs text-muted">{t('typesHint')}</p>
        <div className="grid grid-cols-1 gap-x-4 gap-y-1.5 sm:grid-cols-2">
          {OPERATIONAL_TYPES.map((type) => (
            <CheckField
              key={type}
              name="filterTypes"
              value={type}
              label={
                <span className="grid">
                  <code className="text-xs">{type}</code>
                  <span className="text-xs text-muted">{t(`events.${type}`)}</span>
                </span>
              }
            />
          ))}
        </div>
      </fieldset>
      <FormError />
      <DialogActions>
        <Submit>{form(endpoint ? 'save' : 'create')}</Submit>
      </DialogActions>
    </Form>
  );
}
