'use client';

import { Fingerprint } from 'lucide-react';
import { signIn } from 'next-auth/react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { SignInOptionsOut } from '@/api/schemas/access';
import { useApi } from '@/components/data/use-api';
import { useUrlState } from '@/components/data/use-url-state';
import { PublicFrame } from '@/components/shell/public-frame';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Loaded } from '@/components/ui/states';

/** No form is drawn before the page's script runs, so none can be sent the browser's way, with a password in its URL. */
export function WithOptions({ children }: { children: (options: SignInOptionsOut) => ReactNode }): ReactNode {
  const options = useApi<SignInOptionsOut>('/auth/options');
  if (options.data) return children(options.data);
  return (
    <PublicFrame narrow>
      <Loaded query={options}>{() => null}</Loaded>
    </PublicFrame>
  );
}

export function OidcChoice({ name, returnTo }: { name: string | null; returnTo: () => string }): ReactNode {
  const t = useTranslations('access');
  if (name === null) return null;
  return (
    <>
      <Button icon={Fingerprint} onClick={() => void signIn('oidc', { callbackUrl: returnTo() })}>
        {t('continueWith', { name })}
      </Button>
      <p className="flex items-center gap-3 text-xs text-muted before:h-px before:grow before:bg-line after:h-px after:grow after:bg-line">
        {t('or')}
      </p>
    </>
  );
}

const OIDC_REFUSALS = ['oidc-conflict', 'oidc-forbidden', 'oidc-invalid'] as const;

/** What went wrong on the way through the provider, which comes back as `?error=`. */
export function OidcProblem({ name, conflict }: { name: string | null; conflict?: string }): ReactNode {
  const t = useTranslations('access.oidcError');
  const [{ error }] = useUrlState({ error: '' });
  if (!error || name === null) return null;
  const known = OIDC_REFUSALS.find((code) => code === error);
  const title = known === 'oidc-conflict' && conflict ? conflict : t(known ?? 'other', { name });
  return <Banner tone="bad" role="alert" title={title} />;
}

export function BackToSignIn(): ReactNode {
  const t = useTranslations('access');
  return (
    <Link href="/sign-in" className="link">
      {t('backToSignIn')}
    </Link>
  );
}

export function ForgotPassword(): ReactNode {
  const t = useTranslations('access');
  return (
    <Link href="/reset" className="link justify-self-center text-xs">
      {t('signIn.forgot')}
    </Link>
  );
}
