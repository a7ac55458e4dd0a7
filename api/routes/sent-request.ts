import { route } from '@/api/route';
import { requestOut, requestQuery } from '@/api/schemas/attempt';
import { repeatableRequest, sentRequest } from '@/lib/attempts/sent-request';

export const sentRequestRoute = route({
  method: 'get',
  path: '/app/{app_id}/delivery/{delivery_id}/attempt/{attempt_id}/request',
  summary: 'Get the request that an attempt sent, byte for byte, with secrets masked',
  access: 'app-read',
  // Signed anew, it is a request that the endpoint accepts.
  audit: { action: 'attempt.request.signed', when: ({ repeatable }) => repeatable === true },
  scopes: ['read'],
  query: requestQuery,
  response: requestOut,
  handle({ ctx, scope, params, query }) {
    const key = { deliveryId: params.delivery_id, attemptId: params.attempt_id };
    return (query.repeatable ? repeatableRequest : sentRequest)(ctx, scope, key);
  },
});
