'use client';

import { useLocale, useTranslations } from 'next-intl';
import { type ReactNode, use } from 'react';
import { MenuChoice } from '@/components/ui/menu';
import { THEMES } from '@/policy/branding';
import { PreferencesContext } from './preferences-provider';

const LANGUAGE_NAMES = [
  { value: 'en', label: 'English' },
  { value: 'tr', label: 'Türkçe' },
];

/** Language and theme, for a menu. */
export function PreferenceChoices(): ReactNode {
  const t = useTranslations('shell');
  const { theme, choose } = use(PreferencesContext);
  return (
    <>
      <MenuChoice
        label={t('language')}
        value={useLocale()}
        onChange={(language) => choose('language', language)}
        options={LANGUAGE_NAMES}
      />
      <MenuChoice
        label={t('theme')}
        value={theme}
        onChange={(chosen) => choose('theme', chosen)}
        options={THEMES.map((value) => ({ value, label: t(`themes.${value}`) }))}
      />
    </>
  );
}
