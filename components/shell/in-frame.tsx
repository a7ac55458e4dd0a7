'use client';

import { useTranslations } from 'next-intl';
import { usePathname, useRouter } from 'next/navigation';
import { type ReactNode, useEffect } from 'react';
import { ApiError } from '@/client/api-error';
import { EntryButton } from '@/components/access/entry-button';
import { useRead } from '@/components/data/read';
import { Loaded } from '@/components/ui/states';
import { isFrameable } from '@/policy/embedding';
import { pathInside } from '@/policy/entry';
import { useFramed, useVisit } from './embedded';
import { Envelope } from './public-frame';

/** The browser asks who may frame a page only as it loads one, and not as the portal goes from one to the next. */
export function OnlyFrameable({ children }: { children: ReactNode }): ReactNode {
  const [framed, path, visit] = [useFramed(), usePathname(), useVisit()];
  return framed && (path === '/link' || !isFrameable(path)) ? <ToApplication key={visit?.token} /> : children;
}

/** Where a framed link lands, with no button to press. It leaves no entry in the history with the token in its address. */
function ToApplication(): ReactNode {
  const router = useRouter();
  const me = useRead('/me', { version: useVisit()?.token });
  const [id] = Object.keys(me.data?.roles ?? {});
  useEffect(() => {
    if (id) router.replace(pathInside({ id }, new URLSearchParams(location.search).get('next') ?? '') ?? `/app/${id}`);
  }, [id, router]);
  if (me.error instanceof ApiError && !me.error.passing)
    return <VisitEnded path={new URLSearchParams(location.search).get('next')} />;
  return me.error && <Loaded query={me}>{() => null}</Loaded>;
}

/** Only the page around the frame can make a new link. */
export function VisitEnded({ path }: { path: string | null }): ReactNode {
  const t = useTranslations('shell.visitEnded');
  return (
    <Envelope title={t('title')} description={t('description')}>
      <EntryButton path={path} />
    </Envelope>
  );
}
