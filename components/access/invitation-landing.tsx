'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { LinkOut, SignInOptionsOut } from '@/api/schemas/access';
import { api } from '@/components/data/api';
import { Envelope } from '@/components/shell/public-frame';
import { Button } from '@/components/ui/button';
import { Form } from '@/components/ui/form';
import { signInBy, useEnter } from './enter';
import { EmailField, PasswordField, passwordIn } from './fields';
import { Problem } from './problem';
import { ForgotPassword, OidcChoice } from './sign-in-options';

interface InvitationLandingProps {
  token: string;
  link: LinkOut;
  options: SignInOptionsOut;
}

export function InvitationLanding({ token, link, options }: InvitationLandingProps): ReactNode {
  const t = useTranslations('access');
  const email = link.email ?? '';
  const step = options.signedInAs === email ? 'accept' : link.hasAccount ? 'signIn' : 'signUp';
  const { enter, busy, error } = useEnter(async (password: string) => {
    if (step === 'signUp') await api('POST', '/auth/invitation/sign-up', { token, password });
    if (step !== 'accept') await signInBy('password', { email, password });
    if (step !== 'signUp') await api('POST', '/auth/invitation/accept', { token });
    return link.appId ? `/app/${link.appId}` : '/';
  });
  return (
    <Envelope
      title={t('invitation.title', { place: link.appName ?? 'Teslim' })}
      description={`${t(`invitation.as.${link.role ?? 'operator'}`)} ${t(`invitation.${step}`, { email })}`}
      footer={t('link.once')}
    >
      {step !== 'accept' && <OidcChoice name={options.oidcName} returnTo={() => location.href} />}
      <Form onSubmit={(_, data) => enter(passwordIn(data))}>
        {step !== 'accept' && (
          <>
            <EmailField value={email} readOnly />
            <PasswordField fresh={step === 'signUp'} autoFocus />
          </>
        )}
        <Problem
          error={error}
          means={{ 401: t('signIn.wrong'), 404: t('link.gone'), 409: t('signUp.taken'), 429: t('signIn.locked') }}
        />
        <Button type="submit" variant="primary" busy={busy}>
          {t('link.continue')}
        </Button>
        {step === 'signIn' && <ForgotPassword />}
      </Form>
    </Envelope>
  );
}
