'use client';

import { UserPlus } from 'lucide-react';
import { useLocale, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { InvitationOut, NewInvitationOut } from '@/api/schemas/access';
import { api } from '@/components/data/api';
import { useAction, useApiList } from '@/components/data/use-api';
import { Badge } from '@/components/ui/badge';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form } from '@/components/ui/form';
import { RelativeTime } from '@/components/ui/time';
import { EmailField, RoleField } from './fields';
import { ListCard } from './list-card';
import { Problem } from './problem';
import { ShownOnce } from './shown-once';

interface InviteProps {
  kind: 'member' | 'operator';
  path: string;
}

export function Invite({ kind, path }: InviteProps): ReactNode {
  const t = useTranslations('access');
  return (
    <Dialog
      title={t(`invite.${kind}`)}
      description={kind === 'operator' && t('roleHint.operator')}
      trigger={
        <Button variant="primary" icon={UserPlus}>
          {t(`invite.${kind}`)}
        </Button>
      }
    >
      {(close) => <InviteForm kind={kind} path={path} close={close} />}
    </Dialog>
  );
}

function InviteForm({ kind, path, close }: InviteProps & { close: () => void }): ReactNode {
  const t = useTranslations('access');
  const language = useLocale();
  const invite = useAction((body: object) => api<NewInvitationOut>('POST', path, body), { inline: true });
  if (invite.data) {
    const { email, mailed, url } = invite.data;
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
    <Form onSubmit={(text) => invite.mutate({ email: text('email'), language, role: text('role') || undefined })}>
      <EmailField autoComplete="off" />
      {kind === 'member' && <RoleField label={t('roleLabel')} />}
      <Problem error={invite.error} means={{ 409: t('invite.already') }} />
      <DialogActions>
        <Button type="submit" variant="primary" busy={invite.isPending}>
          {t('invite.submit')}
        </Button>
      </DialogActions>
    </Form>
  );
}

/** Takes no room while there are none. */
export function OpenInvitations({ path }: { path: string }): ReactNode {
  const t = useTranslations('access');
  const list = useApiList<InvitationOut>(path, { live: true });
  if (list.isPending || list.data?.length === 0) return null;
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
      onConfirm={() => api('DELETE', `${path}/${id}`)}
    />
  );
  return (
    <ListCard
      titled
      label={t('invite.open')}
      list={list}
      columns={[
        { header: t('email'), grow: true, cell: ({ email }) => <p className="truncate font-medium">{email}</p> },
        { header: t('roleLabel'), cell: ({ role }) => <Badge>{t(`role.${role}`)}</Badge> },
        { header: t('expires'), from: 'sm', cell: ({ expiresAt }) => <RelativeTime at={expiresAt} /> },
        { header: t('invite.withdraw'), quiet: true, align: 'right', cell: withdraw },
      ]}
    />
  );
}
