import { z } from 'zod';
import { readFilter } from '@/api/read-filter';
import { route } from '@/api/route';
import { anyCase, orderIn, pageOut, pageQuery } from '@/api/schemas/common';
import { filterQuery } from '@/api/schemas/delivery-filter';
import { upTo } from '@/api/schemas/insights';
import { asFilterQuery, missedOut, recoverIn, recoveryOut } from '@/api/schemas/recovery';
import { purgeTaskOut, showPurgeTask } from '@/api/schemas/retraction';
import { spendRateLimit } from '@/lib/access/rate-limit';
import { COUNTED, countMissed, MOST_COUNTED } from '@/lib/deliveries/missed';
import { countWaiting } from '@/lib/deliveries/retry-now';
import { findEndpoint } from '@/lib/endpoints/find-endpoint';
import { cancelRecovery } from '@/lib/recoveries/cancel';
import { findRecovery, findVisibleRecovery, listRecoveries, listVisibleRecoveries } from '@/lib/recoveries/find';
import { TASKS } from '@/lib/recoveries/kinds';
import { progressOf } from '@/lib/recoveries/progress';
import { startRecovery, upToNow } from '@/lib/recoveries/start';
import { countExpired } from '@/lib/retention/expiring';
import { findPurge } from '@/lib/retractions/read';
import { requireWholeHistory } from '@/lib/upgrade/stage';
import { replayRoutes } from './replays';

const NO_TASKS = { data: [], iterator: null, prevIterator: null, done: true };

export const recoveryRoutes = [
  ...replayRoutes,
  route({
    method: 'get',
    path: '/app/{app_id}/endpoint/{endpoint_id}/missed',
    summary: 'Count what Recover and Retry now would send',
    access: 'app-read',
    scopes: ['read'],
    query: filterQuery.extend({
      up_to: upTo(COUNTED, MOST_COUNTED).describe('How many deliveries to count before it stops'),
    }),
    response: missedOut,
    async handle({ ctx, scope, params, query }) {
      const endpoint = await findEndpoint(ctx, scope, params.endpoint_id);
      await requireWholeHistory(ctx);
      const filter = upToNow(await readFilter(ctx, scope, query), ctx.clock.now());
      const { unwanted, ...count } = await countMissed(ctx.db, endpoint, filter, query.up_to);
      const missed = { ...count, expired: await countExpired(ctx, endpoint) };
      const waiting = await countWaiting(ctx, endpoint, { limit: query.up_to });
      return { missed, unwanted: { count: unwanted, exact: count.exact }, waiting, until: filter.before };
    },
  }),
  route({
    method: 'post',
    path: '/app/{app_id}/endpoint/{endpoint_id}/recover',
    summary: 'Send the messages that an endpoint has missed',
    access: 'app-write',
    audit: { action: 'recovery.created', shows: ['since', 'until'] },
    body: recoverIn,
    status: 202,
    response: recoveryOut,
    async handle({ ctx, scope, params, body }) {
      const endpoint = await findEndpoint(ctx, scope, params.endpoint_id);
      await spendRateLimit(ctx, scope);
      const filter = await readFilter(ctx, scope, asFilterQuery(body));
      return progressOf(ctx, await startRecovery(ctx, endpoint, filter));
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/endpoint/{endpoint_id}/recovery',
    summary: "List an endpoint's recoveries, newest first",
    access: 'app-read',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(recoveryOut),
    async handle({ ctx, scope, params, query }) {
      return listRecoveries(ctx, await findEndpoint(ctx, scope, params.endpoint_id), query);
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/endpoint/{endpoint_id}/recovery/{recovery_id}',
    summary: "Get a recovery's progress",
    access: 'app-read',
    scopes: ['read'],
    response: recoveryOut,
    async handle({ ctx, scope, params }) {
      const endpoint = await findEndpoint(ctx, scope, params.endpoint_id);
      return progressOf(ctx, await findRecovery(ctx, endpoint, params.recovery_id));
    },
  }),
  route({
    method: 'post',
    path: '/app/{app_id}/endpoint/{endpoint_id}/recovery/{recovery_id}/cancel',
    summary: 'Stop a recovery, and give up the deliveries that it has not yet tried',
    access: 'app-write',
    audit: 'recovery.cancelled',
    response: recoveryOut,
    async handle({ ctx, scope, params }) {
      const endpoint = await findEndpoint(ctx, scope, params.endpoint_id);
      await cancelRecovery(ctx, await findRecovery(ctx, endpoint, params.recovery_id));
      return progressOf(ctx, await findRecovery(ctx, endpoint, params.recovery_id));
    },
  }),
  route({
    method: 'get',
    path: '/background-task',
    summary: "List the recoveries in the caller's applications",
    access: 'signed-in',
    scopes: ['read'],
    query: pageQuery.extend({
      order: orderIn.optional(),
      status: anyCase(z.enum(['running', 'finished', 'failed'])).optional(),
      task: z.string().optional().describe(Object.values(TASKS).join(', ')),
    }),
    response: pageOut(recoveryOut),
    handle({ ctx, caller, query: { task, status, ...request } }) {
      const kind = Object.entries(TASKS).find(([, name]) => name === task)?.[0];
      return (task && !kind) || status === 'failed'
        ? NO_TASKS
        : listVisibleRecoveries(ctx, caller, { ...request, kind, status });
    },
  }),
  route({
    method: 'get',
    path: '/background-task/{task_id}',
    summary: "Get the progress of a recovery, or of the erasure of all an application's contents, by its id alone",
    access: 'signed-in',
    scopes: ['read'],
    response: z.union([recoveryOut, purgeTaskOut]),
    handle: async ({ ctx, caller, params: { task_id: id } }) =>
      (await findPurge(ctx, caller, id).then((purge) => purge && showPurgeTask(purge))) ??
      progressOf(ctx, await findVisibleRecovery(ctx, caller, id)),
  }),
];
