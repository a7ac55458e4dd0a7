import { Webhook } from 'standardwebhooks';
import { isOwnHeader, ownHeadersOf, prefixIn } from '@/policy/own-headers';
import { SECOND_MS } from '@/policy/time';
import type { Texts } from '@/text/portal';
import { headerIn, isPublicKey, secretIn, unquoted } from './read-pasted';

export type Sent = { headers: Record<string, string>; body: string };

export const STEPS = ['headers', 'body', 'secret', 'signature'] as const;
export type Step = (typeof STEPS)[number];

/** Two texts around the place where they part. `byte` counts from 1. */
export type Difference = { byte: number; common: string; sent: string; seen: string };

export type Finding = {
  is: keyof Texts['receiver']['debugger']['findings'];
  right: boolean;
  header?: string;
  difference?: Difference;
};

const SIGNED_HEADERS = ['id', 'timestamp', 'signature'];

// All others play no part in verifying, or are masked.
const NOT_EXTRA_SIGNATURE = /^(webhook-|svix-|(content-type|user-agent|accept)$)/;
const MASK = '***';

const EXCERPT = 24;

const right = (is: Finding['is']): Finding => ({ is, right: true });
const wrong = (is: Finding['is'], more?: Partial<Finding>): Finding => ({ is, right: false, ...more });

function differenceOf(sent: string, seen: string): Difference {
  let at = 0;
  while (at < sent.length && sent[at] === seen[at]) at++;
  if ((sent.codePointAt(at - 1) ?? 0) > 0xffff) at--;
  const excerpt = (text: string, from: number, to: number): string =>
    text.slice(Math.max(0, from), to).replace(/\p{Cs}/gu, '');
  return {
    byte: new TextEncoder().encode(sent.slice(0, at)).length + 1,
    common: (at > EXCERPT ? '…' : '') + excerpt(sent, at - EXCERPT, at),
    sent: excerpt(sent, at, at + EXCERPT),
    seen: excerpt(seen, at, at + EXCERPT),
  };
}

function judgeHeaders({ headers }: Sent, pasted: string): Finding {
  const prefix = prefixIn(headers);
  const { deliveryId, attempt } = ownHeadersOf(prefix);
  const extra = Object.keys(headers).filter(
    (name) => !NOT_EXTRA_SIGNATURE.test(name) && !isOwnHeader(name, prefix) && headers[name] !== MASK,
  );
  const [standard = [], ofSvix = []] = ['webhook', 'svix'].map((prefix) =>
    SIGNED_HEADERS.map((part) => `${prefix}-${part}`).filter((name) => name in headers),
  );
  const seen = new Map(
    [...standard, ...ofSvix, ...extra, deliveryId, attempt].flatMap((name) => {
      const value = headerIn(pasted, name);
      return value ? [[name, value]] : [];
    }),
  );
  // A receiver reads one set of them, so only a set that was pasted must be whole.
  const sets = [standard, ofSvix, extra].filter((names) => names.some((name) => seen.has(name)));
  if (sets.length === 0) return wrong('no-headers');

  const differs = (name: string): boolean => seen.has(name) && seen.get(name) !== headers[name];
  const header = sets.flat().find(differs);
  if (header) {
    const difference = differenceOf(headers[header] ?? '', seen.get(header) ?? '');
    const isAnother = ['webhook-id', 'svix-id', deliveryId, attempt].some(differs);
    return wrong(isAnother || header.endsWith('-timestamp') ? 'other-request' : 'header-changed', {
      header,
      difference,
    });
  }
  const missing = sets.flat().find((name) => !seen.has(name));
  return missing ? wrong('header-missing', { header: missing }) : right('same-headers');
}

/** One spelling for all JSON texts that hold the same values. Null for other text. */
function canonical(json: string, part: (value: { data?: unknown }) => unknown = (value) => value): string | null {
  const sorted = (_: string, value: unknown): unknown =>
    value?.constructor === Object ? Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)) : value;
  try {
    return JSON.stringify(part(JSON.parse(json)), sorted) ?? null;
  } catch {
    return null;
  }
}

