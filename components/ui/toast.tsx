'use client';

import { X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { createContext, type ReactNode, use, useCallback, useEffect, useState } from 'react';
import { Button } from './button';
import { type Tone, TONES } from './tone';

const SHOWN_MS = 5000;

/** Null takes away the one that is shown. */
type ShowToast = (text: string | null, tone?: Tone) => void;

const ToastContext = createContext<ShowToast>(() => undefined);

export function useToast(): ShowToast {
  return use(ToastContext);
}

/** Shows the latest toast. Bad news stays until it is dismissed or replaced. */
export function ToastProvider({ children }: { children: ReactNode }): ReactNode {
  const t = useTranslations('ui');
  const [toast, setToast] = useState<{ text: string; tone: Tone } | null>(null);
  const show = useCallback<ShowToast>((text, tone = 'good') => setToast(text === null ? null : { text, tone }), []);
  useEffect(() => {
    if (!toast || toast.tone === 'bad') return;
    const timer = setTimeout(() => setToast(null), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [toast]);

  const { icon: Icon, text } = TONES[toast?.tone ?? 'good'];
  return (
    <ToastContext value={show}>
      {children}
      <div aria-live="polite" className="pointer-events-none fixed inset-x-3 bottom-4 z-50 flex justify-center">
        {toast && (
          <div className="pointer-events-auto flex max-w-lg animate-appear items-center gap-2.5 rounded-lg border bg-surface py-1.5 pr-1.5 pl-3.5 shadow-float">
            <Icon className={text} />
            <p className="wrap-anywhere">{toast.text}</p>
            <Button variant="ghost" size="sm" icon={X} aria-label={t('dismiss')} onClick={() => setToast(null)} />
          </div>
        )}
      </div>
    </ToastContext>
  );
}
