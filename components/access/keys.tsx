'use client';

import { KeyRound, Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { KeyOut, NewKeyOut } from '@/api/schemas/access';
import { api, withQuery } from '@/components/data/api';
import { serverNow } from '@/components/data/server-clock';
import { useAction, useApiList } from '@/components/data/use-api';
import { useMe } from '@/components/data/use-viewer';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Field, Input, Select } from '@/components/ui/fields';
import { Form } from '@/components/ui/form';
import { Page } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { RelativeTime, useNow } from '@/components/ui/time';
import { DAY_MS } from '@/policy/time';
import { ConfirmEnding } from './confirm-ending';
import { RoleField } from './fields';
import { ListCard } from './list-card';
import { Problem } from './problem';
import { ShownOnce } from './shown-once';

const LIFETIME_DAYS = [7, 30, 90, 365];

/** An operator's keys and an application's tokens differ in their words, and in that a token can be read-only. */
interface KeysProps {
  kind: 'keys' | 'tokens';
  path: string;
}

export function Keys({ kind, path }: KeysProps): ReactNode {
  const t = useTranslations('access');
  const list = useApiList<KeyOut>(path);
  const create = (
    <Dialog
      title={t(`${kind}.create`)}
      trigger={
        <Button variant="primary" icon={Plus}>
          {t(`${kind}.create`)}
        </Button>
      }
    >
      {(close) => <NewKey kind={kind} path={path} close={close} />}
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
            cell: ({ readOnly }) => <Badge>{t(readOnly ? 'role.read-only' : 'role.developer')}</Badge>,
          },
          { header: t('key.createdBy'), from: 'lg', cell: ({ createdBy }) => createdBy },
          { header: t('key.lastUsed'), from: 'sm', cell: ({ lastUsedAt }) => <TimeOrNever at={lastUsedAt} /> },
          { header: t('expires'), from: 'md', cell: ({ expiresAt }) => <TimeOrNever at={expiresAt} /> },
          {
            header: t('key.revoke'),
            quiet: true,
            align: 'right',
            cell: (key) => <Revoke kind={kind} path={path} {...key} />,
          },
        ]}
      />
    </Page>
  );
}

function Revoke({ kind, path, id, name }: KeysProps & KeyOut): ReactNode {
  const t = useTranslations('access.key');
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
  if (kind === 'tokens') return <Confirm {...asking} onConfirm={() => api('DELETE', `${path}/${id}`)} />;
  return (
    <ConfirmEnding
      {...asking}
      madePath={`${path}/${id}/made`}
      onConfirm={(keep) => api('DELETE', withQuery(`${path}/${id}`, { keep: keep.join() }))}
    />
  );
}

function Stopped({ id, name }: Pick<KeyOut, 'id' | 'name'>): ReactNode {
  const t = useTranslations('access.key');
  const { operator } = useMe();
  return (
    <>
      <Badge tone="warn">{t('stopped')}</Badge>
      {operator && (
        <Confirm
          trigger={<Button size="sm">{t('keep')}</Button>}
          title={t('keepTitle', { name })}
          description={t('keepHint')}
          action={t('keep')}
          onConfirm={() => api('POST', '/key/settings/keep', { keep: [id] })}
        />
      )}
    </>
  );
}

function KeyName({ id, name, hint, expiresAt, stopped }: KeyOut): ReactNode {
  const t = useTranslations('access.key');
  const expired = useNow() >= Date.parse(expiresAt ?? '');
  return (
    <div className="flex items-center gap-2">
      <span className="truncate font-medium">{name}</span>
      <span className="shrink-0 font-mono text-xs text-muted max-sm:hidden">…{hint}</span>
      {expired && <Badge tone="warn">{t('expired')}</Badge>}
      {stopped && !expired && <Stopped id={id} name={name} />}
    </div>
  );
}

function TimeOrNever({ at }: { at: string | null }): ReactNode {
  const t = useTranslations('access.key');
  return at ? <RelativeTime at={at} /> : <span className="text-muted">{t('never')}</span>;
}

function NewKey({ kind, path, close }: KeysProps & { close: () => void }): ReactNode {
  const t = useTranslations('access');
  const create = useAction((body: object) => api<NewKeyOut>('POST', path, body), { inline: true });
  if (create.data) {
    const texts = { title: t('key.copyNow'), hint: t('key.copyNowHint'), label: t(`${kind}.one`) };
    return <ShownOnce {...texts} secret={create.data.token} close={close} />;
  }
  return (
    <Form
      onSubmit={(text) =>
        create.mutate({
          name: text('name'),
          expiresAt: text('days') ? new Date(serverNow() + Number(text('days')) * DAY_MS) : null,
          ...(kind === 'tokens' && { readOnly: text('role') === 'read-only' }),
        })
      }
    >
      <Field label={t('key.name')} hint={t('key.nameHint')}>
        <Input name="name" required maxLength={256} autoComplete="off" />
      </Field>
      {kind === 'tokens' && <RoleField label={t('key.access')} />}
      <Field label={t('expires')}>
        <Select name="days">
          <option value="">{t('key.never')}</option>
          {LIFETIME_DAYS.map((days) => (
            <option key={days} value={days}>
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
