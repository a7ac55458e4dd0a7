import { parse } from 'hono/utils/cookie';
import { decode } from 'next-auth/jwt';
import { deriveKey } from '@/lib/base/secrets/vault';
import type { Settings } from '@/lib/base/settings';

/** What next-auth needs to write the cookie, and the API to read it. */
export function sessionCookie(settings: Settings): { name: string; secure: boolean; secret: string } {
  const secure = settings.url?.startsWith('https:') ?? false;
  return {
    // Not next-auth's default name: cookies ignore the port, so on a laptop it would collide with the user's own app.
    name: secure ? '__Host-teslim.session' : 'teslim.session',
    secure,
    secret: deriveKey(settings.secret, 'session cookie').toString('hex'),
  };
}

/** The id of the token row that a Cookie header stands for. */
export async function readSessionCookie(settings: Settings, header: string): Promise<string | null> {
  const { name, secret } = sessionCookie(settings);
  const claims = await decode({ token: parse(header, name)[name], secret }).catch(() => null);
  return claims?.sub ?? null;
}
