'use client';

import { useQueryClient } from '@tanstack/react-query';
import clsx from 'clsx';
import { X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { Dialog as RadixDialog } from 'radix-ui';
import { createContext, type ReactNode, use, useMemo, useState } from 'react';
import { Button } from './button';
import { UnsavedContext } from './unsaved-work';

interface DialogProps {
  title: string;
  description?: ReactNode;
  /** The button that opens it, and that gets the focus back. */
  trigger?: ReactNode;
  open?: boolean;
  onOpenChange?: (open: boolean) => void;
  wide?: boolean;
  /** Mounted only while open, so a form in it starts afresh each time. As a function it is given `close`. */
  children: ReactNode | ((close: () => void) => ReactNode);
}

const CloseContext = createContext<() => void>(() => undefined);

export function Dialog({ title, description, trigger, open, onOpenChange, wide, children }: DialogProps): ReactNode {
  const t = useTranslations('ui');
  const [ownOpen, setOwnOpen] = useState(false);
  const setOpen = onOpenChange ?? setOwnOpen;
  const close = (): void => setOpen(false);
  const queries = useQueryClient();
  const outer = use(UnsavedContext);
  const [forms] = useState(() => new Set<object>());
  const holders = useMemo(
    () => outer.flatMap((page, depth) => (depth === 0 ? [page, { ...page, forms }] : page)),
    [outer, forms],
  );
  // Escape, the cross and a click outside are easy to hit by mistake. Cancel is not, and asks nothing.
  function dismiss(): void {
    // The answer on its way may be a secret that is shown once.
    if (queries.isMutating() > 0) return;
    if (forms.size > 0 && outer[0]) outer[0].askThen(close);
    else close();
  }
  return (
    <RadixDialog.Root open={open ?? ownOpen} onOpenChange={(opening) => (opening ? setOpen(true) : dismiss())}>
      {trigger && <RadixDialog.Trigger asChild>{trigger}</RadixDialog.Trigger>}
      <RadixDialog.Portal>
        <RadixDialog.Overlay className="fixed inset-0 z-40 grid grid-cols-1 items-start justify-items-center overflow-y-auto bg-scrim p-3 sm:pt-[12vh]">
          <RadixDialog.Content
            {...(!description && { 'aria-describedby': undefined })}
            className={clsx(
              'relative w-full animate-appear rounded-xl border bg-surface p-5 shadow-float outline-none',
              wide ? 'max-w-2xl' : 'max-w-md',
            )}
          >
            <RadixDialog.Title className="pr-8 text-base font-semibold wrap-anywhere">{title}</RadixDialog.Title>
            {description && (
              <RadixDialog.Description className="mt-1 wrap-anywhere text-muted">{description}</RadixDialog.Description>
            )}
            <UnsavedContext value={holders}>
              <CloseContext value={close}>
                <div className="mt-4">{typeof children === 'function' ? children(close) : children}</div>
              </CloseContext>
            </UnsavedContext>
            <RadixDialog.Close asChild>
              <Button variant="ghost" size="sm" icon={X} aria-label={t('close')} className="absolute top-4 right-4" />
            </RadixDialog.Close>
          </RadixDialog.Content>
        </RadixDialog.Overlay>
      </RadixDialog.Portal>
    </RadixDialog.Root>
  );
}

/** The last row of a dialog: Cancel, then its children. */
export function DialogActions({ children }: { children: ReactNode }): ReactNode {
  const t = useTranslations('ui');
  return (
    <div className="flex flex-wrap justify-end gap-2 pt-1">
      <Button onClick={use(CloseContext)}>{t('cancel')}</Button>
      {children}
    </div>
  );
}
