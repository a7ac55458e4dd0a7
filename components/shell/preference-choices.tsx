'use client';

import { useLocale, useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import { type ReactNode, use } from 'react';
import { MenuChoice } from '@/components/ui/menu';
import { LANGUAGE_COOKIE, THEME_COOKIE, THEMES } from './preferences';
import { ThemeContext } from './providers';

const YEAR_S = 365 * 24 * 60 * 60;

const LANGUAGE_NAMES = [
  { value: 'en', label: 'English' },
  { value: 'tr', label: 'Türkçe' },
];

/** Language and theme, for a menu. They are cookies, so that the server's first paint is already right. */
export function PreferenceChoices(): ReactNode {
  const t = useTranslations('shell');
  const router = useRouter();

  function keep(cookie: string, value: string): void {
    document.cookie = `${cookie}=${value}; path=/; max-age=${YEAR_S}; samesite=lax`;
    router.refresh();
  }

  return (
    <>
      <MenuChoice
        label={t('language')}
        value={useLocale()}
        onChange={(language) => keep(LANGUAGE_COOKIE, language)}
        options={LANGUAGE_NAMES}
      />
      <MenuChoice
        label={t('theme')}
        value={use(ThemeContext)}
        onChange={(theme) => keep(THEME_COOKIE, theme)}
        options={THEMES.map((value) => ({ value, label: t(`themes.${value}`) }))}
      />
    </>
  );
}
