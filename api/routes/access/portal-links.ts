import { ensureApplication } from '@/api/ensure-application';
import { linkOrigin } from '@/api/link-origin';
import { route } from '@/api/route';
import { applicationFieldsOf } from '@/api/schemas/application';
import { pageOut, pageQuery } from '@/api/schemas/common';
import {
  appPortalAccessIn,
  appPortalAccessOut,
  expireAllIn,
  onlyViews,
  portalLinkOut,
} from '@/api/schemas/portal-access';
import { scopeFor } from '@/lib/access/scope';
import {
  createPortalAccess,
  endPortalAccess,
  expirePortalAccess,
  listPortalAccess,
} from '@/lib/accounts/portal-access';
import { mapPage } from '@/lib/base/db/paging';
import { GUEST_NAME } from '@/policy/access';
import { SECOND_MS } from '@/policy/time';
import { showKey } from './keys';

export const portalLinkRoutes = [
  route({
    method: 'post',
    path: '/auth/app-portal-access/{app_id}',
    summary: "Make a link to an application's portal",
    access: 'operator',
    audit: 'portal-link.created',
    scopes: ['portal-access'],
    body: appPortalAccessIn,
    response: appPortalAccessOut,
    async handle({ ctx, caller, params, body, http }) {
      const { application, readOnly, capabilities, expiry, sessionId, next, language, theme, userName } = body;
      if (application) await ensureApplication({ ctx, caller, http }, params.app_id, applicationFieldsOf(application));
      return createPortalAccess(ctx, await scopeFor(ctx, caller, params.app_id), {
        readOnly: Boolean(readOnly || (capabilities && onlyViews(capabilities))),
        editsScripts: capabilities?.includes('ManageTransformations') ?? true,
        lifetimeMs: expiry * SECOND_MS,
        sessionId,
        next,
        language,
        theme,
        userName,
        baseUrl: linkOrigin(ctx.settings, http),
      });
    },
  }),
  route({
    method: 'get',
    path: '/auth/app/{app_id}/portal-link',
    summary: "List an application's portal links that have not ended",
    access: 'app-operator',
    scopes: ['read', 'portal-access'],
    query: pageQuery,
    response: pageOut(portalLinkOut),
    handle: async ({ ctx, scope, query }) =>
      mapPage(await listPortalAccess(ctx, scope, query), (link) => ({
        ...showKey(ctx, link),
        userName: link.name === GUEST_NAME ? null : link.name,
      })),
  }),
  route({
    method: 'delete',
    path: '/auth/app/{app_id}/portal-link/{portal_link_id}',
    summary: 'End one portal link, and the visit that it began',
    access: 'app-operator',
    audit: 'portal-link.deleted',
    scopes: ['portal-access'],
    handle: ({ ctx, scope, params }) => endPortalAccess(ctx, scope, params.portal_link_id),
  }),
  route({
    method: 'post',
    path: '/auth/app/{app_id}/expire-all',
    summary: "End an application's portal links and visits",
    access: 'app-operator',
    audit: { action: 'portal-link.expired', shows: ['expiry', 'sessionIds'] },
    scopes: ['portal-access'],
    body: expireAllIn,
    handle: ({ ctx, scope, body }) =>
      expirePortalAccess(ctx, scope, (body.expiry ?? 0) * SECOND_MS, body.sessionIds ?? []),
  }),
];
