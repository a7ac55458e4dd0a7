import {
  createHmac,
  createPrivateKey,
  createPublicKey,
  type KeyObject,
  randomBytes,
  sign as signWith,
} from 'node:crypto';
import { Refusal } from '@/lib/base/errors';

export const SIGNING_SCHEMES = ['hmac', 'ed25519'] as const;
export type SigningScheme = (typeof SIGNING_SCHEMES)[number];

export type SigningKey = Buffer | KeyObject;

const PREFIX = 'whsec_';
const MIN_KEY_BYTES = 24;
// Standard Webhooks stops at 64, but Svix takes 75, and its users bring their secrets along.
const MAX_KEY_BYTES = 75;

// As Svix writes them: a private key is its seed and then its public key.
const PRIVATE_PREFIX = 'whsk_';
export const PUBLIC_PREFIX = 'whpk_';
const SEED_BYTES = 32;
// What stands before the seed in PKCS #8 (RFC 8410).
const PKCS8_HEAD = Buffer.from('302e020100300506032b657004220420', 'hex');

const bytesOf = (secret: string): Buffer => Buffer.from(secret.slice(secret.indexOf('_') + 1), 'base64');

export function schemeOf(secret: string): SigningScheme {
  return secret.startsWith(PRIVATE_PREFIX) ? 'ed25519' : 'hmac';
}

function pairOf(seed: Buffer): Buffer {
  const key = createPrivateKey({ key: Buffer.concat([PKCS8_HEAD, seed]), format: 'der', type: 'pkcs8' });
  return Buffer.concat([seed, createPublicKey(key).export({ format: 'der', type: 'spki' }).subarray(-SEED_BYTES)]);
}

export function newSigningSecret(scheme: SigningScheme = 'hmac'): string {
  const random = randomBytes(SEED_BYTES);
  return scheme === 'hmac' ? PREFIX + random.toString('base64') : PRIVATE_PREFIX + pairOf(random).toString('base64');
}

/** What a receiver verifies with. A private key never leaves Teslim. */
export function verifyingKeyOf(secret: string): string {
  return schemeOf(secret) === 'hmac' ? secret : PUBLIC_PREFIX + bytesOf(secret).subarray(SEED_BYTES).toString('base64');
}

export function keyOf(secret: string): SigningKey {
  const bytes = bytesOf(secret);
  if (schemeOf(secret) === 'hmac') return bytes;
  const [d, x] = [bytes.toString('base64url', 0, SEED_BYTES), bytes.toString('base64url', SEED_BYTES)];
  return createPrivateKey({ key: { kty: 'OKP', crv: 'Ed25519', d, x }, format: 'jwk' });
}

/** Null unless it is `whpk_` and the base64 of 32 bytes. */
export function readPublicKey(text: string): KeyObject | null {
  if (!/^whpk_[A-Za-z0-9+/]{43}=?$/.test(text)) return null;
  return createPublicKey({
    key: { kty: 'OKP', crv: 'Ed25519', x: bytesOf(text).toString('base64url') },
    format: 'jwk',
  });
}

function checkPrivateKey(bytes: Buffer, path: Refusal['path']): string {
  if (bytes.length !== SEED_BYTES && bytes.length !== 2 * SEED_BYTES) throw new Refusal('not-signing-key').at(...path);
  const pair = pairOf(bytes.subarray(0, SEED_BYTES));
  if (bytes.length > SEED_BYTES && !bytes.equals(pair)) throw new Refusal('signing-key-halves').at(...path);
  return PRIVATE_PREFIX + pair.toString('base64');
}

/** An imported secret, in the one spelling that every verifier reads. Svix allows `whsec_` to be left out. */
export function checkSigningSecret(given: string, path: Refusal['path'] = ['secret']): string {
  const text = given.trim();
  if (text.startsWith(PUBLIC_PREFIX)) throw new Refusal('signing-key-public').at(...path);
  const key = Buffer.from(/^(?:whsec_|whsk_)?([A-Za-z0-9+/]+)={0,2}$/.exec(text)?.[1] ?? '', 'base64');
  if (schemeOf(text) === 'ed25519') return checkPrivateKey(key, path);
  if (key.length >= MIN_KEY_BYTES && key.length <= MAX_KEY_BYTES) return PREFIX + key.toString('base64');
  throw new Refusal('not-signing-secret', { prefix: PREFIX, least: MIN_KEY_BYTES, most: MAX_KEY_BYTES }).at(...path);
}

/** As `checkSigningSecret`, for a secret that must be of the `scheme` that was named beside it, if one was. */
export function checkSecretOf(
  scheme: SigningScheme | undefined,
  text: string,
  path: Refusal['path'] = ['secret'],
): string {
  const secret = checkSigningSecret(text, path);
  if (scheme && scheme !== schemeOf(secret))
    throw new Refusal(scheme === 'hmac' ? 'signing-needs-secret' : 'signing-needs-key').at(...path);
  return secret;
}

/** A Standard Webhooks signature. `timestamp` is in seconds. */
export function sign(key: SigningKey, id: string, timestamp: string, body: Buffer | string): string {
  const head = `${id}.${timestamp}.`;
  if (Buffer.isBuffer(key)) return `v1,${createHmac('sha256', key).update(head).update(body).digest('base64')}`;
  return `v1a,${signWith(null, Buffer.concat([Buffer.from(head), Buffer.from(body)]), key).toString('base64')}`;
}
