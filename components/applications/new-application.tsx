'use client';

import { Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import type { ApplicationOut, ApplicationPatch } from '@/api/schemas/application';
import { api, fieldError } from '@/components/data/api';
import { useAction } from '@/components/data/use-api';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Field, Input } from '@/components/ui/fields';
import { Form, FormError } from '@/components/ui/form';
import { APPLICATION_FIELDS, applicationOf, OperatorFields } from './application-fields';

function NewApplicationForm(): ReactNode {
  const t = useTranslations('catalog.application');
  const router = useRouter();
  const create = useAction((fields: ApplicationPatch) => api<ApplicationOut>('POST', '/app', fields), {
    inline: true,
    onDone: ({ id }) => router.push(`/app/${id}`),
  });
  return (
    <Form onSubmit={(text) => create.mutate(applicationOf(text))}>
      <Field label={t('name')} error={fieldError(create.error, 'name')}>
        <Input name="name" required autoComplete="off" />
      </Field>
      <OperatorFields error={create.error} />
      <FormError error={create.error} fields={APPLICATION_FIELDS} />
      <DialogActions>
        <Button type="submit" variant="primary" busy={create.isPending || create.isSuccess}>
          {t('create')}
        </Button>
      </DialogActions>
    </Form>
  );
}

export function NewApplication(): ReactNode {
  const t = useTranslations('catalog.application');
  const trigger = (
    <Button variant="primary" icon={Plus}>
      {t('new')}
    </Button>
  );
  return (
    <Dialog title={t('new')} description={t('newHint')} trigger={trigger}>
      <NewApplicationForm />
    </Dialog>
  );
}
