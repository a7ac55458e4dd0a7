'use client';

import { KeyRound, ShieldOff, Trash2, Users } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { ResetLinkOut, UserOut } from '@/api/schemas/access';
import { api, withQuery } from '@/components/data/api';
import { useAction, useApiList } from '@/components/data/use-api';
import { useUrlState } from '@/components/data/use-url-state';
import { useMe } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form } from '@/components/ui/form';
import { Page } from '@/components/ui/page';
import { SearchBox } from '@/components/ui/search-box';
import { Empty, NoMatch } from '@/components/ui/states';
import { RelativeTime } from '@/components/ui/time';
import { ConfirmEnding } from './confirm-ending';
import { Invite, OpenInvitations } from './invitations';
import { ListCard } from './list-card';
import { Person } from './person';
import { Problem } from './problem';
import { ShownOnce } from './shown-once';

export function UsersPage(): ReactNode {
  const t = useTranslations('access.users');
  const common = useTranslations();
  const format = useFormatter();
  const [{ q }, setState] = useUrlState({ q: '' });
  const list = useApiList<UserOut>('/user', { query: { q }, keep: true });
  const waysIn = ({ hasPassword, hasIdentity }: UserOut): string =>
    t(hasIdentity ? 'byIdentity' : hasPassword ? 'byPassword' : 'byLink');
  return (
    <Page title={t('title')} description={t('description')} actions={<Invite kind="operator" path="/invitation" />}>
      <OpenInvitations path="/invitation" />
      <SearchBox label={t('search')} value={q} onSearch={(text) => setState({ q: text })} className="max-w-sm" />
      <ListCard
        label={t('title')}
        list={list}
        empty={q ? <NoMatch onClear={() => setState({ q: '' })} /> : <Empty icon={Users} title={t('empty')} />}
        columns={[
          { header: common('access.email'), grow: true, cell: (user) => <Person {...user} /> },
          { header: t('signsInBy'), from: 'md', cell: waysIn },
          {
            header: t('applications'),
            from: 'sm',
            align: 'right',
            cell: ({ operator, applicationCount }) => (operator ? t('all') : format.number(applicationCount)),
          },
          {
            header: common('access.members.joined'),
            from: 'lg',
            cell: ({ createdAt }) => <RelativeTime at={createdAt} />,
          },
          { header: common('ui.actions'), quiet: true, align: 'right', cell: (user) => <UserActions {...user} /> },
        ]}
      />
    </Page>
  );
}

function UserActions({ id, email, operator, hasIdentity, formerProvider }: UserOut): ReactNode {
  const t = useTranslations('access.users');
  const me = useMe();
  if (id === me.id) return null;
  const look = { size: 'sm', variant: 'ghost' } as const;
  return (
    <div className="flex justify-end gap-0.5">
      {operator && (
        <ConfirmEnding
          trigger={<Button {...look} icon={ShieldOff} aria-label={t('demoteNamed', { email })} />}
          title={t('demoteNamed', { email })}
          description={t('demoteHint')}
          action={t('demote')}
          madePath={`/user/${id}/made`}
          madeQuery={{ losing: 'operator' }}
          onConfirm={(keep) => api('POST', `/user/${id}/demote`, { keep })}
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
        madePath={`/user/${id}/made`}
        onConfirm={(keep) => api('DELETE', withQuery(`/user/${id}`, { keep: keep.join() }))}
      />
    </div>
  );
}

function ResetLink({ id, close }: { id: string; close: () => void }): ReactNode {
  const t = useTranslations('access');
  const create = useAction(() => api<ResetLinkOut>('POST', `/user/${id}/reset-link`), { inline: true });
  if (create.data) {
    const texts = { title: t('linkReady'), hint: t('users.resetReadyHint'), label: t('users.resetLink') };
    return <ShownOnce {...texts} secret={create.data.url} close={close} />;
  }
  return (
    <Form onSubmit={() => create.mutate()}>
      <Problem error={create.error} means={{ 409: t('users.connected') }} />
      <DialogActions>
        <Button type="submit" variant="primary" busy={create.isPending}>
          {t('users.makeResetLink')}
        </Button>
      </DialogActions>
    </Form>
  );
}
