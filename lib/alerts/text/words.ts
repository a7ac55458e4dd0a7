import en from '@/text/alert-texts.en.json';
import tr from '@/text/alert-texts.tr.json';
import { type Translator, translatorsOf } from '@/text/translator';

/** `locale` is for numbers and times. In English the day comes before the month, and the clock has 24 hours. */
export type Words = { t: Translator<typeof en>; locale: string };

const translators = translatorsOf({ en, tr });

export function wordsIn(language: string): Words {
  return language === 'tr' ? { t: translators.tr, locale: 'tr-TR' } : { t: translators.en, locale: 'en-GB' };
}
