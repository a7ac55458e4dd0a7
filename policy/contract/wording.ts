import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../time';
import { ENGLISH, type Sentences } from './english';
import { TURKISH } from './turkish';

const LANGUAGES = {
  en: { sentences: ENGLISH, units: { day: 'd', hour: 'h', minute: 'min', second: 's' } },
  tr: { sentences: TURKISH, units: { day: 'gün', hour: 'sa', minute: 'dk', second: 'sn' } },
};

export type ContractLanguage = keyof typeof LANGUAGES;

export const CONTRACT_LANGUAGES = Object.keys(LANGUAGES) as ContractLanguage[];

// Published policies say "24 hours" and "72 hours", so days begin above those.
const DAYS_FROM_MS = 100 * HOUR_MS;

export type Wording = {
  say: Sentences;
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

export function wordingOf(language: ContractLanguage): Wording {
  const { sentences, units } = LANGUAGES[language];
  const number = (value: number): string => value.toLocaleString(language, { maximumFractionDigits: 6 });

  function time(ms: number): string {
    const days = ms >= DAYS_FROM_MS ? Math.floor(ms / DAY_MS) : 0;
    const parts = [
      [days, units.day],
      [Math.floor((ms - days * DAY_MS) / HOUR_MS), units.hour],
      [Math.floor((ms % HOUR_MS) / MINUTE_MS), units.minute],
      [(ms % MINUTE_MS) / SECOND_MS, units.second],
    ] as const;
    const said = parts.filter(([amount]) => amount > 0).map(([amount, unit]) => `${number(amount)} ${unit}`);
    return said.join(' ') || `0 ${units.second}`;
  }

  return {
    say: sentences,
    number,
    time,
    share: (value) => value.toLocaleString(language, { style: 'percent', maximumFractionDigits: 4 }),
    anyOf: (codes) => new Intl.ListFormat(language, { type: 'disjunction' }).format(codes.map(code)),
  };
}
