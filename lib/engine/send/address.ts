import { unescape } from 'node:querystring';

/** What the transport needs of a URL. `basicAuth` is the header for the credentials in it. */
export type Address = { url: Readonly<URL>; origin: string; path: string; basicAuth: string | null };

export function basicAuthOf({ username, password }: URL): string | null {
  if (!username && !password) return null;
  return `Basic ${Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64')}`;
}

// A lane's requests start one after another, and each step of sending asks.
let last: { href: string; address: Address } | undefined;

export function addressOf(href: string): Address {
  if (last?.href === href) return last.address;
  const url = new URL(href);
  last = { href, address: { url, origin: url.origin, path: url.pathname + url.search, basicAuth: basicAuthOf(url) } };
  return last.address;
}
