import type { Environment } from '@/lib/db/generated/enums';
import { Refusal } from '@/lib/errors';
import { literalAddress, mayReach } from '@/policy/address';
import { ENCODE_CREDENTIALS, hasStrayCredentials } from './stray-credentials';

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
  const refuse = (reason: string): never => {
    throw new Refusal('invalid', reason, path);
  };
  const tooLong = `A URL has at most ${MAX_URL_LENGTH} characters.`;
  const trimmed = text.trim();
  if (trimmed.length > MAX_URL_LENGTH) refuse(tooLong);
  if (!/^https?:\/\//i.test(trimmed)) refuse('The URL needs https:// at its start.');
  if (hasStrayCredentials(trimmed)) refuse(ENCODE_CREDENTIALS);
  if (!URL.canParse(trimmed)) refuse('This is not a valid URL. Check its host name and port.');

  const url = new URL(trimmed);
  if (url.href.length > MAX_URL_LENGTH) refuse(tooLong);
  if (url.protocol === 'http:' && environment === 'production') {
    refuse('The URL needs https://. Only a sandbox application accepts http://.');
  }
  if (url.port === '0') refuse('Nothing can listen on port 0.');
  if (url.username === MASK) refuse(`The credentials in this URL are masked. Put the real ones in place of ${MASK}.`);
  const address = literalAddress(url.hostname);
  if (address && !mayReach(address, allowNetworks)) {
    refuse(`${address} is not a public address. An operator can allow its network with TESLIM_ALLOW_NETWORKS.`);
  }
  return { url: url.href, shownUrl: maskCredentials(url.href) };
}
