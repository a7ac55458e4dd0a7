import type { HttpBindings } from '@hono/node-server';
import type { Context as Http } from 'hono';
import { isIPv6 } from 'node:net';
import type { Settings } from '@/lib/base/settings';

/** Where a link leads that goes back to whoever asked for it. */
export function linkOrigin(settings: Settings, http: Http): string {
  return settings.url ?? new URL(http.req.url).origin;
}

/** Where a link leads that a stranger has mailed to someone else. Not by the Host header, which the stranger writes. */
export function trustedOrigin(settings: Settings, http: Http): string {
  const { localAddress = '', localPort } = (http.env as HttpBindings).incoming.socket;
  return settings.url ?? `http://${isIPv6(localAddress) ? `[${localAddress}]` : localAddress}:${localPort}`;
}
