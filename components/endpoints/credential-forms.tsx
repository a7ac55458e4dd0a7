'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { OAuthOut } from '@/api/schemas/credentials';
import { useEdit } from '@/components/data/edit';
import { mistakeAt } from '@/components/data/error-text';
import { DialogActions } from '@/components/ui/dialog';
import { AreaField, Form, FormError, SelectField, Submit, TextField } from '@/components/ui/form';
import { useEndpoint } from './use-endpoint';

type Props = { close: () => void };

// A spelling check may send what is typed to the browser's maker.
const VERBATIM = { spellCheck: false, autoComplete: 'off', autoCapitalize: 'off', autoCorrect: 'off' };
const PEM = { ...VERBATIM, rows: 6, className: 'font-mono text-xs', placeholder: '-----BEGIN CERTIFICATE-----' };

function Actions(): ReactNode {
  const t = useTranslations('credentials');
  return (
    <>
      <FormError />
      <DialogActions>
        <Submit>{t('save')}</Submit>
      </DialogActions>
    </>
  );
}

export function CertificateForm({ renews, close }: Props & { renews: boolean }): ReactNode {
  const t = useTranslations('credentials.certificate');
  const { params } = useEndpoint();
  const edit = useEdit({
    values: { certificate: '', privateKey: '' },
    toBody({ certificate, privateKey }) {
      if (!certificate.trim()) throw mistakeAt('certificate', 'required');
      return { certificate, privateKey: privateKey.trim() || undefined };
    },
    send: (api, { body }) => api('PATCH /app/{app_id}/endpoint/{endpoint_id}/tls', { params, body }),
    done: t('saved'),
    onDone: close,
  });
  return (
    <Form edit={edit}>
      <AreaField name="certificate" label={t('field')} hint={t('hint')} {...PEM} />
      <AreaField
        name="privateKey"
        label={t('key')}
        hint={t(renews ? 'keyKept' : 'keyHint')}
        {...PEM}
        placeholder="-----BEGIN PRIVATE KEY-----"
      />
      <Actions />
    </Form>
  );
}

export function AuthorityForm({ close }: Props): ReactNode {
  const t = useTranslations('credentials.ca');
  const { params } = useEndpoint();
  const edit = useEdit({
    values: { ca: '' },
    toBody({ ca }) {
      if (!ca.trim()) throw mistakeAt('ca', 'required');
      return { ca };
    },
    send: (api, { body }) => api('PATCH /app/{app_id}/endpoint/{endpoint_id}/tls', { params, body }),
    done: t('saved'),
    onDone: close,
  });
  return (
    <Form edit={edit}>
      <AreaField name="ca" label={t('field')} hint={t('hint')} {...PEM} />
      <Actions />
    </Form>
  );
}

export function OAuthForm({ client, close }: Props & { client: OAuthOut }): ReactNode {
  const t = useTranslations('credentials.oauth');
  const { params } = useEndpoint();
  const edit = useEdit({
    values: {
      tokenUrl: client.tokenUrl ?? '',
      clientId: client.clientId ?? '',
      clientSecret: '',
      scopes: client.scopes.join(' '),
      audience: client.audience ?? '',
      clientAuth: client.clientAuth ?? 'basic',
    },
    toBody(values) {
      for (const name of ['tokenUrl', 'clientId'] as const) if (!values[name].trim()) throw mistakeAt(name, 'required');
      return { ...values, clientSecret: values.clientSecret.trim() || undefined };
    },
    send: (api, { body }) => api('PUT /app/{app_id}/endpoint/{endpoint_id}/oauth', { params, body }),
    done: t('saved'),
    onDone: close,
  });
  return (
    <Form edit={edit}>
      <TextField
        name="tokenUrl"
        label={t('tokenUrl')}
        inputMode="url"
        placeholder="https://login.example.com/oauth/token"
        {...VERBATIM}
      />
      <TextField name="clientId" label={t('clientId')} {...VERBATIM} />
      <TextField
        name="clientSecret"
        label={t('clientSecret')}
        hint={t(client.tokenUrl ? 'secretKept' : 'secretHint')}
        {...VERBATIM}
        type="password"
        autoComplete="new-password"
      />
      <TextField name="scopes" label={t('scopes')} hint={t('scopesHint')} {...VERBATIM} />
      <TextField name="audience" label={t('audience')} hint={t('audienceHint')} {...VERBATIM} />
      <SelectField name="clientAuth" label={t('clientAuth')}>
        <option value="basic">{t('basic')}</option>
        <option value="post">{t('post')}</option>
      </SelectField>
      <Actions />
    </Form>
  );
}
