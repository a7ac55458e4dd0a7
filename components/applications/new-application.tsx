'use client';

import { Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import type { ApplicationOut } from '@/api/schemas/application';
import { useEdit } from '@/components/data/edit';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, FormError, Submit, TextField } from '@/components/ui/form';
import { atUid, OperatorFields } from './application-fields';

function NewApplicationForm({ close }: { close: () => void }): ReactNode {
  const t = useTranslations('catalog.application');
  const router = useRouter();
  const edit = useEdit({
    values: { name: '', uid: '', policy: '', environment: '' as ApplicationOut['environment'] | '' },
    toBody: ({ name, uid, policy, environment }) => ({
      name,
      uid: uid.trim() || undefined,
      policy: policy || undefined,
      environment: environment || undefined,
    }),
    send: (api, { body }) => api('POST /app', { body }).catch(atUid),
    onDone({ id }) {
      close();
      router.push(`/app/${id}`);
    },
  });
  return (
    <Form edit={edit}>
      <TextField name="name" label={t('name')} />
      <OperatorFields />
      <FormError />
      <DialogActions>
        <Submit>{t('create')}</Submit>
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
      {(close) => <NewApplicationForm close={close} />}
    </Dialog>
  );
}
