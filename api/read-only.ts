import { RawJson } from '@/client/raw-json';
import { jsonPostHeaders } from '@/lib/engine/send/build-request';
import { MASK } from '@/lib/engine/send/check-url';
import { isNoticeType } from '@/policy/notices';
import { isOwnHeader, ownHeadersOf, prefixIn } from '@/policy/own-headers';

type Fields = Record<string, unknown>;
type Mask = (value: unknown, owner: Fields) => unknown;

const URL_FIELD = /^url$|Url$/;
const SIGNED_BY_TESLIM = /^(webhook|svix)-(id|timestamp|signature)$/i;

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !(value instanceof RawJson) && !(value instanceof Date);

function mapFields(fields: Fields, change: (name: string, value: unknown) => unknown): Fields {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, change(name, value)]));
}

/** In a history's entry, a URL's field holds `{from, to}`. */
function originOf(value: unknown): unknown {
  if (typeof value === 'string') return URL.parse(value)?.origin ?? MASK;
  return isFields(value) ? mapFields(value, (_, url) => originOf(url)) : value;
}

/** Teslim wrote a notice, so parsing it loses nothing. Whatever else was published is shown as it is. */
function inNotice(mask: (value: unknown) => unknown): Mask {
  return (value, { eventType }) => (value !== null && isNoticeType(String(eventType)) ? mask(value) : value);
}

const maskJson = (text: string): string => JSON.stringify(forReadOnly(JSON.parse(text)));

function maskHeaders(headers: unknown): Fields {
  const prefix = prefixIn(headers as Fields);
  const plain = jsonPostHeaders(prefix);
  // A name has lost the prefix's letter case, which the user agent keeps.
  const isPlain = (name: string, value: unknown): boolean =>
    Object.hasOwn(plain, name) && plain[name]?.toLowerCase() === String(value).toLowerCase();
  return mapFields(headers as Fields, (name, value) =>
    SIGNED_BY_TESLIM.test(name) || isOwnHeader(name, prefix) || isPlain(name, value) ? value : MASK,
  );
}

const maskBody = inNotice((body) => maskJson(body as string));

/** For the fields of a `{method, url, headers, body}`, whose names mean other things elsewhere. */
function inRequest(mask: Mask): Mask {
  return (value, { method, headers }) =>
    method
      ? mask(value, { eventType: (headers as Fields)[ownHeadersOf(prefixIn(headers as Fields)).eventType] })
      : undefined;
}

const MASKS: Record<string, Mask> = {
  requestHeaders: maskHeaders,
  headers: inRequest(maskHeaders),
  body: inRequest(maskBody),
  // Its templates make a header's value, and may spell out a token.
  extraSignature: (design) =>
    isFields(design) && 'value' in design
      ? { ...design, signed: MASK, value: MASK, headers: mapFields(design.headers as Fields, () => MASK) }
      : design,
  payload: inNotice((payload) => (payload instanceof RawJson ? new RawJson(maskJson(payload.text)) : payload)),
  requestBody: maskBody,
  highlights: inNotice(() => []),
  // Its names are the user's own, and mean nothing here.
  metadata: (value) => value,
};

/**
 * An answer as read-only access sees it: a URL's origin, and a custom header's name. It goes by the names of fields,
 * at any depth, so a new route is covered as it is written.
 */
export function forReadOnly(answer: unknown): unknown {
  if (Array.isArray(answer)) return answer.map(forReadOnly);
  if (!isFields(answer)) return answer;
  return mapFields(answer, (name, value) => {
    if (URL_FIELD.test(name)) return originOf(value);
    return (Object.hasOwn(MASKS, name) ? MASKS[name] : undefined)?.(value, answer) ?? forReadOnly(value);
  });
}
