import { route } from '@/api/route';
import { pageOut, pageQuery } from '@/api/schemas/common';
import {
  expungedOut,
  expungeIn,
  purgeTaskOut,
  reachedOut,
  receiptOut,
  receiptQuery,
  retractionIn,
  retractionOut,
  showPurgeTask,
  showRetraction,
} from '@/api/schemas/retraction';
import { scopeFor } from '@/lib/access/scope';
import { noteAudit } from '@/lib/audit/trail';
import { mapPage } from '@/lib/base/db/paging';
import { movedTo, Refusal } from '@/lib/base/errors';
import { expungeNamed } from '@/lib/retractions/expunge';
import { findRetraction, listReached, listReceipts, listRetractions } from '@/lib/retractions/read';
import { startRetraction } from '@/lib/retractions/start';
import { hasFilter } from '@/policy/retraction';

export const retractionRoutes = [
  route({
    method: 'post',
    path: '/retraction',
    summary: 'Take back the messages that match, in every application, or with `dryRun` count them',
    access: 'operator',
    // Not `q` or `tag`, which may be what has to be erased.
    audit: { action: 'retraction.created', shows: ['eventTypes', 'since', 'until', 'erase'] },
    body: retractionIn,
    response: retractionOut,
    status: 202,
    async handle({ ctx, caller, body }) {
      const { eventTypes = [], tag = null, since = null, q } = body;
      if (!hasFilter({ eventTypes, tag, since, byText: q !== undefined })) throw new Refusal('retraction-needs-filter');
      if (since && since.getTime() > ctx.clock.now()) throw new Refusal('since-in-future').at('since');
      const scope = body.appId ? await scopeFor(ctx, caller, body.appId).catch(movedTo(() => ['appId'])) : null;
      if (scope) noteAudit(ctx, { appId: scope.app.id });
      return showRetraction({
        ...(await startRetraction(ctx, { ...body, appId: scope?.app.id })),
        application: scope?.app,
      });
    },
  }),
  route({
    method: 'get',
    path: '/retraction',
    summary: 'List retractions, newest first, without dry runs',
    access: 'operator',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(retractionOut),
    handle: async ({ ctx, query }) => mapPage(await listRetractions(ctx, query), showRetraction),
  }),
  route({
    method: 'get',
    path: '/retraction/{retraction_id}',
    summary: "Get a retraction's progress and counts",
    access: 'operator',
    scopes: ['read'],
    response: retractionOut,
    handle: async ({ ctx, params }) => showRetraction(await findRetraction(ctx, params.retraction_id)),
  }),
  route({
    method: 'get',
    path: '/retraction/{retraction_id}/delivered',
    summary: 'List who already has which message, or may have. It is whole once the retraction has finished.',
    access: 'operator',
    scopes: ['read'],
    query: receiptQuery,
    response: pageOut(receiptOut),
    async handle({ ctx, caller, params, query: { app_id: app, endpoint_id: endpointId, outcome, ...request } }) {
      const retraction = await findRetraction(ctx, params.retraction_id);
      const appId = app === undefined ? app : (await scopeFor(ctx, caller, app)).app.id;
      return listReceipts(ctx, retraction, { appId, endpointId, outcome }, request);
    },
  }),
  route({
    method: 'get',
    path: '/retraction/{retraction_id}/endpoint',
    summary: 'List the endpoints that already have any of its messages, with their counts and contacts',
    access: 'operator',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(reachedOut),
    handle: async ({ ctx, params, query }) => listReached(ctx, await findRetraction(ctx, params.retraction_id), query),
  }),
  route({
    method: 'post',
    path: '/app/{app_id}/msg/bulk-expunge',
    summary: 'Retract and erase the messages with these ids or eventIds',
    access: 'app-operator',
    audit: 'message.expunged',
    body: expungeIn,
    response: expungedOut,
    async handle({ ctx, scope, body: { ids } }) {
      const found = await expungeNamed(
        ctx,
        scope.app.id,
        ids.map((id) => id.trim()),
      );
      return {
        results: Object.fromEntries(ids.map((id) => [id, found.has(id.trim()) ? 'expunged' : 'not-found'] as const)),
      };
    },
  }),
  route({
    method: 'post',
    path: '/app/{app_id}/msg/expunge-all-contents',
    summary: "Retract and erase all of an application's messages, and erase its tests and hook calls",
    access: 'app-operator',
    audit: 'application.contents.expunged',
    response: purgeTaskOut,
    status: 202,
    handle: async ({ ctx, scope }) =>
      showPurgeTask(await startRetraction(ctx, { appId: scope.app.id, erase: true, dryRun: false })),
  }),
];
