import type { BodyFormat } from '@/lib/db/generated/enums';
import type { EndpointSecrets } from '@/lib/secrets/endpoint-secrets';
import { type Instant, SECOND_MS } from '@/policy/time';
import { bodyOf, type Sendable } from './body';
import { isSensitiveHeader } from './check-headers';
import { MASK, maskCredentials } from './check-url';
import { extraSignatureOf } from './extra-signature';
import { keyOf, sign } from './signing-secret';

type Headers = Record<string, string>;

export type SignedRequest = {
  url: string;
  headers: Headers;
  body: Buffer;
  /** What an attempt's record may hold. */
  shownUrl: string;
  shownHeaders: Headers;
};

/** What all requests to one endpoint share. */
type Constants = { key: Buffer; shownUrl: string; custom: Headers; masks: Headers | null };

export const JSON_POST_HEADERS = { 'content-type': 'application/json', 'user-agent': 'Teslim' };

const constantsBySecrets = new WeakMap<EndpointSecrets, Constants>();

function constantsOf(secrets: EndpointSecrets): Constants {
  const known = constantsBySecrets.get(secrets);
  if (known) return known;
  const shownUrl = maskCredentials(secrets.url);
  const custom = Object.fromEntries(
    Object.entries(secrets.headers).map(([name, value]) => [name.toLowerCase(), value]),
  );
  const masked = Object.keys(custom).filter(isSensitiveHeader);
  if (shownUrl.includes(`//${MASK}@`)) masked.push('authorization');
  const masks = masked.length > 0 ? Object.fromEntries(masked.map((name) => [name, MASK])) : null;
  const constants = { key: keyOf(secrets.secret), shownUrl, custom, masks };
  constantsBySecrets.set(secrets, constants);
  return constants;
}

/** One attempt's request, signed at `now`. `secrets` must not be changed in place afterwards. */
export function buildRequest(
  { format, secrets }: { format: BodyFormat; secrets: EndpointSecrets },
  message: Sendable & { deliveryId: string; attempt: number },
  now: Instant,
): SignedRequest {
  const { key, shownUrl, custom, masks } = constantsOf(secrets);
  const { messageId } = message;
  const text = bodyOf(format, message);
  const body = Buffer.from(text);
  const timestamp = String(Math.floor(now / SECOND_MS));

  let signature = sign(key, messageId, timestamp, body);
  for (const { secret, until } of secrets.retiring) {
    if (until > now) signature += ` ${sign(keyOf(secret), messageId, timestamp, body)}`;
  }

  const headers: Headers = Object.assign({}, JSON_POST_HEADERS, custom);
  headers['webhook-id'] = messageId;
  headers['webhook-timestamp'] = timestamp;
  headers['webhook-signature'] = signature;
  headers['teslim-event-type'] = message.eventType;
  headers['teslim-delivery-id'] = message.deliveryId;
  headers['teslim-attempt'] = String(message.attempt);
  if (message.kind === 'test') headers['teslim-test'] = 'true';
  if (format === 'svix') {
    headers['svix-id'] = messageId;
    headers['svix-timestamp'] = timestamp;
    headers['svix-signature'] = signature;
  }
  const extra = secrets.extraSignature;
  if (extra) headers[extra.header.toLowerCase()] = extraSignatureOf(extra, messageId, timestamp, text);

  return { url: secrets.url, headers, body, shownUrl, shownHeaders: masks ? { ...headers, ...masks } : headers };
}
