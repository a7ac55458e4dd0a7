import type { HttpBindings } from '@hono/node-server';
import type { Context as Http, MiddlewareHandler } from 'hono';
import type { Caller } from '@/lib/access/caller';
import { Refusal } from '@/lib/base/errors';
import type { Settings } from '@/lib/base/settings';
import { mayCallFromPage } from '@/policy/embedding';

const ALLOW_ORIGIN = 'access-control-allow-origin';
// Chromium keeps a preflight's answer for no longer.
const PREFLIGHT_KEPT_S = 7200;

function namedOriginOf({ embedOrigins }: Settings, { req }: Http): string | undefined {
  const origin = embedOrigins.length > 0 ? req.header('origin') : undefined;
  return origin && embedOrigins.includes(origin) ? origin : undefined;
}

/** A preflight shows no token, so it passes for any call that will have one. Cookies are never allowed. */
export function answerPreflights(settings: Settings): MiddlewareHandler {
  return async (http, next) => {
    const origin = namedOriginOf(settings, http);
    if (!origin) return next();
    return http.body(null, 204, {
      [ALLOW_ORIGIN]: origin,
      'access-control-allow-methods': 'GET, POST, PUT, PATCH, DELETE',
      'access-control-allow-headers': http.req.header('access-control-request-headers') ?? 'authorization',
      'access-control-max-age': String(PREFLIGHT_KEPT_S),
      vary: 'origin, access-control-request-headers',
    });
  };
}

/** Lets a named origin's page read whatever it is answered, a refusal too. A browser withholds the answer to a cookie. */
export function allowNamedOrigin(settings: Settings, http: Http): void {
  const origin = namedOriginOf(settings, http);
  if (!origin) return;
  // On the socket's own response, which an answer, a refusal and a download all go through.
  const { outgoing } = http.env as HttpBindings;
  outgoing.setHeader(ALLOW_ORIGIN, origin);
  outgoing.setHeader('access-control-expose-headers', 'content-disposition, date');
}

/** Only a token is judged, since the portal's own origin may be named too, and its pages call with their cookie. */
export function refuseKeyFromPage(settings: Settings, http: Http, caller: Caller): void {
  if (!namedOriginOf(settings, http) || mayCallFromPage(caller)) return;
  if (/^\s*bearer\s/i.test(http.req.header('authorization') ?? '')) throw new Refusal('not-for-pages');
}
