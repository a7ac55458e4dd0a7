import { GeistMono } from 'geist/font/mono';
import { GeistSans } from 'geist/font/sans';
import { cookies, headers } from 'next/headers';
import type { ReactNode } from 'react';
import { LANGUAGE_COOKIE, languageOf, THEME_COOKIE, themeOf } from '@/components/shell/preferences';
import { Providers } from '@/components/shell/providers';
import { TEXTS } from '@/text/portal';
import './globals.css';

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const jar = await cookies();
  const language = languageOf(jar.get(LANGUAGE_COOKIE)?.value, (await headers()).get('accept-language'));
  const theme = themeOf(jar.get(THEME_COOKIE)?.value);
  return (
    <html lang={language} data-theme={theme} className={`${GeistSans.variable} ${GeistMono.variable}`}>
      <head>
        <title>Teslim</title>
      </head>
      <body>
        <Providers language={language} texts={TEXTS[language]} theme={theme}>
          {children}
        </Providers>
      </body>
    </html>
  );
}
