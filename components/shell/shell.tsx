'use client';

import { Lock } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useParams, usePathname } from 'next/navigation';
import { type ReactNode, useLayoutEffect } from 'react';
import { useIsOpen } from '@/components/branding/use-brand';
import { expectCaller } from '@/components/data/client';
import { isShutOut } from '@/components/data/query-client';
import { useRead } from '@/components/data/read';
import { ApplicationContext, MeContext, useMe } from '@/components/data/use-viewer';
import { ButtonLink } from '@/components/ui/button';
import { Empty, Failed, Loaded } from '@/components/ui/states';
import { sectionOfPage } from '@/policy/sections';
import { Frame } from './frame';
import { PublicFrame } from './public-frame';
import { ShutOut } from './shut-out';

// A page that polls nothing still learns of a removal or a deletion this soon.
const ACCESS_CHECK_MS = 10_000;

function SignedIn({ children }: { children: ReactNode }): ReactNode {
  const me = useRead('/me', { live: ACCESS_CHECK_MS });
  const id = me.data?.id;
  // Before the page's own effects, which make its first calls.
  useLayoutEffect(() => {
    if (id) expectCaller(id);
  }, [id]);

  if (isShutOut(me.error) && me.error.status === 401 && !me.isFetching)
    return <ShutOut reason={me.error.causes[0]?.reason} />;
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
  const t = useTranslations('shell');
  const isOpen = useIsOpen()(sectionOfPage(usePathname()));
  const app = useRead('/app/{app_id}', { params: { app_id: useParams<{ app: string }>().app }, live: ACCESS_CHECK_MS });
  if (app.isPending && !app.isFetched) return null;
  return (
    <ApplicationContext value={app.data ?? null}>
      <Frame>
        {isShutOut(app.error) && app.error.status === 404 ? (
          <NoApplication />
        ) : (
          <Loaded query={app}>{() => (isOpen ? children : <Empty icon={Lock} title={t('sectionHidden')} />)}</Loaded>
        )}
      </Frame>
    </ApplicationContext>
  );
}

function NoApplication(): ReactNode {
  const t = useTranslations('shell');
  return (
    <div role="alert">
      <Empty icon={Lock} title={t('gone.title')} action={<ButtonLink href="/">{t('notFound.action')}</ButtonLink>}>
        {t('gone.description')}
      </Empty>
    </div>
  );
}
