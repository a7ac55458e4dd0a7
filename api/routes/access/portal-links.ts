import { linkOrigin } from '@/api/link-origin';
import { route } from '@/api/route';
import { applicationFieldsOf } from '@/api/schemas/application';
import { appPortalAccessIn, appPortalAccessOut, expireAllIn, onlyViews } from '@/api/schemas/portal-access';
import { scopeFor } from '@/lib/access/scope';
import { createPortalAccess, expirePortalAccess } from '@/lib/accounts/portal-access';
import { ensureApplication } from '@/lib/applications/ensure-application';
import { SECOND_MS } from '@/policy/time';

export const portalLinkRoutes = [
  route({
    method: 'post',
    path: '/auth/app-portal-access/{app_id}',
    summary: "Make a link to an application's portal",
    access: 'operator',
    body: appPortalAccessIn,
    response: appPortalAccessOut,
    async handle({ ctx, caller, params, body, http }) {
      const { application, readOnly, capabilities, expiry, sessionId } = body;
      if (application) await ensureApplication(ctx, params.app_id, applicationFieldsOf(application));
      return createPortalAccess(ctx, await scopeFor(ctx, caller, params.app_id), {
        readOnly: Boolean(readOnly || (capabilities && onlyViews(capabilities))),
        lifetimeMs: expiry * SECOND_MS,
        sessionId,
        baseUrl: linkOrigin(ctx.settings, http),
      });
    },
  }),
  route({
    method: 'post',
    path: '/auth/app/{app_id}/expire-all',
    summary: "End an application's portal links and visits",
    access: 'app-operator',
    body: expireAllIn,
    handle: ({ ctx, scope, body }) =>
      expirePortalAccess(ctx, scope, (body.expiry ?? 0) * SECOND_MS, body.sessionIds ?? []),
  }),
];
