import type { BodyFormat } from '@/lib/base/db/generated/enums';
import { isOwnHeader, OWN_PREFIX, type OwnHeaders, ownHeadersOf, userAgentOf } from '@/policy/own-headers';
import { type Instant, SECOND_MS } from '@/policy/time';
import { addressOf } from './address';
import { bodyOf, type Sendable } from './body';
import { MASK, maskCredentials } from './check-url';
import { echoesOf } from './echoes';
import type { EndpointSecrets } from './endpoint-secrets';
import { type ExtraHeader, extraSignerOf, templatesOf } from './extra-signature';
import { secretsInRequests } from './request-secrets';
import { keyOf, sign as signatureOf, type SigningKey } from './signing-secret';

// The first three steps of sending are here, in order: shape, sign, address. Then come authenticate.ts and the transport, sender.ts.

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
  prefix: string;
  own: OwnHeaders;
  key: SigningKey;
  shownUrl: string;
  base: Headers;
  shownBase: Headers;
  echoes: string[];
  signExtra: ReturnType<typeof extraSignerOf> | null;
};

// Some firewalls refuse a request that has no `accept`.
export function jsonPostHeaders(prefix: string): Headers {
  return { 'content-type': 'application/json', 'user-agent': userAgentOf(prefix), accept: '*/*' };
}

type Defaults = { own: OwnHeaders; headers: Headers };

const defaultsByPrefix = new Map<string, Defaults>();

function defaultsOf(prefix: string): Defaults {
  const defaults = defaultsByPrefix.get(prefix) ?? { own: ownHeadersOf(prefix), headers: jsonPostHeaders(prefix) };
  defaultsByPrefix.set(prefix, defaults);
  return defaults;
}

function baseHeadersOf(secrets: EndpointSecrets, prefix: string): Pick<Constants, 'base' | 'shownBase'> {
  const { extraSignature: extra } = secrets;
  const { headers: defaults } = defaultsOf(prefix);
  const custom = Object.entries(secrets.headers);
  if (custom.length === 0 && !extra) return { base: defaults, shownBase: defaults };

  const shownBase = { ...defaults };
  const byName = new Map(Object.entries(defaults).map((header) => [header[0], header]));
  for (const [spelt, value] of custom) {
    const name = spelt.toLowerCase();
    // It was saved under another prefix.
    if (isOwnHeader(name, prefix)) continue;
    byName.set(name, [spelt, value]);
    shownBase[name] = MASK;
  }
  if (secrets.forwardTrace) byName.delete('traceparent');
  if (extra) for (const [name] of templatesOf(extra)) byName.delete(name.toLowerCase());
  return { base: Object.fromEntries(byName.values()), shownBase };
}

const constantsBySecrets = new WeakMap<EndpointSecrets, Constants>();

function constantsOf(secrets: EndpointSecrets, prefix: string): Constants {
  const known = constantsBySecrets.get(secrets);
  if (known?.prefix === prefix) return known;
  const { basicAuth } = addressOf(secrets.url);
  const { base, shownBase } = baseHeadersOf(secrets, prefix);
  const constants = {
    prefix,
    own: defaultsOf(prefix).own,
    key: keyOf(secrets.secret),
    shownUrl: maskCredentials(secrets.url),
    base,
    shownBase: basicAuth ? { ...shownBase, authorization: MASK } : shownBase,
    echoes: echoesOf(secretsInRequests(secrets)),
    signExtra: secrets.extraSignature && extraSignerOf(secrets.extraSignature),
  };
  constantsBySecrets.set(secrets, constants);
  return constants;
}

function shape({ format }: Target, { own }: Constants, message: Message): Shaped {
  const { messageId } = message;
  const text = bodyOf(format, message);
  const headers: Headers = {};
  headers[own.eventType] = message.eventType;
  headers[own.deliveryId] = message.deliveryId;
  headers[own.attempt] = String(message.attempt);
  if (message.traceparent) headers.traceparent = message.traceparent;
  if (message.kind === 'test') headers[own.test] = 'true';
  return { messageId, type: message.eventType, text, body: Buffer.from(text), headers };
}

function sign(
  { format, secrets }: Target,
  { key, signExtra }: Constants,
  { messageId, type, text, body, headers: shaped }: Shaped,
  now: Instant,
): Signed {
  const timestamp = String(Math.floor(now / SECOND_MS));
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
function addressTo(
  { secrets }: Target,
  { shownUrl, base, shownBase, echoes }: Constants,
  { body, headers: own, extra }: Signed,
): SignedRequest {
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
export function buildRequest(target: Target, message: Message, now: Instant, prefix = OWN_PREFIX): SignedRequest {
  const constants = constantsOf(target.secrets, prefix);
  const shaped = shape(target, constants, message);
  const signed = sign(target, constants, shaped, now);
  return addressTo(target, constants, signed);
}
