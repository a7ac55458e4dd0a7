'use client';

import { Fingerprint } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import type { SignInOptionsOut } from '@/api/schemas/access';
import { useAction } from '@/components/data/action';
import { useRead } from '@/components/data/read';
import { PublicFrame } from '@/components/shell/public-frame';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Loaded } from '@/components/ui/states';
import { goToProvider } from './enter';

/** No form is drawn before the page's script runs, so none can be sent the browser's way, with a password in its URL. */
export function WithOptions({ children }: { children: (options: SignInOptionsOut) => ReactNode }): ReactNode {
  const options = useRead('/auth/options');
  if (options.data) return children(options.data);
  return (
    <PublicFrame narrow>
      <Loaded query={options}>{() => null}</Loaded>
    </PublicFrame>
  );
}

export function OidcChoice({ name, returnTo }: { name: string | null; returnTo: () => string }): ReactNode {
  const t = useTranslations('access');
  const leave = useAction(() => goToProvider(returnTo()));
  if (name === null) return null;
  return (
    <>
      <Button icon={Fingerprint} busy={leave.busy} onClick={() => leave.run()}>
        {t('continueWith', { name })}
      </Button>
      <p className="flex items-center gap-3 text-xs text-muted before:h-px before:grow before:bg-line after:h-px after:grow after:bg-line">
        {t('or')}
      </p>
    </>
  );
}

/** Warns that going on signs the browser's other tabs out. `email` is of the account that it enters, where that is known. */
export function Replaces({ email }: { email?: string | null }): ReactNode {
  const t = useTranslations('access.replaces');
  const { signedInAs, signedInAsGuest } = useRead('/auth/options', { live: true }).data ?? {};
  if (!signedInAsGuest && (!signedInAs || signedInAs === email)) return null;
  return (
    <Banner tone="warn" role="status" title={signedInAs ? t('user', { email: signedInAs }) : t('guest')}>
      <p>{t('hint')}</p>
    </Banner>
  );
}

const OIDC_REFUSALS = [
  'account-exists',
  'by-invitation',
  'provider-unverified',
  'not-email',
  'identity-taken',
  'other-identity',
  'rate-newcomers',
  'limit-unverified',
] as const;

/** What went wrong on the way through the provider, which comes back as `?error=`. Anyone can write that into a link, so it brings no text. */
export function OidcProblem({ name }: { name: string | null }): ReactNode {
  const t = useTranslations('access.oidcError');
  const [error] = useQueryState('error');
  if (!error || name === null) return null;
  return (
    <Banner tone="bad" role="alert" title={t(OIDC_REFUSALS.find((code) => code === error) ?? 'other', { name })} />
  );
}

export function BackToSignIn(): ReactNode {
  const t = useTranslations('access');
  return (
    <Link href="/sign-in" className="link">
      {t('backToSignIn')}
    </Link>
  );
}
