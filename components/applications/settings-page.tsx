'use client';

import { useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { SectionLink } from '@/components/branding/section-link';
import { numberIn, useEdit } from '@/components/data/edit';
import { useApp, useMayOperate, useMe } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Confirm } from '@/components/ui/confirm';
import { Copyable } from '@/components/ui/copy';
import { Form, FormError, Submit, TextField } from '@/components/ui/form';
import { Fact, Facts } from '@/components/ui/facts';
import { Page } from '@/components/ui/page';
import { RelativeTime } from '@/components/ui/time';
import { isGuest } from '@/policy/access';
import { atUid, OperatorFields } from './application-fields';

function SettingsForm(): ReactNode {
  const t = useTranslations('catalog.application');
  const ui = useTranslations('ui');
  const { app, params } = useApp();
  const operator = useMayOperate();
  const { name, uid, policy, environment, throttleRate } = app;
  const edit = useEdit({
    values: { name, uid: uid ?? '', policy, environment, throttleRate: String(throttleRate ?? '') },
    toBody: (values) => ({ ...values, uid: values.uid.trim() || null, throttleRate: numberIn(values, 'throttleRate') }),
    send: (api, { changes }) => api('PATCH /app/{app_id}', { params, body: changes }).catch(atUid),
    done: ui('saved'),
  });
  return (
    <Card title={t('general')} description={!operator && t('operatorSetsRest')}>
      <Form edit={edit}>
        <TextField name="name" label={t('name')} />
        {operator && (
          <>
            <OperatorFields app={app} />
            <TextField
              name="throttleRate"
              label={t('rate')}
              hint={t('rateHint')}
              inputMode="numeric"
              placeholder={t('noRate')}
            />
          </>
        )}
        <FormError />
        <Submit className="w-fit">{ui('save')}</Submit>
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
          <SectionLink href={`${path}/policy`}>{app.policy}</SectionLink>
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
  const { app, params } = useApp();
  return (
    <Card title={t('delete')}>
      <p className="mb-3 text-muted">{t('deleteHint')}</p>
      <Confirm
        trigger={<Button variant="danger">{t('delete')}</Button>}
        title={t('deleteTitle', { name: app.name })}
        description={t('deleteHint')}
        action={t('deleteForGood')}
        done={t('deleted')}
        onConfirm={(api) => api('DELETE /app/{app_id}', { params }).then(() => router.replace('/'))}
      />
    </Card>
  );
}

export function SettingsPage(): ReactNode {
  const t = useTranslations('catalog.application');
  const { app, canWrite } = useApp();
  const me = useMe();
  return (
    <Page title={t('settings')}>
      <div className="grid grid-cols-1 items-start gap-5 lg:grid-cols-2">
        {canWrite && !isGuest(me) && <SettingsForm key={app.id} />}
        <div className="grid grid-cols-1 gap-5">
          <Details />
          {me.operator && canWrite && <Deletion />}
        </div>
      </div>
    </Page>
  );
}
