import { createHmac, randomBytes } from 'node:crypto';
import { Refusal } from '@/lib/base/errors';

const PREFIX = 'whsec_';
const MIN_KEY_BYTES = 24;
// Standard Webhooks stops at 64, but Svix takes 75, and its users bring their secrets along.
const MAX_KEY_BYTES = 75;

export function newSigningSecret(): string {
  return PREFIX + randomBytes(32).toString('base64');
}

export function keyOf(secret: string): Buffer {
  return Buffer.from(secret.slice(PREFIX.length), 'base64');
}

/** An imported secret, in the one spelling that every verifier reads. Svix allows the prefix to be left out. */
export function checkSigningSecret(text: string, path: Refusal['path'] = ['secret']): string {
  const encoded = /^(?:whsec_)?([A-Za-z0-9+/]+)={0,2}$/.exec(text.trim())?.[1] ?? '';
  const key = Buffer.from(encoded, 'base64');
  if (key.length >= MIN_KEY_BYTES && key.length <= MAX_KEY_BYTES) return PREFIX + key.toString('base64');
  throw new Refusal('not-signing-secret', { prefix: PREFIX, least: MIN_KEY_BYTES, most: MAX_KEY_BYTES }).at(...path);
}

/** A Standard Webhooks signature. `timestamp` is in seconds. */
export function sign(key: Buffer, id: string, timestamp: string, body: Buffer | string): string {
  return `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.`).update(body).digest('base64')}`;
}
