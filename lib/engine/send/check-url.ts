import { isIP } from 'node:net';
import type { Environment } from '@/lib/base/db/generated/enums';
import { type Refusal, refuserAt } from '@/lib/base/errors';
import { literalAddress, mayReach } from '@/policy/address';

export const MAX_URL_LENGTH = 2048;

/** Stands where a secret would. */
export const MASK = '***';

/** Both parts are masked, since a token is often given as the user name. */
export function maskCredentials(href: string): string {
  const url = new URL(href);
  if (!url.username && !url.password) return url.href;
  url.username = MASK;
  url.password = '';
  return url.href;
}

// Such as 3000, 5001, 8080 and 8443. Any other number after a name is as likely to be the start of a password.
const USUAL_PORT = /^(80|443|[3-9]00\d|[1-9]\d?(08\d|443)|8888|9090)$/;
const VERSION = /^(v?\d+(\.\d+){0,2}|latest)$/i;

/**
 * Whether a URL's credentials hold a character that ends them early. A parser would take the user name for the host,
 * and the rest of the password, which is then no longer masked, for a path. An honest `@` in a path or a query passes:
 * it is stray only where what follows it could be a host, and what the parser took for one is an unlikely one.
 */
function hasStrayCredentials(text: string): boolean {
  const [, secure, authority = '', rest = ''] = /^http(s?):\/\/([^/?#\\]*)(.*)/is.exec(text) ?? [];
  if (authority.split('@').length > 2) return true;
  if (!rest.includes('@')) return false;
  // A fragment is never sent, and no path is written with a backslash, so neither has an honest @.
  if (!URL.canParse(text) || authority.endsWith(':') || /^[^?]*\\.*@|#.*@/s.test(rest)) return true;

  const host = authority.replace(/^.*@|:\d+$|[[\]]/g, '').toLowerCase();
  if (host === 'localhost' || isIP(host)) return false;
  const port = /:(\d+)$/.exec(authority)?.[1];
  const oddPort = port !== undefined && !USUAL_PORT.test(port);

  return [...rest.matchAll(/@(\[[\da-f:.]+\]|[\p{L}\d._-]+)(?::\d+)?(?=([/?]|$))/giu)].some((found) => {
    const [, name = '', next] = found;
    const before = rest.slice(0, found.index);
    const dotted = /[.:]/.test(name);
    const isHandle = before.endsWith('/') && !dotted;
    const isAddressInQuery = /\?.*=/s.test(before) && next !== '/';
    if (VERSION.test(name) || (isHandle && !oddPort) || (isAddressInQuery && before.startsWith('/'))) return false;
    const inFirstPart = !/[/?]/.test(before.slice(1));
    if (host.includes('.')) return oddPort && (inFirstPart || next === '/');
    // No public authority certifies a name without a dot.
    return Boolean(secure) || port === undefined || oddPort || inFirstPart;
  });
}

/** Checks a URL's form and any literal address, and contacts nothing. No refusal quotes the URL, which may hold a password. */
export function checkUrl(
  text: string,
  { environment, allowNetworks }: { environment: Environment; allowNetworks: string[] },
  path: Refusal['path'] = ['url'],
): { url: string; shownUrl: string } {
  const refuse = refuserAt(path);
  const trimmed = text.trim();
  if (trimmed.length > MAX_URL_LENGTH) refuse('url-too-long', { most: MAX_URL_LENGTH });
  if (!/^https?:\/\//i.test(trimmed)) refuse('url-without-scheme');
  if (hasStrayCredentials(trimmed)) refuse('url-credentials-unescaped');
  if (!URL.canParse(trimmed)) refuse('not-url');

  const url = new URL(trimmed);
  if (url.href.length > MAX_URL_LENGTH) refuse('url-too-long', { most: MAX_URL_LENGTH });
  if (url.protocol === 'http:' && environment === 'production') {
    refuse('url-needs-https');
  }
  if (url.port === '0') refuse('url-port-zero');
  if (url.username === MASK) refuse('url-masked', { mask: MASK });
  const address = literalAddress(url.hostname);
  if (address && !mayReach(address, allowNetworks)) {
    refuse('url-not-public', { address });
  }
  return { url: url.href, shownUrl: maskCredentials(url.href) };
}
