import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { Refusal } from '@/lib/base/errors';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts what is stored in the columns named `sealed`. */
export type Vault = {
  seal(value: unknown): string;
  /** Throws if none of the vault's secrets sealed it. */
  open<T>(sealed: string): T;
  /** From now on `seal` refuses. */
  stopSealing(): void;
};

/** A key for one purpose, so that no two uses of TESLIM_SECRET share one. */
export function deriveKey(secret: string, purpose: string): Buffer {
  return Buffer.from(hkdfSync('sha256', secret, 'teslim', purpose, 32));
}

/** Starts every value that `secret` seals. */
export function keyIdOf(secret: string): string {
  return deriveKey(secret, 'vault key id').toString('hex', 0, 4);
}

/** Seals with `secret`; opens what either secret sealed. */
export function createVault(secret: string, previousSecret?: string): Vault {
  const keyOf = (from: string): { id: string; key: Buffer } => ({
    id: keyIdOf(from),
    key: deriveKey(from, 'vault'),
  });
  const current = keyOf(secret);
  const known = previousSecret ? [current, keyOf(previousSecret)] : [current];

  let seals = true;

  return {
    stopSealing: () => void (seals = false),
    seal(value) {
      if (!seals) throw new Refusal('secret-outdated');
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(CIPHER, current.key, nonce);
      const text = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
      return `${current.id}.${Buffer.concat([nonce, cipher.getAuthTag(), text]).toString('base64url')}`;
    },
    open<T>(sealed: string): T {
      const [keyId, data = ''] = sealed.split('.');
      const key = known.find(({ id }) => id === keyId)?.key;
      if (!key) throw new Refusal('secret-unknown');
      const bytes = Buffer.from(data, 'base64url');
      const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES));
      decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      const text = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]);
      return JSON.parse(text.toString()) as T;
    },
  };
}
