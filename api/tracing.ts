import type { HttpBindings } from '@hono/node-server';
import type { Context as Http, Hono } from 'hono';
import type { Tracing } from '@/lib/monitoring/tracing/spans';
import type { Route } from './route';

// By request, and not by connection or by async context, so that no request can inherit another's trace.
const contexts = new WeakMap<Http, string>();

/** The context of this request's own span. */
export function traceOf(http: Http): string | undefined {
  return contexts.get(http);
}

/** Gives a span to each call that publishes or asks a hook, a refused one too. Call it before the routes are added. */
export function tracePublishers(api: Hono, tracing: Tracing, routes: Route[]): void {
  for (const { path } of routes.filter(({ method, scopes }) => method === 'post' && scopes?.includes('publish'))) {
    api.post(path.replace(/\{(\w+)\}/g, ':$1'), async (http, next) => {
      const { req } = http;
      const headers = { traceparent: req.header('traceparent'), tracestate: req.header('tracestate') };
      const span = tracing.startRequest(`/api/v1${path}`, req.path, headers);
      contexts.set(http, span.context);
      await next();
      // A route writes its answer straight to the socket.
      const outgoing = (http.env as HttpBindings | undefined)?.outgoing;
      span.end(outgoing?.headersSent ? outgoing.statusCode : http.res.status);
    });
  }
}
