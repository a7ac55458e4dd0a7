import type { Environment } from '@/lib/base/db/generated/enums';
import { type Refusal, refuserAt } from '@/lib/base/errors';
import { literalAddress, mayReach } from '@/policy/address';
import { hasStrayCredentials } from './stray-credentials';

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
