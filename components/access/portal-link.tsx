'use client';

import { Link2 } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { PortalLinkOut } from '@/api/schemas/portal-access';
import { useEdit } from '@/components/data/edit';
import { useList } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, FormError, SelectField, Submit, TextField } from '@/components/ui/form';
import { DAY_MS, SECOND_MS } from '@/policy/time';
import { Actor } from './actor';
import { DEVELOPER, RoleField } from './fields';
import { Stopped, TimeOrNever } from './keys';
import { ListCard } from './list-card';
import { ShownOnce } from './shown-once';

export function PortalLinks(): ReactNode {
  const t = useTranslations('access.portalLink');
  const common = useTranslations('access');
  const { params } = useApp();
  const list = useList('/auth/app/{app_id}/portal-link', { params, query: { limit: 20 }, live: true });
  const nameOf = ({ id, sessionId, userName }: PortalLinkOut): string =>
    sessionId ?? userName ?? t('unnamed', { hint: id.slice(-4) });
  const end = (link: PortalLinkOut): ReactNode => (
    <Confirm
      trigger={
        <Button size="sm" aria-label={t('endNamed', { name: nameOf(link) })}>
          {t('end')}
        </Button>
      }
      title={t('endTitle', { name: nameOf(link) })}
      description={t('endHint')}
      action={t('end')}
      done={t('endedOne')}
      onConfirm={(api) =>
        api('DELETE /auth/app/{app_id}/portal-link/{portal_link_id}', {
          params: { ...params, portal_link_id: link.id },
        })
      }
    />
  );
  return (
    <ListCard
      titled
      label={t('title')}
      description={t('description')}
      actions={
        <>
          {list.data?.rows.length !== 0 && (
            <Confirm
              trigger={<Button variant="ghost">{t('endAll')}</Button>}
              title={t('endAllTitle')}
              description={t('endAllHint')}
              action={t('endAll')}
              done={t('ended')}
              onConfirm={(api) => api('POST /auth/app/{app_id}/expire-all', { params })}
            />
          )}
          <Dialog title={t('create')} trigger={<Button icon={Link2}>{t('create')}</Button>}>
            {(close) => <NewPortalLink close={close} />}
          </Dialog>
        </>
      }
      list={list}
      empty={<p className="px-4 py-3 text-muted">{t('empty')}</p>}
      columns={[
        {
          header: common('key.name'),
          grow: true,
          cell: (link) => (
            <div className="flex flex-wrap items-center gap-x-2">
              <span className="min-w-0 font-medium wrap-anywhere">{nameOf(link)}</span>
              {link.stopped && <Stopped id={link.id} name={nameOf(link)} />}
            </div>
          ),
        },
        {
          header: common('key.access'),
          from: 'sm',
          folds: true,
          cell: ({ readOnly }) => common(readOnly ? 'role.read-only' : 'role.developer'),
        },
        {
          header: common('key.createdBy'),
          from: 'xl',
          folds: true,
          cell: ({ createdBy }) => <Actor name={createdBy} />,
        },
        {
          header: common('key.lastUsed'),
          from: 'sm',
          folds: true,
          cell: ({ lastUsedAt }) => <TimeOrNever at={lastUsedAt} />,
        },
        { header: common('expires'), from: 'md', folds: true, cell: ({ expiresAt }) => <TimeOrNever at={expiresAt} /> },
        { header: t('end'), quiet: true, align: 'right', cell: end },
      ]}
    />
  );
}

function NewPortalLink({ close }: { close: () => void }): ReactNode {
  const t = useTranslations('access');
  const { params } = useApp();
  const edit = useEdit({
    values: { sessionId: '', userName: '', days: '1', ...DEVELOPER },
    toBody: ({ sessionId, userName, days, role }) => ({
      sessionId: sessionId.trim() || null,
      userName,
      readOnly: role === 'read-only',
      expiry: (Number(days) * DAY_MS) / SECOND_MS,
    }),
    send: (api, { body }) => api('POST /auth/app-portal-access/{app_id}', { params, body }),
  });
  if (edit.answer) {
    const texts = { title: t('linkReady'), hint: t('portalLink.readyHint'), label: t('portalLink.one') };
    return <ShownOnce {...texts} secret={edit.answer.url} close={close} />;
  }
  return (
    <Form edit={edit}>
      <TextField name="sessionId" label={t('key.name')} hint={t('portalLink.nameHint')} />
      <TextField name="userName" label={t('portalLink.userName')} hint={t('portalLink.userNameHint')} />
      <RoleField label={t('key.access')} />
      <SelectField name="days" label={t('expires')}>
        {[1, 3, 7].map((days) => (
          <option key={days} value={days}>
            {t('inDays', { days })}
          </option>
        ))}
      </SelectField>
      <FormError />
      <DialogActions>
        <Submit>{t('create')}</Submit>
      </DialogActions>
    </Form>
  );
}
