import { route } from '@/api/route';
import { pageOut, pageQuery } from '@/api/schemas/common';
import { applicationHoldOut, holdIn, holdOut, releaseQuery, showHold } from '@/api/schemas/hold';
import { mapPage } from '@/lib/base/db/paging';
import { findHold, listApplicationHolds, putHold, releaseHold } from '@/lib/retractions/hold';

export const holdRoutes = [
  route({
    method: 'put',
    path: '/hold',
    summary: 'Hold the messages of every application. Publishing goes on.',
    access: 'operator',
    audit: { action: 'hold.set', shows: ['reason'] },
    body: holdIn,
    response: holdOut,
    async handle({ ctx, body }) {
      await putHold(ctx, null, body.reason);
      return showHold(await findHold(ctx, null));
    },
  }),
  route({
    method: 'get',
    path: '/hold',
    summary: 'Get the hold over every application',
    access: 'operator',
    scopes: ['read'],
    response: holdOut,
    handle: async ({ ctx }) => showHold(await findHold(ctx, null)),
  }),
  route({
    method: 'delete',
    path: '/hold',
    summary: 'Release the hold over every application, as soon as no retraction is still finding its messages',
    access: 'operator',
    audit: 'hold.released',
    query: releaseQuery,
    handle: ({ ctx, query }) => releaseHold(ctx, null, query),
  }),
  route({
    method: 'get',
    path: '/hold/application',
    summary: 'List the applications that have a hold of their own',
    access: 'operator',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(applicationHoldOut),
    handle: async ({ ctx, query }) =>
      mapPage(await listApplicationHolds(ctx, query), (hold) => ({
        ...hold,
        appId: hold.id,
        appName: hold.application?.name ?? '',
        releasing: hold.state === 'releasing',
      })),
  }),
  route({
    method: 'put',
    path: '/app/{app_id}/hold',
    summary: "Hold an application's messages. Publishing goes on.",
    access: 'app-operator',
    audit: { action: 'hold.set', shows: ['reason'] },
    body: holdIn,
    response: holdOut,
    async handle({ ctx, scope, body }) {
      await putHold(ctx, scope.app.id, body.reason);
      return showHold(await findHold(ctx, scope.app.id));
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/hold',
    summary: 'Get the hold that an application is under: its own, or the one over all',
    access: 'app-read',
    scopes: ['read'],
    response: holdOut,
    handle: async ({ ctx, scope }) => showHold(await findHold(ctx, scope.app.id)),
  }),
  route({
    method: 'delete',
    path: '/app/{app_id}/hold',
    summary: "Release an application's own hold, as soon as no retraction is still finding its messages",
    access: 'app-operator',
    audit: 'hold.released',
    query: releaseQuery,
    handle: ({ ctx, scope, query }) => releaseHold(ctx, scope.app.id, query),
  }),
];
