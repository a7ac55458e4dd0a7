'use client';

import { UserMinus, Users } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import type { MemberOut } from '@/api/schemas/access';
import { api, withQuery } from '@/components/data/api';
import { useAction, useApiList } from '@/components/data/use-api';
import { useApp, useMe } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Page } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { RelativeTime } from '@/components/ui/time';
import { mayGrantAccess } from '@/policy/access';
import { ConfirmEnding } from './confirm-ending';
import { RoleSelect } from './fields';
import { Invite, OpenInvitations } from './invitations';
import { ListCard } from './list-card';
import { Person } from './person';
import { PortalLinks } from './portal-link';

export function MembersPage(): ReactNode {
  const t = useTranslations('access');
  const me = useMe();
  const { app, path } = useApp();
  const list = useApiList<MemberOut>(`${path}/member`, { live: true });
  const canGrant = mayGrantAccess(me, me.roles[app.id]);
  const canChange = ({ id }: MemberOut): boolean => canGrant && (me.operator || id !== me.id);
  return (
    <Page
      title={t('members.title')}
      description={t('members.description')}
      actions={canGrant && <Invite kind="member" path={`${path}/invitation`} />}
    >
      <ListCard
        label={t('members.title')}
        list={list}
        empty={
          <Empty icon={Users} title={t('members.empty')}>
            {canGrant && t('members.emptyHint')}
          </Empty>
        }
        columns={[
          { header: t('email'), grow: true, cell: (member) => <Person {...member} /> },
          {
            header: t('roleLabel'),
            cell: (member) => (canChange(member) ? <ChangeRole {...member} /> : t(`role.${member.role}`)),
          },
          { header: t('members.joined'), from: 'sm', cell: ({ createdAt }) => <RelativeTime at={createdAt} /> },
          canGrant && {
            header: t('members.remove'),
            quiet: true,
            align: 'right',
            cell: (member) => canChange(member) && <Remove {...member} />,
          },
        ]}
      />
      {canGrant && <OpenInvitations path={`${path}/invitation`} />}
      {me.operator && <PortalLinks appId={app.id} />}
    </Page>
  );
}

function ChangeRole({ id, email, role }: MemberOut): ReactNode {
  const t = useTranslations('access.members');
  const { path } = useApp();
  const [demoting, setDemoting] = useState(false);
  const promote = useAction(() => api('PATCH', `${path}/member/${id}`, { role: 'developer' }), {
    done: t('roleChanged'),
  });
  return (
    <>
      <RoleSelect
        aria-label={t('roleOf', { email })}
        value={promote.isPending ? 'developer' : role}
        onChange={(event) => (event.target.value === 'developer' ? promote.mutate() : setDemoting(true))}
        className="w-30"
      />
      <ConfirmEnding
        open={demoting}
        onOpenChange={setDemoting}
        title={t('demoteTitle', { email })}
        description={t('demoteHint')}
        action={t('demote')}
        done={t('roleChanged')}
        madePath={`${path}/member/${id}/made`}
        onConfirm={(keep) => api('PATCH', `${path}/member/${id}`, { role: 'read-only', keep })}
      />
    </>
  );
}

function Remove({ id, email }: MemberOut): ReactNode {
  const t = useTranslations('access.members');
  const { path } = useApp();
  return (
    <ConfirmEnding
      trigger={<Button size="sm" variant="ghost" icon={UserMinus} aria-label={t('removeNamed', { email })} />}
      title={t('removeTitle', { email })}
      description={t('removeHint')}
      action={t('remove')}
      done={t('removed')}
      madePath={`${path}/member/${id}/made`}
      onConfirm={(keep) => api('DELETE', withQuery(`${path}/member/${id}`, { keep: keep.join() }))}
    />
  );
}
