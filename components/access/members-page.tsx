'use client';

import { Lock, UserMinus, Users } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import type { MemberOut } from '@/api/schemas/access';
import { useAction } from '@/components/data/action';
import { useList } from '@/components/data/read';
import { useApp, useMe } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Select } from '@/components/ui/fields';
import { Page } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { RelativeTime } from '@/components/ui/time';
import { isGuest, mayGrantAccess } from '@/policy/access';
import { ConfirmEnding } from './confirm-ending';
import { RoleOptions } from './fields';
import { Invite, OpenInvitations } from './invitations';
import { ListCard } from './list-card';
import { Person } from './person';
import { PortalLinks } from './portal-link';

export function MembersPage(): ReactNode {
  const t = useTranslations('access.members');
  if (!isGuest(useMe())) return <Members />;
  return (
    <Page title={t('title')}>
      <Empty icon={Lock} title={t('notForGuests')} />
    </Page>
  );
}

function Members(): ReactNode {
  const t = useTranslations('access');
  const me = useMe();
  const { app, params } = useApp();
  const list = useList('/app/{app_id}/member', { params, live: true });
  const canGrant = !me.scopes && mayGrantAccess(me, me.roles[app.id]);
  const canChange = ({ id }: MemberOut): boolean => canGrant && (me.operator || id !== me.id);
  return (
    <Page
      title={t('members.title')}
      description={t('members.description')}
      actions={canGrant && <Invite params={params} />}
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
      {canGrant && <OpenInvitations params={params} />}
      {me.operator && canGrant && <PortalLinks />}
    </Page>
  );
}

function ChangeRole({ id, email, role }: MemberOut): ReactNode {
  const t = useTranslations('access.members');
  const params = { ...useApp().params, user_id: id };
  const [demoting, setDemoting] = useState(false);
  const promote = useAction(
    (api) => api('PATCH /app/{app_id}/member/{user_id}', { params, body: { role: 'developer' } }),
    {
      done: t('roleChanged'),
    },
  );
  return (
    <>
      <Select
        aria-label={t('roleOf', { email })}
        value={promote.busy ? 'developer' : role}
        onChange={(event) => (event.target.value === 'developer' ? promote.run() : setDemoting(true))}
        className="w-30"
      >
        <RoleOptions />
      </Select>
      <ConfirmEnding
        open={demoting}
        onOpenChange={setDemoting}
        title={t('demoteTitle', { email })}
        description={t('demoteHint')}
        action={t('demote')}
        done={t('roleChanged')}
        ending={{ path: '/app/{app_id}/member/{user_id}/made', params }}
        onConfirm={(api, keep) =>
          api('PATCH /app/{app_id}/member/{user_id}', { params, body: { role: 'read-only', keep } })
        }
      />
    </>
  );
}

function Remove({ id, email }: MemberOut): ReactNode {
  const t = useTranslations('access.members');
  const params = { ...useApp().params, user_id: id };
  return (
    <ConfirmEnding
      trigger={<Button size="sm" variant="ghost" icon={UserMinus} aria-label={t('removeNamed', { email })} />}
      title={t('removeTitle', { email })}
      description={t('removeHint')}
      action={t('remove')}
      done={t('removed')}
      ending={{ path: '/app/{app_id}/member/{user_id}/made', params }}
      onConfirm={(api, keep) => api('DELETE /app/{app_id}/member/{user_id}', { params, query: { keep } })}
    />
  );
}
