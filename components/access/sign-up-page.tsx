'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { Me, SignInOptionsOut } from '@/api/schemas/access';
import { api } from '@/components/data/api';
import { Envelope } from '@/components/shell/public-frame';
import { Button } from '@/components/ui/button';
import { Field, Input } from '@/components/ui/fields';
import { Form } from '@/components/ui/form';
import { signInBy, useEnter } from './enter';
import { EmailField, PasswordField, passwordIn } from './fields';
import { Problem } from './problem';
import { RequestLink } from './reset-page';
import { BackToSignIn, OidcChoice, WithOptions } from './sign-in-options';

export function SignUpPage(): ReactNode {
  return <WithOptions>{(options) => <SignUp {...options} />}</WithOptions>;
}

function SignUp({ openSignUp, mail, oidcName }: SignInOptionsOut): ReactNode {
  const t = useTranslations('access.signUp');
  if (!openSignUp) return <Envelope title={t('closed')} description={t('closedHint')} footer={<BackToSignIn />} />;
  return (
    <Envelope title={t('title')} description={t('description')} footer={<BackToSignIn />}>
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
      <SignUpForm link={link} />
    </Envelope>
  );
}

function SignUpForm({ link }: { link?: MailedLink }): ReactNode {
  const t = useTranslations('access');
  const { enter, busy, error } = useEnter(async (input: { email: string; password: string; appName: string }) => {
    await api('POST', '/auth/sign-up', { ...input, token: link?.token });
    await signInBy('password', { email: input.email, password: input.password });
    const [appId] = Object.keys((await api<Me>('GET', '/me')).roles);
    return `/app/${appId}`;
  });
  return (
    <Form
      onSubmit={(text, data) => enter({ email: text('email'), password: passwordIn(data), appName: text('appName') })}
    >
      {link ? <EmailField value={link.email} readOnly /> : <EmailField autoFocus />}
      <PasswordField fresh autoFocus={Boolean(link)} />
      <Field label={t('signUp.appName')} hint={t('signUp.appNameHint')}>
        <Input name="appName" maxLength={256} autoComplete="organization" />
      </Field>
      <Problem error={error} means={{ 404: t('link.gone'), 409: t('signUp.taken') }} />
      <Button type="submit" variant="primary" busy={busy}>
        {t('signUp.submit')}
      </Button>
    </Form>
  );
}
