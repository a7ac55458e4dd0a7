'use client';

import { useQuery } from '@tanstack/react-query';
import { useTranslations } from 'next-intl';
import { useQueryState } from 'nuqs';
import { type ReactNode, use, useEffect, useSyncExternalStore } from 'react';
import type { LinkOut } from '@/api/schemas/access';
import { ApiError } from '@/client/api-error';
import { portalClient } from '@/components/data/client';
import { IS_FRAMED } from '@/components/shell/embedded';
import { PreferencesContext } from '@/components/shell/preferences-provider';
import { Envelope, PublicFrame } from '@/components/shell/public-frame';
import { ButtonLink } from '@/components/ui/button';
import { Form, FormError, Submit } from '@/components/ui/form';
import { Loaded } from '@/components/ui/states';
import { pathInside } from '@/policy/entry';
import { signInBy, useEnter, useNext } from './enter';
import { EntryButton } from './entry-button';
import { EmailField, PasswordField } from './fields';
import { InvitationLanding } from './invitation-landing';
import { Replaces, WithOptions } from './sign-in-options';
import { SignUpLanding } from './sign-up-page';

function onHashChange(notify: () => void): () => void {
  addEventListener('hashchange', notify);
  return () => removeEventListener('hashchange', notify);
}

function useAskedPreference(name: 'language' | 'theme'): void {
  const [[asked], { choose }] = [useQueryState(name), use(PreferencesContext)];
  useEffect(() => {
    if (asked && !IS_FRAMED) choose(name, asked);
  }, [name, asked, choose]);
}

/** Where every one-time link lands, unless it is framed. Opening it spends nothing: the button does. */
export function LinkPage(): ReactNode {
  const t = useTranslations('access.link');
  const [next] = useQueryState('next');
  useAskedPreference('language');
  useAskedPreference('theme');
  const fragment = useSyncExternalStore(
    onHashChange,
    () => location.hash.slice(1),
    () => null,
  );
  // A reset link that was asked for from an invitation carries that invitation's token after its own.
  const [token, invitation] = fragment?.split('&') ?? [];
  const link = useQuery({
    queryKey: ['link', token],
    queryFn: () => portalClient()('POST /auth/link', { body: { token: token ?? '' } }),
    enabled: Boolean(token) && !IS_FRAMED,
    staleTime: 'static',
  });

  if (token === '' || (link.error instanceof ApiError && !link.error.passing)) {
    return (
      <Envelope title={t('gone')} description={t('goneHint')}>
        <EntryButton path={next} />
        <ButtonLink href="/" prefetch={false}>
          {t('toPortal')}
        </ButtonLink>
      </Envelope>
    );
  }
  if (!link.data || token === undefined) {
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
      // Continue is not offered before the page knows whom it would replace.
      return <WithOptions>{() => <ContinueLanding key={token} {...landing} />}</WithOptions>;
    case 'reset':
      return <ResetLanding key={token} {...landing} invitation={invitation} />;
    case 'signUp':
      return <SignUpLanding key={token} token={token} email={link.data.email ?? ''} />;
    case 'invitation':
      return <WithOptions>{(options) => <InvitationLanding key={token} {...landing} options={options} />}</WithOptions>;
  }
}

interface Landing {
  token: string;
  link: LinkOut;
}

function ContinueLanding({ token, link }: Landing): ReactNode {
  const t = useTranslations('access.link');
  const next = useNext();
  const [asked] = useQueryState('next');
  const edit = useEnter({}, async () => {
    await signInBy('link', { token });
    if (!link.appId) return next();
    return pathInside({ id: link.appId }, asked ?? '') ?? `/app/${link.appId}`;
  });
  const heading = link.appName
    ? { title: link.appName, description: t(link.role === 'read-only' ? 'portalReadOnly' : 'portal') }
    : { title: t('signIn'), description: t('signInAs', { email: link.email ?? '' }) };
  return (
    <Envelope {...heading} footer={t('once')}>
      <Replaces email={link.email} />
      <Form edit={edit}>
        <FormError />
        <Submit autoFocus>{t('continue')}</Submit>
      </Form>
    </Envelope>
  );
}

function ResetLanding({ token, link, invitation }: Landing & { invitation?: string }): ReactNode {
  const t = useTranslations('access');
  const email = link.email ?? '';
  const edit = useEnter({ email, password: '' }, async (api, { password }) => {
    await api('POST /auth/reset', { body: { token, password } });
    await signInBy('password', { email, password });
    // With a query, since a change of the fragment alone would load nothing.
    return invitation ? `/link?invited#${invitation}` : '/';
  });
  return (
    <Envelope title={t('reset.choose')} description={t('reset.chooseHint')} footer={t('link.once')}>
      <Replaces email={email} />
      <Form edit={edit}>
        <EmailField readOnly />
        <PasswordField label={t('newPassword')} fresh autoFocus />
        <FormError />
        <Submit>{t('link.continue')}</Submit>
      </Form>
    </Envelope>
  );
}
