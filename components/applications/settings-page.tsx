'use client';

import { useTranslations } from 'next-intl';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import type { ApplicationPatch } from '@/api/schemas/application';
import { api, fieldError } from '@/components/data/api';
import { useAction } from '@/components/data/use-api';
import { useApp, useMe } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Confirm } from '@/components/ui/confirm';
import { Copyable } from '@/components/ui/copy';
import { Fact, Facts } from '@/components/ui/facts';
import { Field, Input } from '@/components/ui/fields';
import { Form, FormError } from '@/components/ui/form';
import { Page } from '@/components/ui/page';
import { RelativeTime } from '@/components/ui/time';
import { APPLICATION_FIELDS, applicationOf, OperatorFields } from './application-fields';

function SettingsForm(): ReactNode {
  const t = useTranslations('catalog.application');
  const ui = useTranslations('ui');
  const { app, path } = useApp();
  const { operator } = useMe();
  const save = useAction((patch: ApplicationPatch) => api('PATCH', path, patch), { done: ui('saved'), inline: true });

  function patchOf(text: (name: string) => string): ApplicationPatch {
    if (!operator) return { name: text('name') };
    return { ...applicationOf(text), throttleRate: text('throttleRate') ? Number(text('throttleRate')) : null };
  }

  return (
    <Card title={t('general')} description={!operator && t('operatorSetsRest')}>
      <Form onSubmit={(text) => save.mutate(patchOf(text))}>
        <Field label={t('name')} error={fieldError(save.error, 'name')}>
          <Input name="name" required defaultValue={app.name} autoComplete="off" />
        </Field>
        {operator && (
          <>
            <OperatorFields app={app} error={save.error} />
            <Field label={t('rate')} hint={t('rateHint')} error={fieldError(save.error, 'throttleRate')}>
              <Input
                name="throttleRate"
                type="number"
                min={1}
                defaultValue={app.throttleRate ?? ''}
                placeholder={t('noRate')}
              />
            </Field>
          </>
        )}
        <FormError error={save.error} fields={APPLICATION_FIELDS} />
        <Button type="submit" variant="primary" busy={save.isPending} className="w-fit">
          {ui('save')}
        </Button>
      </Form>
    </Card>
  );
}

function Details(): ReactNode {
  const t = useTranslations('catalog.application');
  const environments = useTranslations('shell.environments');
  const { app, path } = useApp();
  return (
    <Card title={t('details')}>
      <Facts>
        <Fact label={t('id')}>
          <Copyable text={app.id} />
        </Fact>
        {app.uid && (
          <Fact label={t('uid')}>
            <Copyable text={app.uid} />
          </Fact>
        )}
        <Fact label={t('policy')}>
          <Link href={`${path}/policy`} className="link">
            {app.policy}
          </Link>
        </Fact>
        <Fact label={t('environment')}>{environments(app.environment)}</Fact>
        <Fact label={t('rate')}>{app.throttleRate ?? t('noRate')}</Fact>
        <Fact label={t('created')}>
          <RelativeTime at={app.createdAt} />
        </Fact>
        {Object.entries(app.metadata).map(([key, value]) => (
          <Fact key={key} label={<span className="font-mono text-xs">{key}</span>}>
            {value}
          </Fact>
        ))}
      </Facts>
    </Card>
  );
}

function Deletion(): ReactNode {
  const t = useTranslations('catalog.application');
  const router = useRouter();
  const { app, path } = useApp();
  return (
    <Card title={t('delete')}>
      <p className="mb-3 text-muted">{t('deleteHint')}</p>
      <Confirm
        trigger={<Button variant="danger">{t('delete')}</Button>}
        title={t('deleteTitle', { name: app.name })}
        description={t('deleteHint')}
        action={t('deleteForGood')}
        done={t('deleted')}
        onConfirm={() => api('DELETE', path).then(() => router.replace('/'))}
      />
    </Card>
  );
}

export function SettingsPage(): ReactNode {
  const t = useTranslations('catalog.application');
  const { app, canWrite } = useApp();
  const { operator } = useMe();
  return (
    <Page title={t('settings')}>
      <div className="grid grid-cols-1 items-start gap-5 lg:grid-cols-2">
        {canWrite && <SettingsForm key={app.id} />}
        <div className="grid grid-cols-1 gap-5">
          <Details />
          {operator && <Deletion />}
        </div>
      </div>
    </Page>
  );
}
