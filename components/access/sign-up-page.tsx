'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { SignInOptionsOut } from '@/api/schemas/access';
import { Envelope } from '@/components/shell/public-frame';
import { Form, FormError, Submit, TextField } from '@/components/ui/form';
import { signInBy, useEnter } from './enter';
import { EmailField, PasswordField } from './fields';
import { RequestLink } from './reset-page';
import { BackToSignIn, OidcChoice, Replaces, WithOptions } from './sign-in-options';

export function SignUpPage(): ReactNode {
  return <WithOptions>{(options) => <SignUp {...options} />}</WithOptions>;
}

function SignUp({ openSignUp, mail, oidcName }: SignInOptionsOut): ReactNode {
  const t = useTranslations('access.signUp');
  if (!openSignUp) return <Envelope title={t('closed')} description={t('closedHint')} footer={<BackToSignIn />} />;
  return (
    <Envelope title={t('title')} description={t('description')} footer={<BackToSignIn />}>
      <Replaces />
      <OidcChoice name={oidcName} returnTo={() => '/'} />
      {mail ? <RequestLink to="signUp" /> : <SignUpForm />}
    </Envelope>
  );
}

interface MailedLink {
  token: string;
  email: string;
}

export function SignUpLanding(link: MailedLink): ReactNode {
  const t = useTranslations('access');
  return (
    <Envelope title={t('signUp.title')} description={t('signUp.description')} footer={t('link.once')}>
      <Replaces />
      <SignUpForm link={link} />
    </Envelope>
  );
}

function SignUpForm({ link }: { link?: MailedLink }): ReactNode {
  const t = useTranslations('access');
  const edit = useEnter({ email: link?.email ?? '', password: '', appName: '' }, async (api, input) => {
    await api('POST /auth/sign-up', { body: { ...input, token: link?.token } });
    await signInBy('password', { email: input.email, password: input.password });
    const [appId] = Object.keys((await api('GET /me')).roles);
    return `/app/${appId}`;
  });
  return (
    <Form edit={edit}>
      <EmailField readOnly={Boolean(link)} autoFocus={!link} />
      <PasswordField fresh autoFocus={Boolean(link)} />
      <TextField
        name="appName"
        label={t('signUp.appName')}
        hint={t('signUp.appNameHint')}
        autoComplete="organization"
      />
      <FormError />
      <Submit>{t('signUp.submit')}</Submit>
    </Form>
  );
}
