'use client';

import { useLocale, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useEdit } from '@/components/data/edit';
import { Envelope } from '@/components/shell/public-frame';
import { Banner } from '@/components/ui/banner';
import { Form, FormError, Submit } from '@/components/ui/form';
import { EmailField } from './fields';
import { BackToSignIn, WithOptions } from './sign-in-options';

export function ResetPage(): ReactNode {
  const t = useTranslations('access.reset');
  return (
    <WithOptions>
      {({ mail }) => (
        <Envelope title={t('title')} description={t(mail ? 'description' : 'noMail')} footer={<BackToSignIn />}>
          {mail && <RequestLink to="reset" />}
        </Envelope>
      )}
    </WithOptions>
  );
}

interface RequestLinkProps {
  to: 'reset' | 'signUp';
  /** For a reset: the invitation to which its link leads on. */
  invitation?: { token: string; email: string };
}

/** Has a link mailed to the address that is typed. */
export function RequestLink({ to, invitation }: RequestLinkProps): ReactNode {
  const t = useTranslations('access');
  const language = useLocale();
  const edit = useEdit({
    values: { email: invitation?.email ?? '' },
    guarded: false,
    async send(api, { body: { email } }) {
      if (to === 'signUp') await api('POST /auth/sign-up/request', { body: { email, language } });
      else await api('POST /auth/reset/request', { body: { email, language, invitation: invitation?.token } });
      return { email };
    },
  });
  if (edit.answer) {
    return (
      <Banner tone="good" role="status" title={t('reset.sent')}>
        <p>{t(`${to}.sentHint`, edit.answer)}</p>
      </Banner>
    );
  }
  return (
    <Form edit={edit}>
      <EmailField autoFocus readOnly={Boolean(invitation)} />
      <FormError />
      <Submit>{t('reset.submit')}</Submit>
    </Form>
  );
}
