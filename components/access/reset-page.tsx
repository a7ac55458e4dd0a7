'use client';

import { useLocale, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { api } from '@/components/data/api';
import { useAction } from '@/components/data/use-api';
import { Envelope } from '@/components/shell/public-frame';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Form } from '@/components/ui/form';
import { EmailField } from './fields';
import { Problem } from './problem';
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

const REQUEST_PATHS = { reset: '/auth/reset/request', signUp: '/auth/sign-up/request' };

/** Has a link mailed to the address that is typed. */
export function RequestLink({ to }: { to: keyof typeof REQUEST_PATHS }): ReactNode {
  const t = useTranslations('access');
  const language = useLocale();
  const request = useAction((email: string) => api('POST', REQUEST_PATHS[to], { email, language }), {
    inline: true,
  });
  if (request.isSuccess) {
    return (
      <Banner tone="good" role="status" title={t('reset.sent')}>
        <p>{t(`${to}.sentHint`, { email: request.variables })}</p>
      </Banner>
    );
  }
  return (
    <Form onSubmit={(text) => request.mutate(text('email'))}>
      <EmailField autoFocus />
      <Problem error={request.error} />
      <Button type="submit" variant="primary" busy={request.isPending}>
        {t('reset.submit')}
      </Button>
    </Form>
  );
}
