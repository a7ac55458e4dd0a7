import type { HttpBindings } from '@hono/node-server';
import type { Context as Http } from 'hono';
import ipaddr from 'ipaddr.js';
import type { IncomingMessage } from 'node:http';
import proxyAddress from 'proxy-addr';
import type { Settings } from '@/lib/base/settings';

/** Whom a limit counts against: the nearest address that is no trusted proxy, or for IPv6 its /64, which one client owns. */
export function clientAddress(settings: Settings, request: IncomingMessage): string {
  const text = proxyAddress(request, settings.trustProxy);
  if (!ipaddr.isValid(text)) return String(text);
  const address = ipaddr.process(text);
  return address instanceof ipaddr.IPv6 ? address.parts.slice(0, 4).join(':') : address.toString();
}

export function clientAddressOf(settings: Settings, http: Http): string {
  return clientAddress(settings, (http.env as HttpBindings).incoming);
}

/** The nearest address that is no trusted proxy. Null if a proxy has put something else in its place. */
export function ipOf(settings: Settings, request: IncomingMessage): string | null {
  const text = proxyAddress(request, settings.trustProxy);
  return ipaddr.isValid(text) ? ipaddr.process(text).toString() : null;
}
