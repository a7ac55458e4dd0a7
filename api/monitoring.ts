import { Hono } from 'hono';
import { Registry } from 'prom-client';
import { authenticate } from '@/lib/access/authenticate';
import { requireOperator, requireScope } from '@/lib/access/caller';
import type { Context } from '@/lib/context';
import { requireHealthy, requireReady } from '@/lib/monitoring/readiness';
import { renderMetrics } from '@/lib/monitoring/render-metrics';
import { responseForError } from './errors';

/** The routes that a worker serves too. */
export function createMonitoring(ctx: Context): Hono {
  return new Hono()
    .get('/api/v1/health', async (http) => {
      await requireHealthy(ctx);
      return http.body(null, 204);
    })
    .get('/api/v1/health/ping', (http) => http.body(null, 204))
    .get('/api/v1/ready', async (http) => {
      await requireReady(ctx);
      return http.body(null, 204);
    })
    .get('/metrics', async (http) => {
      const caller = await authenticate(ctx, { method: 'GET', authorization: http.req.header('authorization') });
      requireScope(caller, { access: 'operator', scopes: ['metrics'] });
      requireOperator(caller);
      return http.text(await renderMetrics(ctx), 200, { 'content-type': Registry.PROMETHEUS_CONTENT_TYPE });
    })
    .onError((error) => responseForError(error, ctx.log));
}
