'use client';

import { UserPlus } from 'lucide-react';
import { useLocale, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { InvitationOut } from '@/api/schemas/access';
import { useEdit } from '@/components/data/edit';
import { useList } from '@/components/data/read';
import { useMe } from '@/components/data/use-viewer';
import { Badge } from '@/components/ui/badge';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, FormError, Submit } from '@/components/ui/form';
import { RelativeTime } from '@/components/ui/time';
import { DEVELOPER, EmailField, OperatorRoleField, RoleField, roleNameOf } from './fields';
import { ListCard } from './list-card';
import { ShownOnce } from './shown-once';

/** With an application, for its members. Without, for operators. */
interface Place {
  params?: { app_id: string };
}

export function Invite({ params }: Place): ReactNode {
  const t = useTranslations('access');
  const kind = params ? 'member' : 'operator';
  return (
    <Dialog
      title={t(`invite.${kind}`)}
      trigger={
        <Button variant="primary" icon={UserPlus}>
          {t(`invite.${kind}`)}
        </Button>
      }
    >
      {(close) => <InviteForm params={params} close={close} />}
    </Dialog>
  );
}

function InviteForm({ params, close }: Place & { close: () => void }): ReactNode {
  const t = useTranslations('access');
  const language = useLocale();
  const edit = useEdit({
    values: { email: '', ...DEVELOPER },
    send: (api, { body: { email, role } }) =>
      params
        ? api('POST /app/{app_id}/invitation', { params, body: { email, role, language } })
        : api('POST /invitation', { body: { email, language, readOnly: role === 'read-only' } }),
  });
  if (edit.answer) {
    const { email, mailed, url } = edit.answer;
    if (url === null) {
      return (
        <Banner
          tone={mailed ? 'good' : 'bad'}
          role="status"
          title={t(mailed ? 'invite.mailed' : 'invite.unsent', { email })}
        />
      );
    }
    const title = t(mailed ? 'invite.mailed' : 'invite.notMailed', { email });
    const hint = t(mailed ? 'invite.mailedHint' : 'invite.notMailedHint');
    return <ShownOnce title={title} hint={hint} label={t('invite.link')} secret={url} close={close} />;
  }
  return (
    <Form edit={edit}>
      <EmailField autoComplete="off" />
      {params ? <RoleField label={t('roleLabel')} /> : <OperatorRoleField />}
      <FormError />
      <DialogActions>
        <Submit>{t('invite.submit')}</Submit>
      </DialogActions>
    </Form>
  );
}

/** Takes no room while there are none. */
export function OpenInvitations({ params }: Place): ReactNode {
  const t = useTranslations('access');
  const list = useList(params ? '/app/{app_id}/invitation' : '/invitation', {
    params: params ?? { app_id: '' },
    live: true,
  });
  const canWrite = !useMe().scopes;
  if (list.isPending || list.data?.rows.length === 0) return null;
  const withdraw = ({ id, email }: InvitationOut): ReactNode => (
    <Confirm
      trigger={
        <Button size="sm" aria-label={t('invite.withdrawNamed', { email })}>
          {t('invite.withdraw')}
        </Button>
      }
      title={t('invite.withdrawTitle', { email })}
      description={t('invite.withdrawHint')}
      action={t('invite.withdraw')}
      onConfirm={(api) =>
        params
          ? api('DELETE /app/{app_id}/invitation/{invitation_id}', { params: { ...params, invitation_id: id } })
          : api('DELETE /invitation/{invitation_id}', { params: { invitation_id: id } })
      }
    />
  );
  return (
    <ListCard
      titled
      label={t('invite.open')}
      list={list}
      columns={[
        { header: t('email'), grow: true, cell: ({ email }) => <p className="font-medium wrap-anywhere">{email}</p> },
        {
          header: t('roleLabel'),
          from: 'sm',
          folds: true,
          cell: (link) => <Badge>{t(`role.${roleNameOf(link)}`)}</Badge>,
        },
        { header: t('expires'), from: 'sm', folds: true, cell: ({ expiresAt }) => <RelativeTime at={expiresAt} /> },
        canWrite && { header: t('invite.withdraw'), quiet: true, align: 'right', cell: withdraw },
      ]}
    />
  );
}
