import { isIP } from 'node:net';

/**
 * Whether a URL's credentials hold a character that ends them early. A parser would take the user name for the host,
 * and the rest of the password, which is then no longer masked, for a path. An honest `@` in a path or a query passes.
 */
export function hasStrayCredentials(text: string): boolean {
  const [, authority = '', rest = ''] = /^https?:\/\/([^/?#\\]*)(.*)/is.exec(text) ?? [];
  if (authority.split('@').length > 2) return true;
  if (!rest.includes('@')) return false;
  // A fragment is never sent, and no path is written with a backslash, so neither has an honest @.
  if (!URL.canParse(text) || authority.endsWith(':') || /^[^?]*\\.*@|#.*@/s.test(rest)) return true;

  const afterAt = /^(?:\/[^/?]*|\?[^=]*)@(.*)/s.exec(rest)?.[1];
  const host = authority.replace(/^.*@|:\d+$|[[\]]/g, '').toLowerCase();
  if (afterAt === undefined || host === 'localhost' || isIP(host)) return false;
  if (!host.includes('.') && !rest.startsWith('/@')) return true;
  return authority.includes(':') && /^[^/?]+\.[^/?]+\//.test(afterAt);
}
