/** Each has its HTTP status. */
export type RefusalKind =
  | 'invalid'
  | 'unauthenticated'
  | 'forbidden'
  | 'not-found'
  | 'conflict'
  | 'iterator-expired'
  | 'too-large'
  | 'rate-limited'
  | 'unavailable';

/**
 * ICU messages. `en` is what the API answers, and `portal` stands in for it where that speaks to a program's author.
 * `branded` is for a portal under the operator's name, where a developer may meet a text that names a setting.
 */
export type Wording = {
  kind: RefusalKind;
  en: string;
  tr: string;
  portal?: string;
  branded?: { en: string; tr: string };
};

export type Wordings = Record<string, Wording>;
