import type { z } from 'zod';
import { route } from '@/api/route';
import { identifier, pageOut, pageQuery } from '@/api/schemas/common';
import {
  hookCallIn,
  hookCallOut,
  hookCreateIn,
  hookDecisionOut,
  hookIn,
  hookOut,
  hookParams,
  hookPatchIn,
} from '@/api/schemas/hook';
import { PAYLOAD_BODY } from '@/api/schemas/message';
import { traceOf } from '@/api/tracing';
import { mapPage } from '@/lib/base/db/paging';
import { callHook } from '@/lib/hooks/call-hook';
import { deleteHook } from '@/lib/hooks/delete-hook';
import { findHook, type HookWithEndpoint, listHooks } from '@/lib/hooks/find-hook';
import { listDecisions } from '@/lib/hooks/list-decisions';
import { createHook, patchHook, putHook } from '@/lib/hooks/put-hook';
import { type Health, initialHealth } from '@/policy/health';
import { whyNotCalled } from '@/policy/hook-answer';
import { SECOND_MS } from '@/policy/time';

function show(hook: HookWithEndpoint): z.input<typeof hookOut> {
  const {
    url,
    lanes: [lane],
  } = hook.endpoint;
  const notCalled = whyNotCalled((lane?.health ?? initialHealth) as Health);
  return { ...hook, endpointUrl: url, timeout: `${hook.timeoutMs / SECOND_MS}s`, notCalled };
}

export const hookRoutes = [
  route({
    method: 'get',
    path: '/app/{app_id}/hook',
    summary: 'List hooks',
    access: 'app-read',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(hookOut),
    handle: async ({ ctx, scope, query }) => mapPage(await listHooks(ctx, scope, query), show),
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/hook/{name}',
    summary: 'Get a hook',
    access: 'app-read',
    scopes: ['read'],
    response: hookOut,
    handle: async ({ ctx, scope, params }) => show(await findHook(ctx, scope, params.name)),
  }),
  route({
    method: 'put',
    path: '/app/{app_id}/hook/{name}',
    summary: 'Create or replace a hook',
    access: 'app-write',
    audit: 'hook.updated',
    params: hookParams,
    body: hookIn,
    response: hookOut,
    status: [200, 201],
    async handle({ ctx, scope, params, body: { timeout, ...fields }, reply }) {
      const { hook, created } = await putHook(ctx, scope, params.name.trim(), { ...fields, timeoutMs: timeout });
      if (created) reply.status = 201;
      return show(hook);
    },
  }),
  route({
    method: 'post',
    path: '/app/{app_id}/hook',
    summary: 'Create a hook, unless its name is taken',
    access: 'app-write',
    audit: 'hook.created',
    body: hookCreateIn,
    response: hookOut,
    status: 201,
    handle: async ({ ctx, scope, body: { name, timeout, ...fields } }) =>
      show((await createHook(ctx, scope, name, { ...fields, timeoutMs: timeout })).hook),
  }),
  route({
    method: 'patch',
    path: '/app/{app_id}/hook/{name}',
    summary: 'Change some fields of a hook',
    access: 'app-write',
    audit: 'hook.updated',
    body: hookPatchIn,
    response: hookOut,
    async handle({ ctx, scope, params, body: { timeout, ...fields } }) {
      const changes = { ...fields, ...(timeout !== undefined && { timeoutMs: timeout }) };
      return show((await patchHook(ctx, scope, params.name, changes)).hook);
    },
  }),
  route({
    method: 'delete',
    path: '/app/{app_id}/hook/{name}',
    summary: 'Delete a hook',
    access: 'app-write',
    audit: 'hook.deleted',
    handle: ({ ctx, scope, params }) => deleteHook(ctx, scope, params.name),
  }),
  route({
    method: 'post',
    path: '/app/{app_id}/hook/{name}/call',
    summary: 'Call a hook and wait for its decision',
    // The call finds its application itself, which spares a waiting caller one query.
    access: 'operator',
    audit: { none: 'A hook call is traffic, and has its own list' },
    scopes: ['publish'],
    waitsElsewhere: true,
    body: hookCallIn,
    bodyRules: PAYLOAD_BODY,
    response: hookCallOut,
    async handle({ ctx, params, body, reply, idempotencyKey, http }) {
      const result = await callHook(ctx, params.app_id, params.name, body.payload, idempotencyKey, traceOf(http));
      reply.deliveryId = result.deliveryId;
      return result;
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/hook-decision',
    summary: 'List what hooks have decided, newest first',
    access: 'app-read',
    scopes: ['read'],
    query: pageQuery.extend({ hook: identifier.optional() }),
    response: pageOut(hookDecisionOut),
    handle: ({ ctx, scope, query }) => listDecisions(ctx, scope, query),
  }),
];
