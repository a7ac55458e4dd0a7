import type { BodyFormat } from '@/lib/base/db/generated/enums';
import { type Instant, SECOND_MS } from '@/policy/time';
import { bodyOf, type Sendable } from './body';
import { MASK, maskCredentials } from './check-url';
import { echoesOf } from './echoes';
import type { EndpointSecrets } from './endpoint-secrets';
import { type ExtraHeader, extraSignerOf, templatesOf } from './extra-signature';
import { secretsInRequests } from './request-secrets';
import { basicAuthOf } from './sender';
import { keyOf, sign as signatureOf, type SigningKey } from './signing-secret';

// Sending has four steps. The first three are here, in order: shape, sign, authenticate. The transport is sender.ts.

type Headers = Record<string, string>;

export type Target = { format: BodyFormat; secrets: EndpointSecrets };

export type Message = Sendable & { deliveryId: string; attempt: number; traceparent?: string };

/** What is said. Its headers are Teslim's own, and hold no secret. */
type Shaped = { messageId: string; type: string; text: string; body: Buffer; headers: Headers };

/** `extra` is the endpoint's own signature, which may hold a secret. */
type Signed = { body: Buffer; headers: Headers; extra?: ExtraHeader[] };

export type SignedRequest = {
  method?: 'POST' | 'PUT';
  url: string;
  headers: Headers;
  body: Buffer;
  /** What an attempt's record may hold: names in lower case, and no custom header's value. */
  shownUrl: string;
  shownHeaders: Headers;
  /** What it may not hold of the response. */
  echoes: string[];
};

/** What all requests to one endpoint share. `base` holds the default and the custom headers. */
type Constants = {
  key: SigningKey;
  shownUrl: string;
  base: Headers;
  shownBase: Headers;
  echoes: string[];
  signExtra: ReturnType<typeof extraSignerOf> | null;
};

// Some firewalls refuse a request that has no `accept`.
export const JSON_POST_HEADERS: Headers = { 'content-type': 'application/json', 'user-agent': 'Teslim', accept: '*/*' };

const constantsBySecrets = new WeakMap<EndpointSecrets, Constants>();

function constantsOf(secrets: EndpointSecrets): Constants {
  const known = constantsBySecrets.get(secrets);
  if (known) return known;
  const { extraSignature: extra } = secrets;
  const byName = new Map(Object.entries(JSON_POST_HEADERS).map((header) => [header[0], header]));
  const shownBase = { ...JSON_POST_HEADERS };

  for (const [spelt, value] of Object.entries(secrets.headers)) {
    const name = spelt.toLowerCase();
    byName.set(name, [spelt, value]);
    shownBase[name] = MASK;
  }
  if (secrets.forwardTrace) byName.delete('traceparent');
  if (basicAuthOf(new URL(secrets.url))) shownBase.authorization = MASK;
  if (extra) for (const [name] of templatesOf(extra)) byName.delete(name.toLowerCase());

  const constants = {
    key: keyOf(secrets.secret),
    shownUrl: maskCredentials(secrets.url),
    base: Object.fromEntries(byName.values()),
    shownBase,
    echoes: echoesOf(secretsInRequests(secrets)),
    signExtra: extra && extraSignerOf(extra),
  };
  constantsBySecrets.set(secrets, constants);
  return constants;
}

function shape({ format }: Target, message: Message): Shaped {
  const { messageId } = message;
  const text = bodyOf(format, message);
  const headers: Headers = {
    'teslim-event-type': message.eventType,
    'teslim-delivery-id': message.deliveryId,
    'teslim-attempt': String(message.attempt),
  };
  if (message.traceparent) headers.traceparent = message.traceparent;
  if (message.kind === 'test') headers['teslim-test'] = 'true';
  return { messageId, type: message.eventType, text, body: Buffer.from(text), headers };
}

function sign(
  { format, secrets }: Target,
  { messageId, type, text, body, headers: shaped }: Shaped,
  now: Instant,
): Signed {
  const timestamp = String(Math.floor(now / SECOND_MS));
  const { key, signExtra } = constantsOf(secrets);
  let signature = signatureOf(key, messageId, timestamp, body);
  for (const { secret, until } of secrets.retiring) {
    if (until > now) signature += ` ${signatureOf(keyOf(secret), messageId, timestamp, body)}`;
  }

  const standard = { 'webhook-id': messageId, 'webhook-timestamp': timestamp, 'webhook-signature': signature };
  const headers: Headers = Object.assign(standard, shaped);
  if (format === 'svix') {
    headers['svix-id'] = messageId;
    headers['svix-timestamp'] = timestamp;
    headers['svix-signature'] = signature;
  }
  return { body, headers, extra: signExtra?.({ id: messageId, timestamp, type }, text) };
}

/** Adds the endpoint's address and custom headers, and makes the copy that is safe to keep. */
function authenticate({ secrets }: Target, { body, headers: own, extra }: Signed): SignedRequest {
  const { shownUrl, base, shownBase, echoes } = constantsOf(secrets);
  const headers: Headers = Object.assign({}, base, own);
  const shownHeaders: Headers = Object.assign({}, shownBase, own);
  if (extra) {
    for (const { name, value, plain } of extra) {
      headers[name] = value;
      shownHeaders[name.toLowerCase()] = plain ? value : MASK;
    }
  }
  return { url: secrets.url, headers, body, shownUrl, shownHeaders, echoes };
}

/** One attempt's request, signed at `now`. `secrets` must not be changed in place afterwards. */
export function buildRequest(target: Target, message: Message, now: Instant): SignedRequest {
  const shaped = shape(target, message);
  const signed = sign(target, shaped, now);
  return authenticate(target, signed);
}
