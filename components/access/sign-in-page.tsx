'use client';

import { useTranslations } from 'next-intl';
import Link from 'next/link';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import type { SignInOptionsOut } from '@/api/schemas/access';
import { Envelope } from '@/components/shell/public-frame';
import { Banner } from '@/components/ui/banner';
import { Form, FormError, Submit } from '@/components/ui/form';
import { signInBy, useEnter, useNext } from './enter';
import { EntryButton } from './entry-button';
import { EmailField, PasswordField } from './fields';
import { OidcChoice, OidcProblem, Replaces, WithOptions } from './sign-in-options';

export function SignInPage(): ReactNode {
  return <WithOptions>{(options) => <SignIn {...options} />}</WithOptions>;
}

function SignIn({ openSignUp, oidcName, signedInAs, signedInAsGuest }: SignInOptionsOut): ReactNode {
  const t = useTranslations('access.signIn');
  const next = useNext();
  const [asked] = useQueryState('next');
  const [ended] = useQueryState('ended');
  const edit = useEnter({ email: '', password: '' }, async (_, fields) => {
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
      {ended && !signedInAs && !signedInAsGuest && <Banner tone="warn" role="status" title={t('ended')} />}
      <Replaces />
      <OidcProblem name={oidcName} />
      <OidcChoice name={oidcName} returnTo={next} />
      <Form edit={edit}>
        <EmailField autoFocus />
        <PasswordField />
        <FormError />
        <Submit>{t('submit')}</Submit>
        <Link href="/reset" className="link justify-self-center text-xs">
          {t('forgot')}
        </Link>
      </Form>
      <EntryButton path={asked} variant="secondary" />
    </Envelope>
  );
}
