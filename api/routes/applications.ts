import { z } from 'zod';
import { route } from '@/api/route';
import {
  applicationFieldsOf,
  applicationIn,
  applicationOut,
  applicationPatch,
  applicationQuery,
} from '@/api/schemas/application';
import { flagIn, identifier, pageOut } from '@/api/schemas/common';
import { findApplication } from '@/lib/access/find-application';
import { createApplication } from '@/lib/applications/create-application';
import { deleteApplication } from '@/lib/applications/delete-application';
import { listApplications } from '@/lib/applications/list-applications';
import { updateApplication } from '@/lib/applications/update-application';
import { noteUnchanged } from '@/lib/audit/trail';
import type { Application } from '@/lib/base/db/generated/client';
import { mapPage } from '@/lib/base/db/paging';
import { findOrCreate, uidOfNew } from '@/lib/base/db/uid';

function show(app: Application): z.input<typeof applicationOut> {
  return { ...app, metadata: app.metadata as Record<string, string>, rateLimit: app.throttleRate };
}

const path = '/app/{app_id}';

export const applicationRoutes = [
  route({
    method: 'get',
    path: '/app',
    summary: 'List the applications that the caller may see',
    access: 'signed-in',
    scopes: ['read'],
    query: applicationQuery,
    response: pageOut(applicationOut),
    async handle({ ctx, caller, query }) {
      const filter = {
        withEndpoint: query.exclude_apps_with_no_endpoints,
        withEnabledEndpoint: query.exclude_apps_with_disabled_endpoints,
      };
      return mapPage(await listApplications(ctx, caller, filter, query), show);
    },
  }),
  route({
    method: 'post',
    path: '/app',
    summary: 'Create an application, or with `get_if_exists` get the one that has its uid',
    access: 'operator',
    audit: 'application.created',
    query: z.object({ get_if_exists: flagIn.default(false) }),
    body: applicationIn,
    response: applicationOut,
    status: [201, 200],
    async handle({ ctx, query, body, reply }) {
      noteUnchanged(ctx);
      const { row, created } = await findOrCreate({
        find: async () => (query.get_if_exists && body.uid ? findApplication(ctx, body.uid) : null),
        create: () => createApplication(ctx, applicationFieldsOf(body)),
      });
      if (!created) reply.status = 200;
      return show(row);
    },
  }),
  route({
    method: 'get',
    path,
    summary: 'Get an application',
    access: 'app-read',
    scopes: ['read'],
    response: applicationOut,
    handle: ({ scope }) => show(scope.app),
  }),
  route({
    method: 'put',
    path,
    summary: 'Replace or create an application',
    access: 'operator',
    audit: 'application.updated',
    params: z.object({ app_id: identifier }),
    body: applicationIn,
    response: applicationOut,
    status: [200, 201],
    async handle({ ctx, caller, params: { app_id: named }, body, reply }) {
      const { metadata = {}, throttleRate = null, ...own } = applicationFieldsOf(body);
      const fields = { ...own, metadata, throttleRate };
      const { row, created } = await findOrCreate({
        find: () => findApplication(ctx, named),
        create: () => createApplication(ctx, { ...fields, uid: uidOfNew(named, body.uid) }),
        update: (app) => updateApplication(ctx, { caller, app, readOnly: false }, fields),
      });
      if (created) reply.status = 201;
      return show(row);
    },
  }),
  route({
    method: 'patch',
    path,
    summary: 'Change some fields of an application. A developer may change only its name, contacts and language.',
    access: 'app-write',
    audit: 'application.updated',
    body: applicationPatch,
    response: applicationOut,
    handle: async ({ ctx, scope, body }) => show(await updateApplication(ctx, scope, applicationFieldsOf(body))),
  }),
  route({
    method: 'delete',
    path,
    summary: 'Delete an application and all of its data',
    access: 'app-operator',
    audit: 'application.deleted',
    handle: ({ ctx, scope }) => deleteApplication(ctx, scope),
  }),
];
