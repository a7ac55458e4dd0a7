'use client';

import { Plus, Trash2 } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useEdit } from '@/components/data/edit';
import { mistakeAt } from '@/components/data/error-text';
import { placeMistakes } from '@/components/data/place-mistakes';
import { useRead } from '@/components/data/read';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Confirm } from '@/components/ui/confirm';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, FormError, Submit, TextField } from '@/components/ui/form';
import { Loaded } from '@/components/ui/states';
import { useEndpoint } from './use-endpoint';

const ABOUT_THE_VALUE = ['bad-header-value', 'header-too-long', 'headers-too-long', 'has-nul', 'has-half-pair'];

const atControl = placeMistakes(
  ({ reason, field }) => field[0] === 'headers' && (ABOUT_THE_VALUE.includes(reason) ? 'value' : 'name'),
);

export function HeadersCard(): ReactNode {
  const t = useTranslations('endpoints.headers');
  const { params, canWrite } = useEndpoint();
  const query = useRead('/app/{app_id}/endpoint/{endpoint_id}/headers', { params, live: true });
  const add = (
    <Dialog
      title={t('add')}
      description={t('addDescription')}
      trigger={
        <Button size="sm" icon={Plus}>
          {t('add')}
        </Button>
      }
    >
      {(close) => <HeaderForm close={close} />}
    </Dialog>
  );

  return (
    <Card title={t('title')} description={t('description')} actions={canWrite && add} flush>
      <Loaded query={query}>
        {({ headers, sensitive }) => {
          const names = [...Object.keys(headers), ...sensitive].sort();
          if (names.length === 0) return <p className="p-4 text-muted">{t('none')}</p>;
          return (
            <ul className="divide-y">
              {names.map((name) => (
                <li key={name} className="flex min-h-10 items-center gap-3 py-1 pr-2 pl-4 font-mono text-xs">
                  <span className="max-w-1/2 shrink-0 wrap-anywhere">{name}</span>
                  <span className="grow wrap-anywhere text-muted">{headers[name] ?? '••••••••'}</span>
                  {canWrite && (
                    <Confirm
                      trigger={
                        <Button size="sm" variant="ghost" icon={Trash2} aria-label={t('removeNamed', { name })} />
                      }
                      title={t('removeNamed', { name })}
                      description={t('removeDescription')}
                      action={t('remove')}
                      onConfirm={(api) =>
                        api('PATCH /app/{app_id}/endpoint/{endpoint_id}/headers', {
                          params,
                          body: { deleteHeaders: [name] },
                        })
                      }
                    />
                  )}
                </li>
              ))}
            </ul>
          );
        }}
      </Loaded>
    </Card>
  );
}

function HeaderForm({ close }: { close: () => void }): ReactNode {
  const t = useTranslations('endpoints.headers');
  const { params } = useEndpoint();
  const edit = useEdit({
    values: { name: '', value: '' },
    toBody({ name, value }) {
      if (!name.trim()) throw mistakeAt('name', 'required');
      if (!value.trim()) throw mistakeAt('value', 'required');
      return { headers: { [name]: value } };
    },
    send: (api, { body }) =>
      api('PATCH /app/{app_id}/endpoint/{endpoint_id}/headers', { params, body }).catch(atControl),
    onDone: close,
  });
  return (
    <Form edit={edit}>
      <TextField name="name" label={t('name')} spellCheck={false} placeholder="Authorization" />
      <TextField name="value" label={t('value')} spellCheck={false} />
      <FormError />
      <DialogActions>
        <Submit>{t('save')}</Submit>
      </DialogActions>
    </Form>
  );
}
