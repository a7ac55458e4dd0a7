'use client';

import { MenuIcon } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { Dialog } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { HoldBanner } from '@/components/retractions/hold-banner';
import { Button } from '@/components/ui/button';
import { WithinRole } from './lost-role';
import { Masthead, Sidebar } from './sidebar';
import { StaleNotice } from './stale-notice';

/** A sidebar beside the page, or on a narrow screen a bar above it that opens the same sidebar. */
export function Frame({ children }: { children: ReactNode }): ReactNode {
  const t = useTranslations('shell');
  return (
    <>
      <a href="#page" className="fixed -top-20 left-3 z-50 rounded-md bg-surface px-3 py-2 shadow-float focus:top-3">
        {t('skip')}
      </a>
      <div className="fixed inset-x-0 top-0 z-30 h-0.75 bg-canvas">
        <div className="h-full airmail" />
      </div>
      <aside className="fixed inset-y-0 left-0 z-20 w-58 border-r pt-1 max-lg:hidden">
        <Sidebar />
      </aside>
      <header className="sticky top-0 z-20 flex h-13 items-center justify-between gap-3 border-b bg-canvas px-4 lg:hidden">
        <Masthead />
        <Drawer />
      </header>
      <main id="page" tabIndex={-1} className="outline-none lg:pl-58">
        <div className="mx-auto max-w-7xl px-4 pt-5 pb-16 lg:px-8 lg:pt-7">
          <StaleNotice />
          <HoldBanner />
          <WithinRole>{children}</WithinRole>
        </div>
      </main>
    </>
  );
}

function Drawer(): ReactNode {
  const t = useTranslations('shell');
  const [open, setOpen] = useState(false);
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>
        <Button icon={MenuIcon} aria-label={t('menu')} />
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-40 bg-scrim" />
        <Dialog.Content
          aria-describedby={undefined}
          onClick={({ target }) => target instanceof Element && target.closest('a') && setOpen(false)}
          className="fixed inset-y-0 right-0 z-40 w-72 bg-canvas shadow-float outline-none"
        >
          <Dialog.Title className="sr-only">{t('menu')}</Dialog.Title>
          <Sidebar />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
