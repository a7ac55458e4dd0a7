import type { BodyFormat } from '@/lib/db/generated/enums';
import type { EndpointSecrets } from '@/lib/secrets/endpoint-secrets';
import { type Instant, SECOND_MS } from '@/policy/time';
import { bodyOf, type Sendable } from './body';
import { MASK, maskCredentials } from './check-url';
import { echoesOf } from './echoes';
import { extraSignatureOf, secretsInTemplate } from './extra-signature';
import { secretsInRequests } from './request-secrets';
import { basicAuthOf } from './sender';
import { keyOf, sign } from './signing-secret';

type Headers = Record<string, string>;

export type SignedRequest = {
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
  key: Buffer;
  shownUrl: string;
  base: Headers;
  shownBase: Headers;
  echoes: string[];
  plainExtra: boolean;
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
  if (basicAuthOf(new URL(secrets.url))) shownBase.authorization = MASK;
  if (extra) byName.delete(extra.header.toLowerCase());

  const constants = {
    key: keyOf(secrets.secret),
    shownUrl: maskCredentials(secrets.url),
    base: Object.fromEntries(byName.values()),
    shownBase,
    echoes: echoesOf(secretsInRequests(secrets)),
    plainExtra: !extra || secretsInTemplate(extra).length === 0,
  };
  constantsBySecrets.set(secrets, constants);
  return constants;
}

/** One attempt's request, signed at `now`. `secrets` must not be changed in place afterwards. */
export function buildRequest(
  { format, secrets }: { format: BodyFormat; secrets: EndpointSecrets },
  message: Sendable & { deliveryId: string; attempt: number },
  now: Instant,
): SignedRequest {
  const { key, shownUrl, base, shownBase, echoes, plainExtra } = constantsOf(secrets);
  const { messageId } = message;
  const text = bodyOf(format, message);
  const body = Buffer.from(text);
  const timestamp = String(Math.floor(now / SECOND_MS));

  let signature = sign(key, messageId, timestamp, body);
  for (const { secret, until } of secrets.retiring) {
    if (until > now) signature += ` ${sign(keyOf(secret), messageId, timestamp, body)}`;
  }

  const own: Headers = {
    'webhook-id': messageId,
    'webhook-timestamp': timestamp,
    'webhook-signature': signature,
    'teslim-event-type': message.eventType,
    'teslim-delivery-id': message.deliveryId,
    'teslim-attempt': String(message.attempt),
  };
  if (message.kind === 'test') own['teslim-test'] = 'true';
  if (format === 'svix') {
    own['svix-id'] = messageId;
    own['svix-timestamp'] = timestamp;
    own['svix-signature'] = signature;
  }
  const headers: Headers = Object.assign({}, base, own);
  const shownHeaders: Headers = Object.assign({}, shownBase, own);
  const extra = secrets.extraSignature;
  if (extra) {
    const value = extraSignatureOf(extra, messageId, timestamp, text);
    headers[extra.header] = value;
    shownHeaders[extra.header.toLowerCase()] = plainExtra ? value : MASK;
  }

  return { url: secrets.url, headers, body, shownUrl, shownHeaders, echoes };
}
