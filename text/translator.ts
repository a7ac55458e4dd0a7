import { createTranslator } from 'use-intl/core';

export const LANGUAGES = ['en', 'tr'] as const;
export type Language = (typeof LANGUAGES)[number];

export type Translator<Texts extends Record<string, unknown>> = ReturnType<typeof createTranslator<Texts>>;

/**
 * A translator for each language, for text that is written outside React: the API's refusals, alerts, mails and the
 * contract. It is the one behind the portal's `useTranslations`, and takes the same ICU messages.
 */
export function translatorsOf<Texts extends Record<string, unknown>>(
  texts: Record<Language, Texts>,
): Record<Language, Translator<Texts>> {
  const translatorOf = (locale: Language): Translator<Texts> =>
    createTranslator<Texts>({
      locale,
      messages: texts[locale],
      timeZone: 'UTC',
      onError(error) {
        throw error;
      },
    });
  return { en: translatorOf('en'), tr: translatorOf('tr') };
}
