'use client';

import { KeyRound, Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import type { KeyOut } from '@/api/schemas/access';
import { useEdit } from '@/components/data/edit';
import { useList } from '@/components/data/read';
import { serverNow } from '@/components/data/server-clock';
import { useMayOperate, useMe } from '@/components/data/use-viewer';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, FormError, SelectField, Submit, TextField } from '@/components/ui/form';
import { Page } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { RelativeTime, useNow } from '@/components/ui/time';
import { DAY_MS } from '@/policy/time';
import { Actor } from './actor';
import { ConfirmEnding } from './confirm-ending';
import { DEVELOPER, RoleField } from './fields';
import { KeyReach, PUBLISHER, ScopeFields } from './key-scopes';
import { ListCard } from './list-card';
import { ShownOnce } from './shown-once';

const LIFETIME_DAYS = [7, 30, 90, 365];

/** With an application, its tokens. Without, the operators' keys. */
interface KeysProps {
  params?: { app_id: string };
}

export function Keys({ params }: KeysProps): ReactNode {
  const t = useTranslations('access');
  const kind = params ? 'tokens' : 'keys';
  const list = useList(params ? '/app/{app_id}/token' : '/key', { params: params ?? { app_id: '' }, live: true });
  const canWrite = !useMe().scopes;
  const create = canWrite && (
    <Dialog
      title={t(`${kind}.create`)}
      trigger={
        <Button variant="primary" icon={Plus}>
          {t(`${kind}.create`)}
        </Button>
      }
    >
      {(close) => <NewKey params={params} close={close} />}
    </Dialog>
  );
  return (
    <Page title={t(`${kind}.title`)} description={t(`${kind}.description`)} actions={create}>
      <ListCard
        label={t(`${kind}.title`)}
        list={list}
        empty={
          <Empty icon={KeyRound} title={t(`${kind}.empty`)}>
            {t(`${kind}.emptyHint`)}
          </Empty>
        }
        columns={[
          { header: t('key.name'), grow: true, cell: (key) => <KeyName {...key} /> },
          kind === 'tokens' && {
            header: t('key.access'),
            from: 'sm',
            folds: true,
            cell: ({ readOnly }) => <Badge>{t(readOnly ? 'role.read-only' : 'role.developer')}</Badge>,
          },
          kind === 'keys' && {
            header: t('scopes.label'),
            from: 'lg',
            folds: true,
            cell: (key) => <KeyReach {...key} />,
          },
          { header: t('key.createdBy'), from: 'xl', folds: true, cell: ({ createdBy }) => <Actor name={createdBy} /> },
          {
            header: t('key.lastUsed'),
            from: 'sm',
            folds: true,
            cell: ({ lastUsedAt }) => <TimeOrNever at={lastUsedAt} />,
          },
          { header: t('expires'), from: 'md', folds: true, cell: ({ expiresAt }) => <TimeOrNever at={expiresAt} /> },
          canWrite && {
            header: t('key.revoke'),
            quiet: true,
            align: 'right',
            cell: (key) => <Revoke params={params} {...key} />,
          },
        ]}
      />
    </Page>
  );
}

function Revoke({ params, id, hint, ...key }: KeysProps & KeyOut): ReactNode {
  const t = useTranslations('access.key');
  const name = `${key.name} (…${hint})`;
  const asking = {
    trigger: (
      <Button size="sm" aria-label={t('revokeNamed', { name })}>
        {t('revoke')}
      </Button>
    ),
    title: t('revokeTitle', { name }),
    description: t('revokeHint'),
    action: t('revoke'),
    done: t('revoked'),
  };
  if (params) {
    return (
      <Confirm
        {...asking}
        onConfirm={(api) => api('DELETE /app/{app_id}/token/{token_id}', { params: { ...params, token_id: id } })}
      />
    );
  }
  return (
    <ConfirmEnding
      {...asking}
      ending={{ path: '/key/{key_id}/made', params: { key_id: id } }}
      onConfirm={(api, keep) => api('DELETE /key/{key_id}', { params: { key_id: id }, query: { keep } })}
    />
  );
}

export function Stopped({ id, name }: Pick<KeyOut, 'id' | 'name'>): ReactNode {
  const t = useTranslations('access.key');
  const operator = useMayOperate();
  return (
    <>
      <Badge tone="warn">{t('stopped')}</Badge>
      {operator && (
        <Confirm
          trigger={<Button size="sm">{t('keep')}</Button>}
          title={t('keepTitle', { name })}
          description={t('keepHint')}
          action={t('keep')}
          onConfirm={(api) => api('POST /key/{key_id}/keep', { params: { key_id: 'settings' }, body: { keep: [id] } })}
        />
      )}
    </>
  );
}

function KeyName({ id, name, hint, expiresAt, stopped }: KeyOut): ReactNode {
  const t = useTranslations('access.key');
  const expired = useNow() >= Date.parse(expiresAt ?? '');
  return (
    <div className="flex flex-wrap items-center gap-x-2">
      <span className="min-w-0 font-medium wrap-anywhere">{name}</span>
      <span className="shrink-0 font-mono text-xs text-muted">…{hint}</span>
      {expired && <Badge tone="warn">{t('expired')}</Badge>}
      {stopped && !expired && <Stopped id={id} name={name} />}
    </div>
  );
}

export function TimeOrNever({ at }: { at: string | null }): ReactNode {
  const t = useTranslations('access.key');
  return at ? <RelativeTime at={at} /> : <span className="text-muted">{t('never')}</span>;
}

function NewKey({ params, close }: KeysProps & { close: () => void }): ReactNode {
  const t = useTranslations('access');
  // Fixed, so that a second try after a lost answer is the same request.
  const [openedAt] = useState(serverNow);
  const edit = useEdit({
    values: { name: '', days: '', ...DEVELOPER, ...PUBLISHER },
    send(api, { values: { name, days, role, reach, scopes, appId } }) {
      const body = { name, expiresAt: days ? new Date(openedAt + Number(days) * DAY_MS).toISOString() : null };
      return params
        ? api('POST /app/{app_id}/token', { params, body: { ...body, readOnly: role === 'read-only' } })
        : api('POST /key', { body: reach === 'all' ? body : { ...body, scopes, appId: appId.trim() || undefined } });
    },
  });
  if (edit.answer) {
    const texts = { title: t('key.copyNow'), hint: t('key.copyNowHint'), label: t(params ? 'tokens.one' : 'keys.one') };
    return <ShownOnce {...texts} secret={edit.answer.token} close={close} />;
  }
  return (
    <Form edit={edit}>
      <TextField name="name" label={t('key.name')} hint={t('key.nameHint')} required />
      {params ? <RoleField label={t('key.access')} /> : <ScopeFields />}
      <SelectField name="days" label={t('expires')}>
        <option value="">{t('key.never')}</option>
        {LIFETIME_DAYS.map((days) => (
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
