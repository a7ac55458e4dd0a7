import { OWN_NAME } from '@/text/brand';
import { type Language, translatorsOf } from '@/text/translator';
import { ACCESS } from './access';
import { ALERTS } from './alerts';
import { CATALOG } from './catalog';
import { CREDENTIALS } from './credentials';
import { DELIVERIES } from './deliveries';
import { EMBEDDING } from './embedding';
import { ENDPOINTS } from './endpoints';
import { FIELDS } from './fields';
import { HOOKS } from './hooks';
import { OPERATIONAL } from './operational';
import { POLICIES } from './policies';
import { RETRACTIONS } from './retractions';
import { SERVICE } from './service';
import { SHAPING } from './shaping';
import { SIGNING } from './signing';
import type { Wording } from './wording';

export const AREAS = [
  ACCESS,
  ALERTS,
  CATALOG,
  CREDENTIALS,
  DELIVERIES,
  EMBEDDING,
  ENDPOINTS,
  FIELDS,
  HOOKS,
  OPERATIONAL,
  POLICIES,
  RETRACTIONS,
  SERVICE,
  SHAPING,
  SIGNING,
];

/** Every reason for which the API refuses something. Programs act on these names, so none is ever changed. */
export const REASONS = {
  ...ACCESS,
  ...ALERTS,
  ...CATALOG,
  ...CREDENTIALS,
  ...DELIVERIES,
  ...EMBEDDING,
  ...ENDPOINTS,
  ...FIELDS,
  ...HOOKS,
  ...OPERATIONAL,
  ...POLICIES,
  ...RETRACTIONS,
  ...SERVICE,
  ...SHAPING,
  ...SIGNING,
};

export type Reason = keyof typeof REASONS;
export type Params = Record<string, string | number>;

type Placeholders<Text> = Text extends `${string}{${infer Name}}${infer Rest}` ? Name | Placeholders<Rest> : never;

/** What follows a reason in a call: the parameters that its text has, if any. */
export type ReasonArguments<
  Code extends Reason,
  Name extends string = Exclude<Placeholders<(typeof REASONS)[Code]['en']>, 'brand'>,
> = [Name] extends [never] ? [] : [params: Record<Name, string | number>];

export function isReason(text: string): text is Reason {
  return Object.hasOwn(REASONS, text);
}

function textsOf(pick: (wording: Wording) => string): Record<string, string> {
  return Object.fromEntries(Object.entries(REASONS).map(([reason, wording]) => [reason, pick(wording)]));
}

const turkish = textsOf(({ tr }) => tr);
const forApi = translatorsOf({ en: textsOf(({ en }) => en), tr: turkish });
const forPortal = translatorsOf({ en: textsOf(({ en, portal }) => portal ?? en), tr: turkish });
const forBranded = translatorsOf({
  en: textsOf(({ en, portal, branded }) => branded?.en ?? portal ?? en),
  tr: textsOf(({ tr, branded }) => branded?.tr ?? tr),
});

/** As it follows a field's name, where it is about a field. */
export function refusalText(language: Language, reason: Reason, params: Params): string {
  return forApi[language](reason, { brand: OWN_NAME, ...params });
}

/** As a sentence of its own. */
export function portalText(language: Language, reason: Reason, params: Params, brand = OWN_NAME): string {
  const text = (brand === OWN_NAME ? forPortal : forBranded)[language](reason, { brand, ...params });
  // One that begins with a parameter keeps that as it was typed.
  const opened = REASONS[reason][language].startsWith('{')
    ? text
    : text.charAt(0).toLocaleUpperCase(language) + text.slice(1);
  return opened.endsWith('.') ? opened : `${opened}.`;
}
