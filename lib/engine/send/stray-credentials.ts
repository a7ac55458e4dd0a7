import { isIP } from 'node:net';

// Such as 3000, 5001, 8080 and 8443. Any other number after a name is as likely to be the start of a password.
const USUAL_PORT = /^(80|443|[3-9]00\d|[1-9]\d?(08\d|443)|8888|9090)$/;
const VERSION = /^(v?\d+(\.\d+){0,2}|latest)$/i;

/**
 * Whether a URL's credentials hold a character that ends them early. A parser would take the user name for the host,
 * and the rest of the password, which is then no longer masked, for a path. An honest `@` in a path or a query passes:
 * it is stray only where what follows it could be a host, and what the parser took for one is an unlikely one.
 */
export function hasStrayCredentials(text: string): boolean {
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
