'use client';

import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import type { LinkOut, SignInOptionsOut } from '@/api/schemas/access';
import { useBrand } from '@/components/branding/use-brand';
import { Envelope } from '@/components/shell/public-frame';
import { Form, FormError, Submit } from '@/components/ui/form';
import { signInBy, useEnter } from './enter';
import { EmailField, PasswordField, roleNameOf } from './fields';
import { RequestLink } from './reset-page';
import { OidcChoice, Replaces } from './sign-in-options';

interface InvitationLandingProps {
  token: string;
  link: LinkOut;
  options: SignInOptionsOut;
}

export function InvitationLanding({ token, link, options }: InvitationLandingProps): ReactNode {
  const t = useTranslations('access');
  const brand = useBrand();
  const email = link.email ?? '';
  const step = options.signedInAs === email ? 'accept' : link.hasAccount ? 'signIn' : 'signUp';
  const [forgot, setForgot] = useState(false);
  const edit = useEnter({ email, password: '' }, async (api, { password }) => {
    if (step === 'signUp') await api('POST /auth/invitation/sign-up', { body: { token, password } });
    if (step !== 'accept') await signInBy('password', { email, password });
    if (step !== 'signUp') await api('POST /auth/invitation/accept', { body: { token } });
    return link.appId ? `/app/${link.appId}` : '/';
  });
  const toggle = (
    <button type="button" className="link justify-self-center text-xs" onClick={() => setForgot(!forgot)}>
      {t(forgot ? 'invitation.back' : 'signIn.forgot')}
    </button>
  );
  if (forgot) {
    return (
      <Envelope
        title={t('reset.title')}
        description={t(options.mail ? 'invitation.resetHint' : 'invitation.resetNoMail')}
        footer={toggle}
      >
        {options.mail && <RequestLink to="reset" invitation={{ token, email }} />}
      </Envelope>
    );
  }
  return (
    <Envelope
      title={t('invitation.title', { place: link.appName ?? brand.name })}
      description={`${t(`invitation.as.${roleNameOf(link)}`)} ${t(`invitation.${step}`, { email })}`}
      footer={t('link.once')}
    >
      <Replaces email={email} />
      {step !== 'accept' && <OidcChoice name={options.oidcName} returnTo={() => location.href} />}
      <Form edit={edit}>
        {step !== 'accept' && (
          <>
            <EmailField readOnly />
            <PasswordField fresh={step === 'signUp'} autoFocus />
          </>
        )}
        <FormError />
        <Submit>{t('link.continue')}</Submit>
        {step === 'signIn' && toggle}
      </Form>
    </Envelope>
  );
}
