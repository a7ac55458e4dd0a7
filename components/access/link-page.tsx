'use client';

import { useQuery } from '@tanstack/react-query';
import { useTranslations } from 'next-intl';
import { type ReactNode, useSyncExternalStore } from 'react';
import type { LinkOut } from '@/api/schemas/access';
import { api, ApiError } from '@/components/data/api';
import { Envelope, PublicFrame } from '@/components/shell/public-frame';
import { Button, ButtonLink } from '@/components/ui/button';
import { Form } from '@/components/ui/form';
import { Loaded } from '@/components/ui/states';
import { signInBy, useEnter, useNext } from './enter';
import { EmailField, PasswordField, passwordIn } from './fields';
import { InvitationLanding } from './invitation-landing';
import { Problem } from './problem';
import { WithOptions } from './sign-in-options';
import { SignUpLanding } from './sign-up-page';

function onHashChange(notify: () => void): () => void {
  addEventListener('hashchange', notify);
  return () => removeEventListener('hashchange', notify);
}

/** Where every one-time link lands. Opening it spends nothing: the button does. */
export function LinkPage(): ReactNode {
  const t = useTranslations('access.link');
  const token = useSyncExternalStore(
    onHashChange,
    () => location.hash.slice(1),
    () => null,
  );
  const link = useQuery({
    queryKey: ['link', token],
    queryFn: () => api<LinkOut>('POST', '/auth/link', { token }),
    enabled: Boolean(token),
    staleTime: 'static',
  });

  if (token === '' || (link.error instanceof ApiError && !link.error.passing)) {
    return (
      <Envelope title={t('gone')} description={t('goneHint')}>
        <ButtonLink href="/" prefetch={false}>
          {t('toPortal')}
        </ButtonLink>
      </Envelope>
    );
  }
  if (!link.data || token === null) {
    return (
      <PublicFrame narrow>
        <Loaded query={link}>{() => null}</Loaded>
      </PublicFrame>
    );
  }
  const landing = { token, link: link.data };
  switch (link.data.purpose) {
    case 'signIn':
    case 'portal':
      return <ContinueLanding key={token} {...landing} />;
    case 'reset':
      return <ResetLanding key={token} {...landing} />;
    case 'signUp':
      return <SignUpLanding key={token} token={token} email={link.data.email ?? ''} />;
    case 'invitation':
      return <WithOptions>{(options) => <InvitationLanding key={token} {...landing} options={options} />}</WithOptions>;
  }
}

function ContinueLanding({ token, link }: { token: string; link: LinkOut }): ReactNode {
  const t = useTranslations('access.link');
  const next = useNext();
  const { enter, busy, error } = useEnter(async () => {
    await signInBy('link', { token });
    return link.appId ? `/app/${link.appId}` : next();
  });
  const heading = link.appName
    ? { title: link.appName, description: t(link.role === 'read-only' ? 'portalReadOnly' : 'portal') }
    : { title: t('signIn'), description: t('signInAs', { email: link.email ?? '' }) };
  return (
    <Envelope {...heading} footer={t('once')}>
      <Problem error={error} means={{ 404: t('gone') }} />
      <Button variant="primary" busy={busy} autoFocus onClick={() => enter()}>
        {t('continue')}
      </Button>
    </Envelope>
  );
}

function ResetLanding({ token, link }: { token: string; link: LinkOut }): ReactNode {
  const t = useTranslations('access');
  const email = link.email ?? '';
  const { enter, busy, error } = useEnter(async (password: string) => {
    await api('POST', '/auth/reset', { token, password });
    await signInBy('password', { email, password });
    return '/';
  });
  return (
    <Envelope title={t('reset.choose')} description={t('reset.chooseHint')} footer={t('link.once')}>
      <Form onSubmit={(_, data) => enter(passwordIn(data))}>
        <EmailField value={email} readOnly />
        <PasswordField label={t('newPassword')} fresh autoFocus />
        <Problem error={error} means={{ 404: t('link.gone') }} />
        <Button type="submit" variant="primary" busy={busy}>
          {t('link.continue')}
        </Button>
      </Form>
    </Envelope>
  );
}
