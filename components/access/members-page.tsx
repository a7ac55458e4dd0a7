'use client';

import { UserMinus, Users } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { MemberOut } from '@/api/schemas/access';
import { api } from '@/components/data/api';
import { useAction, useApiList } from '@/components/data/use-api';
import { useApp, useMe } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';
import { Page } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { RelativeTime } from '@/components/ui/time';
import { mayGrantAccess } from '@/policy/access';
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
  const change = useAction((to: string) => api('PATCH', `${path}/member/${id}`, { role: to }), {
    done: t('roleChanged'),
  });
  return (
    <RoleSelect
      aria-label={t('roleOf', { email })}
      value={change.isPending ? change.variables : role}
      onChange={(event) => change.mutate(event.target.value)}
      className="w-30"
    />
  );
}

function Remove({ id, email }: MemberOut): ReactNode {
  const t = useTranslations('access.members');
  const { path } = useApp();
  return (
    <Confirm
      trigger={<Button size="sm" variant="ghost" icon={UserMinus} aria-label={t('removeNamed', { email })} />}
      title={t('removeTitle', { email })}
      description={t('removeHint')}
      action={t('remove')}
      done={t('removed')}
      onConfirm={() => api('DELETE', `${path}/member/${id}`)}
    />
  );
}