const PRINTED_OBJECT = /^(\[object \w+\]|Array|array\b|stdClass|object\(|undefined$|None$|\{\}$|\{\s*('|\w+:))/;

function causeOf(sent: string, seen: string, { sent: rest }: Difference): Finding['is'] {
  const values = canonical(seen);
  if (values !== null && values === canonical(sent)) return 'rewritten';
  if (values !== null && values === canonical(sent, (envelope) => envelope.data)) return 'payload-only';
  if (sent.startsWith(seen.trimEnd())) return 'cut';
  if (PRINTED_OBJECT.test(seen.trim())) return 'parsed';
  return rest.charCodeAt(0) > 0x7f ? 'charset' : 'changed';
}

function judgeBody({ body }: Sent, pasted: string): Finding {
  // A text box turns every line end into \n, so no other can be told from it.
  const [sent = '', typed = ''] = [body, pasted].map((text) => text.replace(/\r\n?/g, '\n'));
  const seen = typed.trim() === sent ? typed : (unquoted(typed)?.replace(/\r\n?/g, '\n') ?? typed);
  if (seen === sent) return right(sent === body ? 'same-body' : 'same-but-line-ends');
  if (seen.trim() === sent) return right('same-but-ends');
  const difference = differenceOf(sent, seen.trim());
  // Each \r\n before the place was a byte longer as it was sent.
  const common = new TextEncoder().encode(sent).slice(0, difference.byte - 1);
  const lineEnds = body.match(/\r\n?|\n/g)?.slice(0, common.filter((byte) => byte === 0x0a).length) ?? [];
  difference.byte += lineEnds.filter((end) => end === '\r\n').length;
  return wrong(causeOf(sent, seen, difference), { difference });
}

/** In base64. Null where the secret is none. */
function sign({ headers, body }: Sent, secret: string, options?: { format: 'raw' }): string | null {
  const signedAt = new Date(Number(headers['webhook-timestamp']) * SECOND_MS);
  try {
    return new Webhook(secret, options).sign(headers['webhook-id'] ?? '', signedAt, body).slice('v1,'.length);
  } catch {
    return null;
  }
}

/** An attempt's signatures of one scheme, each with its place among all of them. */
export function signaturesIn({ headers }: Sent, version: 'v1' | 'v1a'): { base64: string; place: number }[] {
  return (headers['webhook-signature'] ?? '')
    .split(' ')
    .flatMap((each, place) =>
      each.startsWith(`${version},`) ? { base64: each.slice(version.length + 1), place } : [],
    );
}

function judgeSecret(sent: Sent, secret: string): Finding {
  if (secret.startsWith('whsk_')) return wrong('private-key');
  if (signaturesIn(sent, 'v1').length === 0) return wrong('needs-public-key');
  const signature = sign(sent, secret);
  if (signature === null) return wrong('not-secret');
  const found = signaturesIn(sent, 'v1').find(({ base64 }) => base64 === signature);
  return found ? right(found.place === 0 ? 'right-secret' : 'retiring-secret') : wrong('other-secret');
}

const hexOf = (base64: string): string =>
  Array.from(atob(base64), (byte) => byte.charCodeAt(0).toString(16).padStart(2, '0')).join('');

/** Makes the usual mistakes, and sees which of them gives the signature that the receiver computed. */
function judgeSignature(sent: Sent, pasted: string, secret: string, seenBody: string): Finding {
  const inBase64 = pasted.replaceAll('-', '+').replaceAll('_', '/');
  const isPasted = (base64: string | null): boolean =>
    base64 !== null && (inBase64.includes(base64.replace(/=+$/, '')) || pasted.toLowerCase().includes(hexOf(base64)));
  const genuine = signaturesIn(sent, 'v1').find(({ base64 }) => isPasted(base64))?.base64;
  if (genuine) return pasted.includes(genuine) ? right('right-signature') : wrong('not-base64');
  if (!secret || isPublicKey(secret)) return wrong('needs-secret');

  const asText = [secret, secret.replace('whsec_', '')].map((text) => sign(sent, text, { format: 'raw' }));
  if (asText.some(isPasted)) return wrong('key-as-text');
  const bodies = [seenBody, unquoted(seenBody) ?? '', JSON.stringify(JSON.parse(sent.body))];
  if (bodies.some((body) => body !== sent.body && isPasted(sign({ ...sent, body }, secret))))
    return wrong('other-body');
  return wrong(isPasted(sign(sent, secret)) ? 'other-secret' : 'other-signature');
}

/** What each step of verifying shows, of those for which something was pasted. A public key is `judgePublicKey`'s. */
export function findFaults(sent: Sent, pasted: Record<Step, string>): [Step, Finding][] {
  const secret = secretIn(pasted.secret);
  const judges: Record<Step, () => Finding> = {
    headers: () => judgeHeaders(sent, pasted.headers),
    body: () => judgeBody(sent, pasted.body),
    secret: () => judgeSecret(sent, secret),
    signature: () => judgeSignature(sent, pasted.signature, secret, pasted.body),
  };
  return STEPS.filter((step) => pasted[step].trim() !== '' && !(step === 'secret' && isPublicKey(secret))).map(
    (step) => [step, judges[step]()],
  );
}
