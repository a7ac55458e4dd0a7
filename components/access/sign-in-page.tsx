'use client';

import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { SignInOptionsOut } from '@/api/schemas/access';
import { Envelope } from '@/components/shell/public-frame';
import { Button } from '@/components/ui/button';
import { Form } from '@/components/ui/form';
import { signInBy, useEnter, useNext } from './enter';
import { EmailField, PasswordField, passwordIn } from './fields';
import { Problem } from './problem';
import { ForgotPassword, OidcChoice, OidcProblem, WithOptions } from './sign-in-options';

export function SignInPage(): ReactNode {
  return <WithOptions>{(options) => <SignIn {...options} />}</WithOptions>;
}

function SignIn({ openSignUp, oidcName }: SignInOptionsOut): ReactNode {
  const t = useTranslations('access.signIn');
  const next = useNext();
  const { enter, busy, error } = useEnter(async (fields: { email: string; password: string }) => {
    await signInBy('password', fields);
    return next();
  });
  const signUpLink = (text: ReactNode): ReactNode => (
    <Link href="/sign-up" className="link">
      {text}
    </Link>
  );
  return (
    <Envelope
      title={t('title')}
      description={t('description')}
      footer={openSignUp ? t.rich('toSignUp', { link: signUpLink }) : t('byInvitation')}
    >
      <OidcProblem name={oidcName} />
      <OidcChoice name={oidcName} returnTo={next} />
      <Form onSubmit={(text, data) => enter({ email: text('email'), password: passwordIn(data) })}>
        <EmailField autoFocus />
        <PasswordField />
        <Problem error={error} means={{ 401: t('wrong'), 429: t('locked') }} />
        <Button type="submit" variant="primary" busy={busy}>
          {t('submit')}
        </Button>
        <ForgotPassword />
      </Form>
    </Envelope>
  );
}
