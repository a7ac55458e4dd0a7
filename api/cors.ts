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

/** Lets a named origin's page read the answer to its token, which may be that the token has ended. */
export async function acrossOrigins(settings: Settings, http: Http, identify: () => Promise<Caller>): Promise<Caller> {
  const origin = namedOriginOf(settings, http);
  if (!origin || !/^\s*bearer\s/i.test(http.req.header('authorization') ?? '')) return identify();
  // On the socket's own response, which an answer, a refusal and a download all go through.
  const { outgoing } = http.env as HttpBindings;
  outgoing.setHeader(ALLOW_ORIGIN, origin);
  outgoing.setHeader('access-control-expose-headers', 'content-disposition, date');
  const caller = await identify();
  if (mayCallFromPage(caller)) return caller;
  outgoing.removeHeader(ALLOW_ORIGIN);
  throw new Refusal('not-for-pages');
}
