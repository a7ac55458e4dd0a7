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
          {mail && <RequestForm />}
        </Envelope>
      )}
    </WithOptions>
  );
}

function RequestForm(): ReactNode {
  const t = useTranslations('access.reset');
  const language = useLocale();
  const request = useAction((email: string) => api('POST', '/auth/reset/request', { email, language }), {
    inline: true,
  });
  if (request.isSuccess) {
    return (
      <Banner tone="good" role="status" title={t('sent')}>
        <p>{t('sentHint', { email: request.variables })}</p>
      </Banner>
    );
  }
  return (
    <Form onSubmit={(text) => request.mutate(text('email'))}>
      <EmailField autoFocus />
      <Problem error={request.error} />
      <Button type="submit" variant="primary" busy={request.isPending}>
        {t('submit')}
      </Button>
    </Form>
  );
}
