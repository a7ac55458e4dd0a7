'use client';

import { QueryClientProvider } from '@tanstack/react-query';
import { NextIntlClientProvider } from 'next-intl';
import { NuqsAdapter } from 'nuqs/adapters/next/app';
import { createContext, type ReactNode, useState } from 'react';
import { createQueryClient } from '@/components/data/query-client';
import { UnsavedWorkProvider } from '@/components/ui/unsaved-work';
import type { Texts } from '@/text/portal';
import { ToastProvider } from '@/components/ui/toast';
import type { Language } from '@/text/translator';
import { useDoubleClickGuard } from './double-click';
import type { Theme } from './preferences';

export const ThemeContext = createContext<Theme>('system');

interface ProvidersProps {
  language: Language;
  texts: Texts;
  theme: Theme;
  children: ReactNode;
}

export function Providers({ language, texts, theme, children }: ProvidersProps): ReactNode {
  const [queryClient] = useState(createQueryClient);
  useDoubleClickGuard();
  // The server's zone differs, but it renders no time: all data is fetched by the browser.
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return (
    <NextIntlClientProvider locale={language} messages={texts} timeZone={timeZone}>
      <QueryClientProvider client={queryClient}>
        <ThemeContext value={theme}>
          <ToastProvider>
            <UnsavedWorkProvider>
              <NuqsAdapter>{children}</NuqsAdapter>
            </UnsavedWorkProvider>
          </ToastProvider>
        </ThemeContext>
      </QueryClientProvider>
    </NextIntlClientProvider>
  );
}
