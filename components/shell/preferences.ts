import { type Theme, THEMES } from '@/policy/branding';
import { type Language, LANGUAGES } from '@/text/translator';

export const COOKIES = { language: 'teslim-language', theme: 'teslim-theme' };

/** The viewer's own choice, else the first of the browser's languages that the portal speaks. */
export function languageOf(cookie: string | undefined, acceptLanguage: string | null): Language {
  // Browsers list their languages best first, so the weights add nothing.
  const wanted = [cookie, ...(acceptLanguage ?? '').split(',').map((tag) => tag.trim().toLowerCase().split(/[-;]/)[0])];
  return wanted.flatMap((tag) => LANGUAGES.filter((language) => language === tag))[0] ?? 'en';
}

export function themeOf(cookie: string | undefined): Theme {
  return THEMES.find((theme) => theme === cookie) ?? 'system';
}
