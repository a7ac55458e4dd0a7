'use client';

import { useTranslations } from 'next-intl';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import { type ReactNode, useEffect } from 'react';
import { withQuery } from '@/client/client';
import { EntryButton } from '@/components/access/entry-button';
import { hasShownCaller } from '@/components/data/client';
import { useRead } from '@/components/data/read';
import { Button } from '@/components/ui/button';
import { IS_FRAMED } from './embedded';
import { VisitEnded } from './in-frame';
import { Envelope } from './public-frame';

/** In the place of a page whose viewer is no longer signed in, for the reason that the server gave. */
export function ShutOut({ reason }: { reason: string | undefined }): ReactNode {
  if (IS_FRAMED) return <VisitEnded path={location.pathname + location.search} />;
  if (reason === 'guest-link-ended') return <LinkEnded />;
  return reason === 'other-sign-in' ? <Replaced /> : <ToSignIn />;
}

function ToSignIn(): ReactNode {
  const router = useRouter();
  useEffect(() => {
    router.replace(
      withQuery('/sign-in', { next: location.pathname + location.search, ended: hasShownCaller() || null }),
    );
  }, [router]);
  return null;
}

function LinkEnded(): ReactNode {
  const t = useTranslations('shell.linkEnded');
  const link = (text: ReactNode): ReactNode => (
    <Link href="/sign-in" className="link">
      {text}
    </Link>
  );
  return (
    <Envelope title={t('title')} description={t('description')} footer={t.rich('signIn', { link })}>
      <EntryButton path={location.pathname + location.search} />
    </Envelope>
  );
}

function Replaced(): ReactNode {
  const t = useTranslations('shell.replaced');
  const now = useRead('/auth/options', { live: true }).data;
  return (
    <Envelope title={t('title')} description={t('description')}>
      <Button variant="primary" className="h-auto min-h-8 py-1" onClick={() => location.replace('/')}>
        <span className="min-w-0 wrap-anywhere whitespace-normal">
          {now?.signedInAs ? t('asUser', { email: now.signedInAs }) : t(now?.signedInAsGuest ? 'asGuest' : 'go')}
        </span>
      </Button>
    </Envelope>
  );
}
