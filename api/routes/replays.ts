import { route } from '@/api/route';
import { recoveryOut } from '@/api/schemas/recovery';
import { askedReplayOf, bulkReplayIn, replayableOut, replayableQuery, replayIn } from '@/api/schemas/replay';
import { spendRateLimit } from '@/lib/access/rate-limit';
import { findEndpoint } from '@/lib/endpoints/find-endpoint';
import { progressOf } from '@/lib/recoveries/progress';
import { countReplayed, planReplay } from '@/lib/recoveries/replay';
import { startReplay } from '@/lib/recoveries/start';
import { requireWholeHistory } from '@/lib/upgrade/stage';
import { ENDPOINT_PATH } from './endpoints/show';

export const replayRoutes = [
  route({
    method: 'get',
    path: `${ENDPOINT_PATH}/replayable`,
    summary: 'Count what a replay would send',
    access: 'app-read',
    scopes: ['read'],
    query: replayableQuery,
    response: replayableOut,
    async handle({ ctx, scope, params, query: { kind, up_to: limit, ...query } }) {
      const endpoint = await findEndpoint(ctx, scope, params.endpoint_id);
      await requireWholeHistory(ctx);
      const body = { ...query, eventTypes: query.event_types, statusCodeClass: query.status_code_class };
      const replay = await planReplay(ctx, endpoint.appId, askedReplayOf(kind, body));
      const { unwanted, count, exact } = await countReplayed(ctx.db, endpoint, replay, limit);
      return { replayable: { count, exact }, unwanted: { count: unwanted, exact }, until: replay.before };
    },
  }),
  route({
    method: 'post',
    path: `${ENDPOINT_PATH}/replay-missing`,
    summary: 'Send the messages of a period that were never sent to an endpoint',
    access: 'app-write',
    audit: { action: 'replay.created', shows: ['since', 'until'] },
    body: replayIn,
    status: 202,
    response: recoveryOut,
    async handle({ ctx, scope, params, body }) {
      const endpoint = await findEndpoint(ctx, scope, params.endpoint_id);
      await spendRateLimit(ctx, scope);
      return progressOf(ctx, await startReplay(ctx, endpoint, askedReplayOf('replay-missing', body)));
    },
  }),
  route({
    method: 'post',
    path: `${ENDPOINT_PATH}/bulk-replay`,
    summary: 'Send the messages of a period to an endpoint, whether or not they have arrived before',
    access: 'app-write',
    audit: {
      action: 'replay.bulk.created',
      shows: ['since', 'until', 'eventTypes', 'status', 'statusCodeClass'],
    },
    body: bulkReplayIn,
    status: 202,
    response: recoveryOut,
    async handle({ ctx, scope, params, body }) {
      const endpoint = await findEndpoint(ctx, scope, params.endpoint_id);
      await spendRateLimit(ctx, scope);
      return progressOf(ctx, await startReplay(ctx, endpoint, askedReplayOf('bulk-replay', body)));
    },
  }),
];
