import en from '@/text/alert-texts.en.json';
import tr from '@/text/alert-texts.tr.json';
import { OWN_NAME, withValues } from '@/text/brand';
import { type Translator, translatorsOf } from '@/text/translator';

/** `locale` is for numbers and times. In English the day comes before the month, and the clock has 24 hours. */
export type Words = { t: Translator<typeof en>; locale: string };

export function wordsIn(language: string, brand = OWN_NAME): Words {
  const translators = translatorsOf(withValues({ en, tr }, { brand }));
  return language === 'tr' ? { t: translators.tr, locale: 'tr-TR' } : { t: translators.en, locale: 'en-GB' };
}
