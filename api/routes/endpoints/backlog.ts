import { z } from 'zod';
import { route } from '@/api/route';
import { timeOut } from '@/api/schemas/common';
import { countOut } from '@/api/schemas/insights';
import { readEndpointBacklog } from '@/lib/deliveries/endpoint-backlog';
import { findEndpoint } from '@/lib/endpoints/find-endpoint';
import { HELD_BY } from '@/policy/concurrency';
import { ENDPOINT_PATH } from './show';

const endpointBacklogOut = z
  .object({
    due: countOut.describe('Deliveries whose time has come, those in flight included'),
    heldBy: z
      .enum(HELD_BY)
      .nullable()
      .describe(
        'What keeps them waiting. `receiver` is `health.concurrency`. Null unless it is healthy and some wait.',
      ),
    goneAt: timeOut.nullable().describe('When those counted will have gone, at its recent pace and with no new ones'),
  })
  .meta({ id: 'EndpointBacklogOut' });

export const backlogRoute = route({
  method: 'get',
  path: `${ENDPOINT_PATH}/backlog`,
  summary: "Say what holds an endpoint's due deliveries back, and when they will be gone",
  access: 'app-read',
  scopes: ['read'],
  response: endpointBacklogOut,
  handle: async ({ ctx, scope, params }) =>
    readEndpointBacklog(ctx, await findEndpoint(ctx, scope, params.endpoint_id)),
});
