'use client';

import { Eye, KeyRound, ShieldCheck, ShieldOff, Trash2, Users } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import type { UserOut } from '@/api/schemas/access';
import { useEdit } from '@/components/data/edit';
import { useList } from '@/components/data/read';
import { useMayOperate, useMe } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, FormError, Submit } from '@/components/ui/form';
import { Page } from '@/components/ui/page';
import { SearchBox } from '@/components/ui/search-box';
import { Empty, NoMatch } from '@/components/ui/states';
import { RelativeTime } from '@/components/ui/time';
import { ConfirmEnding } from './confirm-ending';
import { Invite, OpenInvitations } from './invitations';
import { ListCard } from './list-card';
import { Person } from './person';
import { ShownOnce } from './shown-once';

export function UsersPage(): ReactNode {
  const t = useTranslations('access.users');
  const common = useTranslations();
  const format = useFormatter();
  const [q, setQ] = useQueryState('q', { defaultValue: '' });
  const list = useList('/user', { query: { q }, keep: true });
  const canWrite = useMayOperate();
  const waysIn = ({ hasPassword, hasIdentity }: UserOut): string =>
    t(hasIdentity ? 'byIdentity' : hasPassword ? 'byPassword' : 'byLink');
  return (
    <Page title={t('title')} description={t('description')} actions={canWrite && <Invite />}>
      <OpenInvitations />
      <SearchBox label={t('search')} value={q} onSearch={(text) => void setQ(text)} className="max-w-sm" />
      <ListCard
        label={t('title')}
        list={list}
        empty={q ? <NoMatch onClear={() => void setQ('')} /> : <Empty icon={Users} title={t('empty')} />}
        columns={[
          { header: common('access.email'), grow: true, cell: (user) => <Person {...user} /> },
          { header: t('signsInBy'), from: 'md', folds: true, cell: waysIn },
          {
            header: t('applications'),
            from: 'sm',
            folds: true,
            align: 'right',
            cell: ({ operator, applicationCount }) => (operator ? t('all') : format.number(applicationCount)),
          },
          {
            header: common('access.members.joined'),
            from: 'lg',
            cell: ({ createdAt }) => <RelativeTime at={createdAt} />,
          },
          canWrite && {
            header: common('ui.actions'),
            quiet: true,
            align: 'right',
            cell: (user) => <UserActions {...user} />,
          },
        ]}
      />
    </Page>
  );
}

function UserActions({ id, email, operator, readOnly, hasIdentity, formerProvider }: UserOut): ReactNode {
  const t = useTranslations('access.users');
  const roleHint = useTranslations('access.roleHint');
  const me = useMe();
  if (id === me.id) return null;
  const params = { user_id: id };
  const look = { size: 'sm', variant: 'ghost' } as const;
  return (
    <div className="flex justify-end gap-0.5">
      {operator && readOnly && (
        <Confirm
          trigger={<Button {...look} icon={ShieldCheck} aria-label={t('liftNamed', { email })} />}
          title={t('liftNamed', { email })}
          description={roleHint('operator')}
          action={t('lift')}
          done={t('lifted')}
          onConfirm={(api) => api('PATCH /user/{user_id}', { params, body: { readOnly: false } })}
        />
      )}
      {operator && !readOnly && (
        <ConfirmEnding
          trigger={<Button {...look} icon={Eye} aria-label={t('restrictNamed', { email })} />}
          title={t('restrictNamed', { email })}
          description={t('restrictHint')}
          action={t('restrict')}
          done={t('restricted')}
          ending={{ path: '/user/{user_id}/made', params, query: { losing: 'account' } }}
          onConfirm={(api, keep) => api('PATCH /user/{user_id}', { params, body: { readOnly: true, keep } })}
        />
      )}
      {operator && (
        <ConfirmEnding
          trigger={<Button {...look} icon={ShieldOff} aria-label={t('demoteNamed', { email })} />}
          title={t('demoteNamed', { email })}
          description={t('demoteHint')}
          action={t('demote')}
          done={t('demoted')}
          ending={{ path: '/user/{user_id}/made', params, query: { losing: 'operator' } }}
          onConfirm={(api, keep) => api('POST /user/{user_id}/demote', { params, body: { keep } })}
        />
      )}
      {(!hasIdentity || formerProvider) && (
        <Dialog
          trigger={<Button {...look} icon={KeyRound} aria-label={t('resetNamed', { email })} />}
          title={t('resetNamed', { email })}
          description={t('resetHint')}
        >
          {(close) => <ResetLink id={id} close={close} />}
        </Dialog>
      )}
      <ConfirmEnding
        trigger={<Button {...look} icon={Trash2} aria-label={t('deleteNamed', { email })} />}
        title={t('deleteNamed', { email })}
        description={t('deleteHint')}
        action={t('delete')}
        done={t('deleted')}
        ending={{ path: '/user/{user_id}/made', params, query: { losing: 'account' } }}
        onConfirm={(api, keep) => api('DELETE /user/{user_id}', { params, query: { keep } })}
      />
    </div>
  );
}

function ResetLink({ id, close }: { id: string; close: () => void }): ReactNode {
  const t = useTranslations('access');
  const edit = useEdit({
    values: {},
    send: (api) => api('POST /user/{user_id}/reset-link', { params: { user_id: id } }),
  });
  if (edit.answer) {
    const texts = { title: t('linkReady'), hint: t('users.resetReadyHint'), label: t('users.resetLink') };
    return <ShownOnce {...texts} secret={edit.answer.url} close={close} />;
  }
  return (
    <Form edit={edit}>
      <FormError />
      <DialogActions>
        <Submit>{t('users.makeResetLink')}</Submit>
      </DialogActions>
    </Form>
  );
}
