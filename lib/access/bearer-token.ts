import { hash, randomBytes } from 'node:crypto';

/** With 256 random bits there is nothing to guess, so a quick hash guards a stored token well enough. */
export function hashToken(token: string): string {
  return hash('sha256', token, 'base64url');
}

/** Hexadecimal, so that a double click selects all of it. */
export function newBearerToken(prefix: string): { token: string; hash: string } {
  const token = `${prefix}_${randomBytes(32).toString('hex')}`;
  return { token, hash: hashToken(token) };
}
