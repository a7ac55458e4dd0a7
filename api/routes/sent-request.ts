import { auditLook } from '@/api/audit';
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
  async handle(call) {
    const { ctx, scope, params, query } = call;
    const key = { deliveryId: params.delivery_id, attemptId: params.attempt_id };
    if (query.repeatable) return repeatableRequest(ctx, scope, key);
    const { endpointId, ...request } = await sentRequest(ctx, scope, key);
    // What a script made may hold the variables that it had then.
    if (request.script === 'shown') await auditLook(call, 'attempt.request.read', endpointId);
    return request;
  },
});
