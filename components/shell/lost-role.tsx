'use client';

import { useQueryClient } from '@tanstack/react-query';
import { useTranslations } from 'next-intl';
import { Fragment, type ReactNode, use, useLayoutEffect, useState } from 'react';
import type { Me } from '@/api/schemas/access';
import { ApplicationContext, useMe } from '@/components/data/use-viewer';
import { Banner } from '@/components/ui/banner';

/** The shell's own reads, which hold no secret and without which it would show nothing. */
const OF_THE_SHELL = /^\/(me|app\/[^/]+)$/;

type Loss = 'operator' | 'changes' | 'developer';

function lossBetween(before: Me, now: Me, appId = ''): Loss | null {
  if (now.operator) return now.scopes && !before.scopes ? 'changes' : null;
  if (before.operator) return 'operator';
  return before.roles[appId] === 'developer' && now.roles[appId] === 'read-only' ? 'developer' : null;
}

/** When the viewer loses a role, says so, and starts the page afresh: it may show what only that role could see. */
export function WithinRole({ children }: { children: ReactNode }): ReactNode {
  const t = useTranslations('shell.lost');
  const [me, app, client] = [useMe(), use(ApplicationContext), useQueryClient()];
  const [seen, setSeen] = useState<{ me: Me; loss: Loss | null; losses: number }>({ me, loss: null, losses: 0 });
  if (seen.me !== me) {
    const loss = lossBetween(seen.me, me, app?.id);
    setSeen({ me, loss, losses: seen.losses + (loss ? 1 : 0) });
  }
  const [first] = useState(me);
  useLayoutEffect(() => {
    // The change may be in another application, whose pages are in the cache.
    if (me !== first) client.removeQueries({ type: 'inactive' });
  }, [me, first, client]);
  useLayoutEffect(() => {
    if (seen.losses > 0)
      void client.resetQueries({ predicate: ({ queryKey }) => !OF_THE_SHELL.test(String(queryKey[0])) });
  }, [seen.losses, client]);
  return (
    <>
      {seen.loss && (
        <div className="mb-5">
          <Banner role="alert" tone="warn" title={t(seen.loss)} />
        </div>
      )}
      <Fragment key={seen.losses}>{children}</Fragment>
    </>
  );
}
