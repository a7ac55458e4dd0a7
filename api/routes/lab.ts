import { z } from 'zod';
import { route } from '@/api/route';
import { upTo } from '@/api/schemas/insights';
import { contractOut, policyReachOut, traceOut } from '@/api/schemas/lab';
import { findEndpoint } from '@/lib/endpoints/find-endpoint';
import { reachOfPolicies } from '@/lib/lab/policy-reach';
import { publishContract, readPublicContract, withdrawContract } from '@/lib/lab/public-contracts';
import { readTrace } from '@/lib/lab/read-trace';
import { PORTAL_MESSAGE_LIMIT } from '@/policy/simulator/scenario';

const TRACED = 5000;

const contract = '/contract/{name}';
const params = z.object({ name: z.string().trim().toLowerCase() });

export const labRoutes = [
  route({
    method: 'get',
    path: '/overview/policy',
    summary: 'Count the applications and endpoints that each policy touches',
    access: 'operator',
    scopes: ['read'],
    response: policyReachOut,
    handle: async ({ ctx }) => ({ data: await reachOfPolicies(ctx) }),
  }),
  route({
    method: 'get',
    path: contract,
    params,
    summary: 'Get a policy whose contract is public',
    access: 'public',
    response: contractOut,
    handle: async ({ ctx, params: { name } }) => ({ name, document: await readPublicContract(ctx, name) }),
  }),
  route({
    method: 'put',
    path: contract,
    params,
    summary: "Make a policy's contract public",
    access: 'operator',
    audit: 'contract.published',
    handle: ({ ctx, params }) => publishContract(ctx, params.name),
  }),
  route({
    method: 'delete',
    path: contract,
    params,
    summary: "Make a policy's contract private again",
    access: 'operator',
    audit: 'contract.withdrawn',
    handle: ({ ctx, params }) => withdrawContract(ctx, params.name),
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/endpoint/{endpoint_id}/trace',
    summary: "Get an endpoint's messages and answers of the last 30 days, for a replay",
    access: 'app-read',
    scopes: ['read'],
    query: z.object({
      up_to: upTo(TRACED, PORTAL_MESSAGE_LIMIT).describe('How many deliveries to read, with twice the attempts'),
    }),
    response: traceOut,
    handle: async ({ ctx, scope, params, query }) =>
      readTrace(ctx, await findEndpoint(ctx, scope, params.endpoint_id), query.up_to),
  }),
];
