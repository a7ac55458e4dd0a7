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
import { BackToSignIn, OidcChoice, WithOptions } from './sign-in-options';

export function SignUpPage(): ReactNode {
  return <WithOptions>{(options) => <SignUp {...options} />}</WithOptions>;
}

function SignUp({ openSignUp, oidcName }: SignInOptionsOut): ReactNode {
  const t = useTranslations('access.signUp');
  const { enter, busy, error } = useEnter(async (input: { email: string; password: string; appName: string }) => {
    await api('POST', '/auth/sign-up', input);
    await signInBy('password', { email: input.email, password: input.password });
    const [appId] = Object.keys((await api<Me>('GET', '/me')).roles);
    return `/app/${appId}`;
  });
  if (!openSignUp) return <Envelope title={t('closed')} description={t('closedHint')} footer={<BackToSignIn />} />;
  return (
    <Envelope title={t('title')} description={t('description')} footer={<BackToSignIn />}>
      <OidcChoice name={oidcName} returnTo={() => '/'} />
      <Form
        onSubmit={(text, data) => enter({ email: text('email'), password: passwordIn(data), appName: text('appName') })}
      >
        <EmailField autoFocus />
        <PasswordField fresh />
        <Field label={t('appName')} hint={t('appNameHint')}>
          <Input name="appName" maxLength={256} autoComplete="organization" />
        </Field>
        <Problem error={error} means={{ 409: t('taken') }} />
        <Button type="submit" variant="primary" busy={busy}>
          {t('submit')}
        </Button>
      </Form>
    </Envelope>
  );
}
