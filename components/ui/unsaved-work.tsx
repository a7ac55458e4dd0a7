'use client';

import { useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import { AlertDialog } from 'radix-ui';
import { createContext, type ReactNode, use, useEffect, useMemo, useState } from 'react';
import { Button } from './button';

/** The forms that hold typed work, in the page or in one dialog, and the way to ask before that work is dropped. */
export type Unsaved = { forms: Set<object>; askThen: (drop: () => void) => void };

export const UnsavedContext = createContext<Unsaved[]>([]);

/** While `dirty`, leaving the page or closing the dialog asks first. The returned function ends that at once. */
export function useUnsavedWork(dirty: boolean): () => void {
  const holders = use(UnsavedContext);
  const release = useMemo(() => {
    const forget = (): void => holders.forEach(({ forms }) => forms.delete(forget));
    return forget;
  }, [holders]);
  useEffect(() => {
    if (dirty) for (const { forms } of holders) forms.add(release);
    return release;
  }, [dirty, holders, release]);
  return release;
}

type Traversal = Event & { navigationType: string; destination: { key: string } };
type Navigation = EventTarget & { traverseTo(key: string): unknown };

function useLeaving({ forms, askThen }: Unsaved): void {
  const router = useRouter();
  useEffect(() => {
    const stop = new AbortController();
    const options = { capture: true, signal: stop.signal };
    function hold(event: Event, leave: () => void): void {
      event.preventDefault();
      event.stopPropagation();
      askThen(() => {
        forms.clear();
        leave();
      });
    }
    window.addEventListener('beforeunload', (event) => forms.size > 0 && event.preventDefault(), options);
    window.addEventListener(
      'click',
      (event) => {
        const link = forms.size > 0 && event.target instanceof Element ? event.target.closest('a') : null;
        const elsewhere = link?.target || link?.download || event.metaKey || event.ctrlKey || event.shiftKey;
        if (link?.origin === location.origin && !link.hash && !elsewhere) hold(event, () => router.push(link.href));
      },
      options,
    );
    // Back and Forward within the portal unload nothing. Only the Navigation API can hold them.
    const { navigation } = window as { navigation?: Navigation };
    navigation?.addEventListener(
      'navigate',
      (event) => {
        const { navigationType, destination } = event as Traversal;
        if (forms.size === 0 || navigationType !== 'traverse' || !event.cancelable) return;
        hold(event, () => navigation.traverseTo(destination.key));
      },
      options,
    );
    return () => stop.abort();
  }, [forms, askThen, router]);
}

export function UnsavedWorkProvider({ children }: { children: ReactNode }): ReactNode {
  const t = useTranslations('ui.unsaved');
  const [asked, setAsked] = useState<{ drop: () => void } | null>(null);
  const [holders] = useState<[Unsaved]>(() => [{ forms: new Set(), askThen: (drop) => setAsked({ drop }) }]);
  useLeaving(holders[0]);
  return (
    <UnsavedContext value={holders}>
      {children}
      <AlertDialog.Root open={asked !== null} onOpenChange={() => setAsked(null)}>
        <AlertDialog.Portal>
          <AlertDialog.Overlay className="fixed inset-0 z-50 grid place-items-center bg-scrim p-3">
            <AlertDialog.Content className="w-full max-w-sm animate-appear rounded-xl border bg-surface p-5 shadow-float outline-none">
              <AlertDialog.Title className="text-base font-semibold">{t('title')}</AlertDialog.Title>
              <AlertDialog.Description className="mt-1 text-muted">{t('description')}</AlertDialog.Description>
              <div className="mt-4 flex flex-wrap justify-end gap-2">
                <AlertDialog.Cancel asChild>
                  <Button>{t('keep')}</Button>
                </AlertDialog.Cancel>
                <AlertDialog.Action asChild>
                  <Button variant="danger" onClick={asked?.drop}>
                    {t('discard')}
                  </Button>
                </AlertDialog.Action>
              </div>
            </AlertDialog.Content>
          </AlertDialog.Overlay>
        </AlertDialog.Portal>
      </AlertDialog.Root>
    </UnsavedContext>
  );
}

/** For a way of leaving the page that is no link: asks first if a form holds typed work. */
export function useLeave(): (leave: () => void) => void {
  const [page] = use(UnsavedContext);
  return (leave) => {
    if (!page?.forms.size) return leave();
    page.askThen(() => {
      page.forms.clear();
      leave();
    });
  };
}
