'use client';

import { Link2 } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { AppPortalAccessOut } from '@/api/schemas/portal-access';
import { api } from '@/components/data/api';
import { useAction } from '@/components/data/use-api';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Confirm } from '@/components/ui/confirm';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Field, Select } from '@/components/ui/fields';
import { Form } from '@/components/ui/form';
import { DAY_MS, SECOND_MS } from '@/policy/time';
import { RoleField } from './fields';
import { Problem } from './problem';
import { ShownOnce } from './shown-once';

export function PortalLinks({ appId }: { appId: string }): ReactNode {
  const t = useTranslations('access.portalLink');
  return (
    <Card
      title={t('title')}
      description={t('description')}
      actions={
        <>
          <Confirm
            trigger={<Button variant="ghost">{t('endAll')}</Button>}
            title={t('endAllTitle')}
            description={t('endAllHint')}
            action={t('endAll')}
            done={t('ended')}
            onConfirm={() => api('POST', `/auth/app/${appId}/expire-all`)}
          />
          <Dialog title={t('create')} trigger={<Button icon={Link2}>{t('create')}</Button>}>
            {(close) => <NewPortalLink appId={appId} close={close} />}
          </Dialog>
        </>
      }
    />
  );
}

function NewPortalLink({ appId, close }: { appId: string; close: () => void }): ReactNode {
  const t = useTranslations('access');
  const create = useAction(
    (body: object) => api<AppPortalAccessOut>('POST', `/auth/app-portal-access/${appId}`, body),
    {
      inline: true,
    },
  );
  if (create.data) {
    const texts = { title: t('linkReady'), hint: t('portalLink.readyHint'), label: t('portalLink.one') };
    return <ShownOnce {...texts} secret={create.data.url} close={close} />;
  }
  return (
    <Form
      onSubmit={(text) => create.mutate({ readOnly: text('role') === 'read-only', expiry: Number(text('expiry')) })}
    >
      <RoleField label={t('key.access')} />
      <Field label={t('expires')}>
        <Select name="expiry">
          {[1, 3, 7].map((days) => (
            <option key={days} value={(days * DAY_MS) / SECOND_MS}>
              {t('inDays', { days })}
            </option>
          ))}
        </Select>
      </Field>
      <Problem error={create.error} />
      <DialogActions>
        <Button type="submit" variant="primary" busy={create.isPending}>
          {t('create')}
        </Button>
      </DialogActions>
    </Form>
  );
}
