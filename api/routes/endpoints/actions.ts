import { route } from '@/api/route';
import { endpointOut } from '@/api/schemas/endpoint';
import { exampleIn, hastenedOut, testIn, testOut } from '@/api/schemas/health';
import { messageOut, PAYLOAD_BODY, showMessage } from '@/api/schemas/message';
import { receiverCheckIn, receiverCheckOut, showChecks } from '@/api/schemas/receiver-check';
import { actorOf } from '@/lib/access/caller';
import { spendRateLimit } from '@/lib/access/rate-limit';
import { retryAllNow } from '@/lib/deliveries/retry-now';
import { checkReceiver } from '@/lib/endpoints/check-receiver';
import { readLane } from '@/lib/endpoints/describe-endpoints';
import { findEndpoint } from '@/lib/endpoints/find-endpoint';
import { sendExample } from '@/lib/endpoints/send-example';
import { testEndpoint } from '@/lib/endpoints/test-endpoint';
import { activateEndpoint } from '@/lib/engine/state/command';
import { blockedBy } from '@/policy/health';
import { TRIALS } from '@/policy/receiver-check';
import { ENDPOINT_PATH, showEndpoint } from './show';

export const actionRoutes = [
  route({
    method: 'post',
    path: `${ENDPOINT_PATH}/test`,
    summary: 'Send one signed fake message, and say how it went',
    access: 'app-write',
    audit: { action: 'endpoint.tested', shows: ['eventType'] },
    body: testIn,
    bodyRules: PAYLOAD_BODY,
    response: testOut,
    waitsElsewhere: true,
    async handle({ ctx, scope, params, body }) {
      const endpoint = await findEndpoint(ctx, scope, params.endpoint_id);
      await spendRateLimit(ctx, scope);
      return testEndpoint(ctx, endpoint, body.eventType ?? undefined, { payload: body.payload });
    },
  }),
  route({
    method: 'post',
    path: `${ENDPOINT_PATH}/check`,
    summary: 'Send a few fake messages, some of them wrong on purpose, and say what the receiver should mend',
    access: 'app-write',
    audit: { action: 'endpoint.checked', shows: ['eventType'] },
    body: receiverCheckIn,
    response: receiverCheckOut,
    waitsElsewhere: true,
    async handle({ ctx, scope, params, body }) {
      const endpoint = await findEndpoint(ctx, scope, params.endpoint_id);
      await spendRateLimit(ctx, scope, TRIALS.length);
      return showChecks(await checkReceiver(ctx, endpoint, body.eventType ?? undefined));
    },
  }),
  route({
    method: 'post',
    path: `${ENDPOINT_PATH}/send-example`,
    summary: "Test an endpoint with one of an event type's examples, and get the message",
    access: 'app-write',
    audit: { action: 'endpoint.example.sent', shows: ['eventType'] },
    body: exampleIn,
    response: messageOut,
    status: 202,
    waitsElsewhere: true,
    async handle({ ctx, scope, params, body }) {
      const endpoint = await findEndpoint(ctx, scope, params.endpoint_id);
      await spendRateLimit(ctx, scope);
      return showMessage(await sendExample(ctx, endpoint, body.eventType, body.exampleIndex));
    },
  }),
  route({
    method: 'post',
    path: `${ENDPOINT_PATH}/retry-now`,
    summary: "Bring an endpoint's probe and all its retries forward",
    access: 'app-write',
    audit: 'endpoint.retried',
    response: hastenedOut,
    async handle({ ctx, caller, scope, params }) {
      const endpoint = await findEndpoint(ctx, scope, params.endpoint_id);
      // Read first: the probe may have closed the breaker before this answers.
      const waitingFor = blockedBy(await readLane(ctx, endpoint));
      return { ...(await retryAllNow(ctx, endpoint, actorOf(caller))), waitingFor };
    },
  }),
  route({
    method: 'post',
    path: `${ENDPOINT_PATH}/activate`,
    summary: 'Enable an endpoint and clear its health. Nothing is sent again by this.',
    access: 'app-write',
    audit: 'endpoint.activated',
    response: endpointOut,
    async handle({ ctx, scope, caller, params }) {
      const endpoint = await findEndpoint(ctx, scope, params.endpoint_id);
      await ctx.db.sqlTransaction((sql) => activateEndpoint(ctx, sql, endpoint, actorOf(caller)));
      return showEndpoint(ctx, endpoint);
    },
  }),
];
