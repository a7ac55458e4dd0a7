'use client';

import { Plus, Trash2 } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { HeadersOut } from '@/api/schemas/endpoint';
import { api } from '@/components/data/api';
import { useAction, useApi } from '@/components/data/use-api';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Confirm } from '@/components/ui/confirm';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Field, Input } from '@/components/ui/fields';
import { Form, FormError } from '@/components/ui/form';
import { Loaded } from '@/components/ui/states';
import { useEndpoint } from './use-endpoint';

export function HeadersCard(): ReactNode {
  const t = useTranslations('endpoints.headers');
  const { route, canWrite } = useEndpoint();
  const query = useApi<HeadersOut>(`${route}/headers`);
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
                      onConfirm={() => api('PATCH', `${route}/headers`, { deleteHeaders: [name] })}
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
  const { route } = useEndpoint();
  const set = useAction((headers: Record<string, string>) => api('PATCH', `${route}/headers`, { headers }), {
    onDone: close,
    inline: true,
  });
  return (
    <Form onSubmit={(text) => set.mutate({ [text('name')]: text('value') })}>
      <Field label={t('name')}>
        <Input name="name" required autoComplete="off" spellCheck={false} placeholder="Authorization" />
      </Field>
      <Field label={t('value')}>
        <Input name="value" required autoComplete="off" spellCheck={false} />
      </Field>
      <FormError error={set.error} />
      <DialogActions>
        <Button type="submit" variant="primary" busy={set.isPending}>
          {t('save')}
        </Button>
      </DialogActions>
    </Form>
  );
}
