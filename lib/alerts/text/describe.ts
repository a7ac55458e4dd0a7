import { statusLine } from '@/lib/alerts/services/service';
import { type AlertError, type AlertFacts, isAboutProxy } from '@/policy/alerts/facts';
import { TOKEN_REQUEST } from '@/policy/diagnosis';
import type { HighlightValue } from '@/policy/highlights';
import type { Cause } from '@/policy/outcome';
import { shorten } from '@/policy/shorten';
import type { Instant } from '@/policy/time';
import type { Words } from './words';

/** An alert's facts, with what they name looked up. */
export type Alert = {
  facts: AlertFacts;
  app: { id: string; name: string };
  /** The endpoint's, with its credentials masked. */
  url: string | null;
  highlights: HighlightValue[];
};

/** In a digest, a `detail` is left out and only a `named` value keeps its label. */
export type Field = { label: string; value: string; role?: 'named' | 'detail' };

const NAME_LENGTH = 100;
const VALUE_LENGTH = 200;

export function applicationField(words: Words, name: string): Field {
  return { label: words.t('application'), value: shorten(name, NAME_LENGTH) };
}

function errorText(words: Words, { result, detail }: AlertError): string {
  const key = `causes.${result as Cause}` as const;
  if (!words.t.has(key)) return statusLine(Number(result));
  const cause = words.t(key);
  // The detail is in English. The code at its end, such as CERT_HAS_EXPIRED, needs no translation.
  if (words.locale.startsWith('en')) return detail ?? cause;
  const step = result !== 'token' && detail?.startsWith(TOKEN_REQUEST) ? `${words.t('causes.token')}: ` : '';
  return step + cause + (/ \([A-Z_]+\)$/.exec(detail ?? '')?.[0] ?? '');
}

export function fieldsOf(words: Words, { facts, app, url, highlights }: Alert): Field[] {
  const field = (label: string, value: string | number | null, role?: Field['role']): Field[] =>
    value === null
      ? []
      : [
          {
            label: shorten(label, NAME_LENGTH),
            value: shorten(value.toLocaleString(words.locale), VALUE_LENGTH),
            role,
          },
        ];
  const time = (at: Instant | null): string | null =>
    at === null
      ? null
      : `${new Date(at).toLocaleString(words.locale, { dateStyle: 'medium', timeStyle: 'short', timeZone: 'UTC' })} UTC`;

  const application = applicationField(words, app.name);
  // A query often carries a token, and a chat has more readers than the portal.
  const target = field(words.t('url'), url && url.replace(/[?#].*/, '?…'));
  const error =
    'lastError' in facts && facts.lastError ? field(words.t('lastError'), errorText(words, facts.lastError)) : [];

  switch (facts.trigger) {
    case 'dead': {
      const subject =
        highlights.length > 0
          ? highlights.flatMap(({ label, value }) => field(label, value, 'named'))
          : [...field(words.t('event'), facts.eventType), ...field(words.t('message'), facts.messageId)];
      const attempts = field(words.t('attempts'), `${facts.attempts}/${facts.maxAttempts}`, 'detail');
      return [
        application,
        ...subject,
        ...target.map((url) => ({ ...url, role: 'detail' as const })),
        ...error,
        ...attempts,
      ];
    }
    case 'failing':
      return [application, ...target, ...error, ...field(words.t('since'), time(facts.since), 'detail')];
    case 'degraded':
      return [application, ...target, ...error, ...field(words.t('disablesAt'), time(facts.disablesAt), 'detail')];
    case 'restored':
      return [
        application,
        ...target,
        ...field(words.t('since'), time(facts.since), 'detail'),
        ...field(words.t('missed'), facts.missed || null, 'named'),
      ];
    case 'disabled':
      return [
        application,
        ...target,
        ...field(words.t('reason'), facts.reason ? words.t(`reasons.${facts.reason}`) : null, 'detail'),
        ...error,
      ];
    case 'behind':
      return [application, ...target, ...field(words.t('waitingSince'), time(facts.since), 'detail')];
    case 'caught-up':
      return [application, ...target, ...field(words.t('since'), time(facts.since), 'detail')];
    case 'expiring':
      return [application, ...target, ...field(words.t('deletesAt'), time(facts.deletesAt), 'named')];
    case 'certificate':
      return [
        application,
        ...target,
        ...field(words.t('certificate'), facts.subject),
        ...field(words.t('expiresAt'), time(facts.expiresAt), 'named'),
      ];
    case 'proxy-failing':
      return [
        ...field(words.t('reason'), `${words.t(`proxyFaults.${facts.reason}`)} (${facts.code})`),
        ...field(words.t('since'), time(facts.since), 'detail'),
      ];
    case 'proxy-restored':
      return field(words.t('since'), time(facts.since), 'detail');
    case 'throttled':
      return [
        application,
        ...field(words.t('capClass'), facts.capClass, 'named'),
        ...field(words.t('limit'), facts.limit, 'named'),
        ...field(words.t('capCount'), facts.capCount, 'detail'),
      ];
  }
}

/** The portal's page for an alert. */
export function pathOf({ facts, app }: Alert): string {
  if (isAboutProxy(facts)) return '/operator';
  if (facts.trigger === 'dead') return `/app/${app.id}/deliveries/${facts.deliveryId}`;
  return facts.trigger === 'throttled' ? `/app/${app.id}` : `/app/${app.id}/endpoints/${facts.endpointId}`;
}
