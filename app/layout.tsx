import { GeistMono } from 'geist/font/mono';
import { GeistSans } from 'geist/font/sans';
import { cookies, headers } from 'next/headers';
import type { ReactNode } from 'react';
import { colorsOf, iconOf } from '@/components/branding/look';
import { COOKIES, languageOf, themeOf } from '@/components/shell/preferences';
import { Providers } from '@/components/shell/providers';
import { type Brand, BRAND_HEADER, NO_BRAND } from '@/policy/branding';
import { TEXTS } from '@/text/portal';
import './globals.css';

// A frame's theme is in its link or its history, which only the browser sees. This sets it before the first paint.
const FRAME_THEME = `if (top !== self) {
  const theme = new URLSearchParams(location.search).get('theme') ?? history.state?.visit?.theme;
  if (theme) document.documentElement.dataset.theme = theme;
}`;

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const [jar, request] = [await cookies(), await headers()];
  const language = languageOf(jar.get(COOKIES.language)?.value, request.get('accept-language'));
  const theme = themeOf(jar.get(COOKIES.theme)?.value);
  const given = request.get(BRAND_HEADER);
  const brand = given ? (JSON.parse(decodeURIComponent(given)) as Brand) : NO_BRAND;
  const nonce = /'nonce-(.*?)'/.exec(request.get('content-security-policy') ?? '')?.[1];
  return (
    <html
      lang={language}
      data-theme={theme}
      className={`${GeistSans.variable} ${GeistMono.variable}`}
      style={colorsOf(brand.color)}
      suppressHydrationWarning
    >
      <head>
        <title>{brand.name}</title>
        <link rel="icon" href={iconOf(brand)} />
        <script nonce={nonce} suppressHydrationWarning dangerouslySetInnerHTML={{ __html: FRAME_THEME }} />
      </head>
      <body>
        <Providers brand={brand} served={{ language, texts: TEXTS[language], theme }}>
          {children}
        </Providers>
      </body>
    </html>
  );
}
