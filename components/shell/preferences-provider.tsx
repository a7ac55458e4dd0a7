'use client';

import { useQuery } from '@tanstack/react-query';
import { NextIntlClientProvider } from 'next-intl';
import { useRouter } from 'next/navigation';
import { createContext, type ReactNode, useCallback, useLayoutEffect, useMemo } from 'react';
import { useBrand } from '@/components/branding/use-brand';
import type { Theme } from '@/policy/branding';
import { withValues } from '@/text/brand';
import type { Texts } from '@/text/portal';
import type { Language } from '@/text/translator';
import { currentVisit, IS_FRAMED, setVisit, useVisit } from './embedded';
import { COOKIES, languageOf, themeOf } from './preferences';

const YEAR_S = 365 * 24 * 60 * 60;

// A framed public page has preferences too.
const NO_LINK = { token: '', language: null, theme: null };

type Choose = (preference: keyof typeof COOKIES, value: string) => void;

export const PreferencesContext = createContext<{ theme: Theme; choose: Choose }>({
  theme: 'system',
  choose: () => undefined,
});

/** What the server chose, by the request's cookies and languages. */
export interface Served {
  language: Language;
  texts: Texts;
  theme: Theme;
}

/** Language and theme are cookies, so that the server's first paint is already right. In a frame they are the visit's. */
export function PreferencesProvider({ served, children }: { served: Served; children: ReactNode }): ReactNode {
  const [router, visit, { name, headerPrefix }] = [useRouter(), useVisit(), useBrand()];
  const wanted = languageOf(visit?.language ?? undefined, served.language);
  const theme = themeOf(visit?.theme ?? served.theme);
  const all = useQuery({
    queryKey: ['texts'],
    queryFn: async () => (await import('@/text/portal')).TEXTS,
    enabled: wanted !== served.language,
    staleTime: 'static',
  }).data;
  const [language, texts] = all ? [wanted, all[wanted]] : [served.language, served.texts];
  const messages = useMemo(
    () => withValues(texts, { brand: name, prefix: headerPrefix.toLowerCase() }),
    [texts, name, headerPrefix],
  );
  useLayoutEffect(() => {
    if (!visit) return;
    document.documentElement.lang = language;
    document.documentElement.dataset.theme = theme;
  }, [visit, language, theme]);

  const choose = useCallback<Choose>(
    (preference, value) => {
      if (IS_FRAMED) return setVisit({ ...(currentVisit() ?? NO_LINK), [preference]: value });
      document.cookie = `${COOKIES[preference]}=${encodeURIComponent(value)}; path=/; max-age=${YEAR_S}; samesite=lax`;
      router.refresh();
    },
    [router],
  );

  // The server's zone differs, but it renders no time: all data is fetched by the browser.
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return (
    <NextIntlClientProvider locale={language} messages={messages} timeZone={timeZone}>
      <PreferencesContext value={{ theme, choose }}>{children}</PreferencesContext>
    </NextIntlClientProvider>
  );
}
