import en from '@/text/contract.en.json';
import tr from '@/text/contract.tr.json';
import { type Language, type Translator, translatorsOf } from '@/text/translator';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../time';

// The Turkish never attaches a suffix to a value, since its vowels would depend on how the value is read aloud.
const TRANSLATORS = translatorsOf({ en, tr });

// Published policies say "24 hours" and "72 hours", so days begin above those.
const DAYS_FROM_MS = 100 * HOUR_MS;

export type Wording = {
  t: Translator<typeof en>;
  number(value: number): string;
  share(value: number): string;
  /** Exact, since a contract must not round: "11 h 25 min 10 s". */
  time(ms: number): string;
  /** "`3xx` or `4xx`" */
  anyOf(codes: readonly string[]): string;
};

export function code(text: string): string {
  return `\`${text}\``;
}

export function wordingOf(language: Language): Wording {
  const t = TRANSLATORS[language];
  const number = (value: number): string => value.toLocaleString(language, { maximumFractionDigits: 6 });

  function time(ms: number): string {
    const days = ms >= DAYS_FROM_MS ? Math.floor(ms / DAY_MS) : 0;
    const parts = [
      [days, 'day'],
      [Math.floor((ms - days * DAY_MS) / HOUR_MS), 'hour'],
      [Math.floor((ms % HOUR_MS) / MINUTE_MS), 'minute'],
      [(ms % MINUTE_MS) / SECOND_MS, 'second'],
    ] as const;
    const said = parts.flatMap(([amount, unit]) => (amount > 0 ? t(`units.${unit}`, { amount: number(amount) }) : []));
    return said.join(' ') || t('units.second', { amount: number(0) });
  }

  return {
    t,
    number,
    time,
    share: (value) => value.toLocaleString(language, { style: 'percent', maximumFractionDigits: 4 }),
    anyOf: (codes) => new Intl.ListFormat(language, { type: 'disjunction' }).format(codes.map(code)),
  };
}
