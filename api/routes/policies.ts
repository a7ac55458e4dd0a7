import { z } from 'zod';
import { route } from '@/api/route';
import { pageOut, pageQuery, policyName } from '@/api/schemas/common';
import { policyOut, savePolicyQuery } from '@/api/schemas/policy';
import { deletePolicy } from '@/lib/policies/delete-policy';
import { listPolicies, readPolicy } from '@/lib/policies/list-policies';
import { savePolicy } from '@/lib/policies/save-policy';
import { versionOf } from '@/lib/policies/version';
import { policyDocument } from '@/policy/schema';

const path = '/policy/{name}';
const params = z.object({ name: policyName });

export const policyRoutes = [
  route({
    method: 'get',
    path: '/policy',
    summary: 'List the presets and the stored policies',
    access: 'signed-in',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(policyOut),
    handle: ({ ctx, caller, query }) => listPolicies(ctx, caller, query),
  }),
  route({
    method: 'get',
    path,
    summary: 'Get a policy',
    access: 'signed-in',
    scopes: ['read'],
    params,
    response: policyOut,
    handle: ({ ctx, caller, params }) => readPolicy(ctx, caller, params.name),
  }),
  route({
    method: 'put',
    path,
    summary: "Replace or create a policy. It applies from each delivery's next decision.",
    access: 'operator',
    audit: 'policy.updated',
    params,
    query: savePolicyQuery,
    body: policyDocument,
    response: policyOut,
    status: [200, 201],
    async handle({ ctx, params: { name }, query, body: document, reply }) {
      if ((await savePolicy(ctx, name, document, query.ifVersion)).created) reply.status = 201;
      return { name, preset: false, version: versionOf(document), document };
    },
  }),
  route({
    method: 'delete',
    path,
    summary: 'Delete a policy that nothing follows',
    access: 'operator',
    audit: 'policy.deleted',
    params,
    handle: ({ ctx, params }) => deletePolicy(ctx, params.name),
  }),
];
