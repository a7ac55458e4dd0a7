import { z } from 'zod';
import { route } from '@/api/route';
import { untoldOut } from '@/api/schemas/alert-channel';
import { attemptStatsOut, statsOut } from '@/api/schemas/attempt';
import { anyCase, flagIn, pageOut, pageQuery, timeIn } from '@/api/schemas/common';
import { searchText } from '@/api/schemas/delivery-filter';
import {
  applicationHealthPageOut,
  backlogOut,
  chartOut,
  endpointStatusOut,
  overviewOut,
  queuePageOut,
} from '@/api/schemas/insights';
import { listUntold } from '@/lib/alerts/list-untold';
import { endpointIdsOf } from '@/lib/deliveries/find';
import { findEndpoint } from '@/lib/endpoints/find-endpoint';
import { BUCKET_MS } from '@/lib/engine/state/counters';
import { endpointKeys } from '@/lib/engine/state/lock';
import { listApplicationHealth } from '@/lib/insights/applications';
import { readBacklog } from '@/lib/insights/backlog';
import { type Period, periodUpTo, readChart } from '@/lib/insights/counters';
import { readEndpointStatus } from '@/lib/insights/endpoint-status';
import { readOverview } from '@/lib/insights/overview';
import { listQueues } from '@/lib/insights/queues';
import { readAttemptStats, readStats } from '@/lib/insights/stats';
import { HEALTH_STATES } from '@/policy/health';
import { DAY_MS, type Instant } from '@/policy/time';
import { showDescribed } from './endpoints/show';

const statsQuery = z.object({ since: timeIn.optional(), until: timeIn.optional() });

function periodOf({ since, until }: z.output<typeof statsQuery>, now: Instant): Period {
  return { after: since?.getTime() ?? 0, before: until?.getTime() ?? now + 1 };
}

export const insightRoutes = [
  route({
    method: 'get',
    path: '/app/{app_id}/overview',
    summary: "Get an application's last 24 hours, its use of the cap, and how each endpoint is doing",
    access: 'app-read',
    scopes: ['read'],
    response: overviewOut,
    handle: ({ ctx, scope }) => readOverview(ctx, scope),
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/chart',
    summary: 'Get results and latency by the quarter of an hour, by default for 24 hours',
    access: 'app-read',
    scopes: ['read'],
    query: z.object({ endpoint_id: z.string().optional(), after: timeIn.optional(), before: timeIn.optional() }),
    response: chartOut,
    async handle({ ctx, scope, query }) {
      const ids = query.endpoint_id
        ? [(await findEndpoint(ctx, scope, query.endpoint_id)).id]
        : await endpointIdsOf(ctx, scope.app.id);
      const before = query.before?.getTime() ?? periodUpTo(ctx.clock.now(), DAY_MS).before;
      const period = { after: query.after?.getTime() ?? before - DAY_MS, before };
      return {
        ...period,
        bucketMs: BUCKET_MS,
        data: await readChart(ctx.db.sql, endpointKeys(scope.app.id, ids), period),
      };
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/endpoint/{endpoint_id}/status',
    summary: 'Get an endpoint, with what it has missed and what waits for it',
    access: 'app-read',
    scopes: ['read'],
    response: endpointStatusOut,
    async handle({ ctx, scope, params }) {
      const status = await readEndpointStatus(ctx, await findEndpoint(ctx, scope, params.endpoint_id));
      return { ...status, endpoint: showDescribed(status.endpoint) };
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/endpoint/{endpoint_id}/stats',
    summary: "Count an endpoint's deliveries by status",
    access: 'app-read',
    scopes: ['read'],
    query: statsQuery,
    response: statsOut,
    async handle({ ctx, scope, params, query }) {
      const endpoint = await findEndpoint(ctx, scope, params.endpoint_id);
      return readStats(ctx, endpoint, periodOf(query, ctx.clock.now()));
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/endpoint/{endpoint_id}/attempt-stats',
    summary: "Count an endpoint's attempts by outcome",
    access: 'app-read',
    scopes: ['read'],
    query: statsQuery,
    response: attemptStatsOut,
    async handle({ ctx, scope, params, query }) {
      const endpoint = await findEndpoint(ctx, scope, params.endpoint_id);
      return readAttemptStats(ctx, endpoint, periodOf(query, ctx.clock.now()));
    },
  }),
  route({
    method: 'get',
    path: '/overview/application',
    summary: "List the caller's applications, worst first",
    access: 'signed-in',
    scopes: ['read'],
    query: pageQuery.extend({ q: searchText.optional().describe('Part of a name, uid or id') }),
    response: applicationHealthPageOut,
    handle: ({ ctx, caller, query }) => listApplicationHealth(ctx, caller, query),
  }),
  route({
    method: 'get',
    path: '/overview/backlog',
    summary: 'Get the backlog of all applications, and the live workers',
    access: 'operator',
    scopes: ['read'],
    response: backlogOut,
    handle: ({ ctx }) => readBacklog(ctx),
  }),
  route({
    method: 'get',
    path: '/overview/endpoint',
    summary: 'List the endpoints of all applications, the longest wait first',
    access: 'operator',
    scopes: ['read'],
    query: pageQuery.extend({
      state: anyCase(z.enum(HEALTH_STATES)).optional().describe('Without one, those that have something pending'),
      confirmed: flagIn.optional(),
    }),
    response: queuePageOut,
    handle: ({ ctx, query }) => listQueues(ctx, query),
  }),
  route({
    method: 'get',
    path: '/overview/untold',
    summary: 'List the applications that are failing with nobody to tell',
    access: 'operator',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(untoldOut),
    handle: ({ ctx, query }) => listUntold(ctx, query),
  }),
];
