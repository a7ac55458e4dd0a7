'use client';

import { Lock } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useParams, useRouter } from 'next/navigation';
import { type ReactNode, useEffect } from 'react';
import { ApiError } from '@/client/api-error';
import { withQuery } from '@/client/client';
import { useRead } from '@/components/data/read';
import { ApplicationContext, MeContext, useMe } from '@/components/data/use-viewer';
import { Empty, Failed, Loaded } from '@/components/ui/states';
import { Frame } from './frame';
import { PublicFrame } from './public-frame';

// A page that polls nothing still learns of a removal or a deletion this soon.
const ACCESS_CHECK_MS = 10_000;

function SignedIn({ children }: { children: ReactNode }): ReactNode {
  const router = useRouter();
  const me = useRead('/me', { live: ACCESS_CHECK_MS });
  const signedOut = me.error instanceof ApiError && me.error.status === 401 && !me.isFetching;
  useEffect(() => {
    if (signedOut) router.replace(withQuery('/sign-in', { next: location.pathname + location.search }));
  }, [signedOut, router]);

  if (signedOut) return null;
  if (me.data) return <MeContext value={me.data}>{children}</MeContext>;
  return me.error && !me.isFetching ? (
    <PublicFrame>
      <Failed error={me.error} onRetry={() => void me.refetch()} />
    </PublicFrame>
  ) : null;
}

/** Around a signed-in page that belongs to no application. */
export function Shell({ children }: { children: ReactNode }): ReactNode {
  return (
    <SignedIn>
      <Frame>{children}</Frame>
    </SignedIn>
  );
}

export function OperatorShell({ children }: { children: ReactNode }): ReactNode {
  return (
    <Shell>
      <OperatorsOnly>{children}</OperatorsOnly>
    </Shell>
  );
}

function OperatorsOnly({ children }: { children: ReactNode }): ReactNode {
  const t = useTranslations('shell');
  return useMe().operator ? children : <Empty icon={Lock} title={t('operatorsOnly')} />;
}

export function ApplicationShell({ children }: { children: ReactNode }): ReactNode {
  return (
    <SignedIn>
      <InApplication>{children}</InApplication>
    </SignedIn>
  );
}

function InApplication({ children }: { children: ReactNode }): ReactNode {
  const app = useRead('/app/{app_id}', { params: { app_id: useParams<{ app: string }>().app }, live: ACCESS_CHECK_MS });
  if (app.isPending && !app.isFetched) return null;
  return (
    <ApplicationContext value={app.data ?? null}>
      <Frame>
        <Loaded query={app}>{() => children}</Loaded>
      </Frame>
    </ApplicationContext>
  );
}
