import { Hono } from 'hono';
import { z } from 'zod';
import { Refusal } from '@/lib/base/errors';
import { isOutdatedKeyFault, outdatedKey } from '@/lib/base/secrets/current-key';
import type { Context } from '@/lib/context';
import { requireHealthy, requireReady } from '@/lib/monitoring/readiness';
import { answerPreflights } from './cors';
import { responseForError } from './errors';
import { openApiDocument } from './openapi';
import { route, type Route } from './route';
import { accessRoutes } from './routes/access';
import { adminRoutes } from './routes/admin';
import { alertChannelRoutes } from './routes/alert-channels';
import { applicationRoutes } from './routes/applications';
import { attemptRoutes } from './routes/attempts';
import { auditRoutes } from './routes/audit';
import { brandingRoutes } from './routes/branding';
import { catalogRoutes } from './routes/catalog';
import { deliveryRoutes } from './routes/deliveries';
import { endpointRoutes } from './routes/endpoints';
import { eventTypeRoutes } from './routes/event-types';
import { feedRoutes } from './routes/feed';
import { holdRoutes } from './routes/holds';
import { hookRoutes } from './routes/hooks';
import { importRoutes } from './routes/import';
import { insightRoutes } from './routes/insights';
import { labRoutes } from './routes/lab';
import { messageRoutes } from './routes/messages';
import { operationalRoutes } from './routes/operational';
import { policyRoutes } from './routes/policies';
import { recoveryRoutes } from './routes/recoveries';
import { retentionRoutes } from './routes/retention';
import { tracePublishers } from './tracing';
import { retractionRoutes } from './routes/retractions';

let document: Record<string, unknown> | undefined;

const serviceRoutes = [
  route({
    method: 'get',
    path: '/health',
    summary: 'Check that the database answers',
    access: 'public',
    handle: ({ ctx }) => requireHealthy(ctx),
  }),
  route({
    method: 'get',
    path: '/health/ping',
    summary: 'Check that the server answers, whatever the database does',
    access: 'public',
    handle: () => {},
  }),
  route({
    method: 'get',
    path: '/ready',
    summary: 'Check that this process can do its job, writes included',
    access: 'public',
    handle: ({ ctx }) => requireReady(ctx),
  }),
  route({
    method: 'get',
    path: '/openapi.json',
    summary: 'Get this document',
    access: 'public',
    response: z.record(z.string(), z.unknown()),
    handle: (): Record<string, unknown> => (document ??= openApiDocument(ROUTE_GROUPS)),
  }),
];

export const ROUTE_GROUPS = {
  Applications: applicationRoutes,
  Endpoints: endpointRoutes,
  Messages: messageRoutes,
  Deliveries: deliveryRoutes,
  Attempts: attemptRoutes,
  Recoveries: recoveryRoutes,
  'Hold and retraction': [...holdRoutes, ...retractionRoutes],
  Feed: feedRoutes,
  Insights: insightRoutes,
  'Event types': [...eventTypeRoutes, ...catalogRoutes],
  Policies: policyRoutes,
  'Policy lab': labRoutes,
  Hooks: hookRoutes,
  'Operational webhooks': operationalRoutes,
  'Alert channels': alertChannelRoutes,
  Access: accessRoutes,
  'Audit log': auditRoutes,
  Branding: brandingRoutes,
  Import: importRoutes,
  Admin: [...adminRoutes, ...retentionRoutes],
  Service: serviceRoutes,
};

export type ApiRoute = (typeof ROUTE_GROUPS)[keyof typeof ROUTE_GROUPS][number];

export function createApi(ctx: Context): Hono {
  // Not strict: older Svix SDKs end every path with a slash.
  const api = new Hono({ strict: false }).basePath('/api/v1');
  // The first match answers, and a fixed segment sorts before `{`: so `/msg/batch` is never taken for `/msg/{id}`.
  const routes = Object.values<Route[]>(ROUTE_GROUPS)
    .flat()
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  if (ctx.tracing) tracePublishers(api, ctx.tracing, routes);
  api.options('*', answerPreflights(ctx.settings));
  for (const each of routes)
    api.on(each.method, each.path.replace(/\{(\w+)\}/g, ':$1'), (http) => each.answer(ctx, http));

  api.onError((error) => {
    const response = responseForError(isOutdatedKeyFault(error) ? outdatedKey() : error, ctx.log);
    if (response.status >= 500) ctx.metrics.faults.inc({ work: 'api' });
    return response;
  });
  api.notFound(({ req }) => {
    return responseForError(new Refusal('no-route', { method: req.method, path: req.path }), ctx.log);
  });
  return api;
}
