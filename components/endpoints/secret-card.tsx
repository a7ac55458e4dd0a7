'use client';

import { RefreshCw } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import { useWatch } from 'react-hook-form';
import type { EndpointOut } from '@/api/schemas/endpoint';
import { useEdit } from '@/components/data/edit';
import { useErrorText } from '@/components/data/error-text';
import { useRead } from '@/components/data/read';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, FormError, SelectField, Submit, TextField } from '@/components/ui/form';
import { Secret } from '@/components/ui/secret';
import { ExactTime } from '@/components/ui/time';
import { DAY_MS, HOUR_MS, SECOND_MS } from '@/policy/time';
import { useEndpoint } from './use-endpoint';

const OVERLAPS = [
  ['day', DAY_MS],
  ['hour', HOUR_MS],
  ['week', 7 * DAY_MS],
  ['none', 0],
] as const;

export function SecretCard(): ReactNode {
  const t = useTranslations('endpoints.secret');
  const errorText = useErrorText();
  const { endpoint, params } = useEndpoint();
  const [revealed, setRevealed] = useState(false);
  // It is read only while it is shown, and again when the endpoint changes, so that it follows a rotation.
  // Hiding it changes the read's key, which drops the answer.
  const { data, error, isLoading, refetch } = useRead('/app/{app_id}/endpoint/{endpoint_id}/secret', {
    params: revealed ? params : { ...params, endpoint_id: '' },
    enabled: revealed,
    fresh: true,
    version: endpoint.updatedAt,
  });
  const secret = error ? undefined : data;
  const isPublic = endpoint.signing === 'ed25519';

  const rotate = (
    <Dialog
      title={t('rotateTitle')}
      description={t('rotateDescription')}
      trigger={
        <Button size="sm" icon={RefreshCw}>
          {t('rotate')}
        </Button>
      }
    >
      {(close) => (
        <RotateForm
          onRotated={() => {
            close();
            setRevealed(true);
          }}
        />
      )}
    </Dialog>
  );
  return (
    <Card
      title={t(isPublic ? 'publicTitle' : 'title')}
      description={t(isPublic ? 'publicDescription' : 'description')}
      actions={rotate}
    >
      <div className="grid grid-cols-1 gap-2">
        <Secret
          value={secret?.key}
          busy={isLoading}
          onReveal={(show) => (error ? void refetch() : setRevealed(show))}
        />
        {error && (
          <p role="alert" className="text-xs text-bad">
            {errorText(error)}
          </p>
        )}
        {secret?.overlapUntil && <Overlap until={secret.overlapUntil} />}
        {endpoint.extraSignature && <ExtraSecret design={endpoint.extraSignature} />}
      </div>
    </Card>
  );
}

function Overlap({ until }: { until: string }): ReactNode {
  const t = useTranslations('endpoints.secret');
  return <p className="text-xs text-muted">{t.rich('overlapping', { time: () => <ExactTime at={until} /> })}</p>;
}

function RotateForm({ onRotated }: { onRotated: () => void }): ReactNode {
  const t = useTranslations('endpoints.secret');
  const { endpoint, params } = useEndpoint();
  const edit = useEdit({
    values: { key: '', signing: endpoint.signing, gracePeriodSeconds: String(DAY_MS / SECOND_MS) },
    toBody: (values) => ({
      key: values.key.trim() || null,
      signing: values.signing,
      gracePeriodSeconds: Number(values.gracePeriodSeconds),
    }),
    send: (api, { body }) => api('POST /app/{app_id}/endpoint/{endpoint_id}/secret/rotate', { params, body }),
    done: t('rotated'),
    onDone: onRotated,
  });
  const header = endpoint.extraSignature?.header;
  const signing = useWatch({ control: edit.form.control, name: 'signing' });
  return (
    <Form edit={edit}>
      <SelectField name="gracePeriodSeconds" label={t('overlap')}>
        {OVERLAPS.map(([name, ms]) => (
          <option key={name} value={ms / SECOND_MS}>
            {t(`overlaps.${name}`)}
          </option>
        ))}
      </SelectField>
      <SelectField name="signing" label={t('signing')} hint={signing !== endpoint.signing && t(`switching.${signing}`)}>
        <option value="hmac">{t('schemes.hmac')}</option>
        <option value="ed25519">{t('schemes.ed25519')}</option>
      </SelectField>
      {header && (
        <Banner tone="warn" title={t('extra.goesOn', { header })}>
          <p>{t('extra.how')}</p>
        </Banner>
      )}
      <TextField
        name="key"
        label={t(signing === 'hmac' ? 'own' : 'ownPrivate')}
        hint={t('ownHint')}
        spellCheck={false}
        placeholder={signing === 'hmac' ? 'whsec_…' : 'whsk_…'}
      />
      <FormError />
      <DialogActions>
        <Submit>{t('rotateConfirm')}</Submit>
      </DialogActions>
    </Form>
  );
}

type Design = NonNullable<EndpointOut['extraSignature']>;

export function ExtraHeaders({ design: { header, value, headers, algorithm } }: { design: Design }): ReactNode {
  return (
    <>
      {Object.entries({ [header]: value, ...headers }).map(([name, template]) => (
        <code key={name} className="block text-xs">
          {name}: {template}
        </code>
      ))}
      <span className="text-xs text-muted">HMAC-{algorithm.toUpperCase()}</span>
    </>
  );
}

function ExtraSecret({ design }: { design: Design }): ReactNode {
  const t = useTranslations('endpoints.secret.extra');
  return (
    <div className="flex flex-wrap items-center justify-between gap-2">
      <p className="text-xs wrap-anywhere text-muted">{t('own', { header: design.header })}</p>
      <Dialog title={t('title')} description={t('description')} trigger={<Button size="sm">{t('change')}</Button>}>
        {(close) => <ExtraSecretForm design={design} close={close} />}
      </Dialog>
    </div>
  );
}

function ExtraSecretForm({ design, close }: { design: Design; close: () => void }): ReactNode {
  const t = useTranslations('endpoints.secret');
  const ui = useTranslations('ui');
  const { params } = useEndpoint();
  const edit = useEdit({
    values: { extraSignature: { secret: '' } },
    toBody: ({ extraSignature }) => ({ extraSignature: { ...design, secret: extraSignature.secret.trim() } }),
    send: (api, { body }) => api('PATCH /app/{app_id}/endpoint/{endpoint_id}', { params, body }),
    done: ui('saved'),
    onDone: close,
  });
  return (
    <Form edit={edit}>
      <TextField name="extraSignature.secret" label={t('own')} spellCheck={false} />
      <FormError />
      <DialogActions>
        <Submit>{ui('save')}</Submit>
      </DialogActions>
    </Form>
  );
}
