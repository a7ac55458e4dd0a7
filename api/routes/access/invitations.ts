import { linkOrigin, trustedOrigin } from '@/api/link-origin';
import { route } from '@/api/route';
import { invitationIn, invitationOut, newInvitationOut, operatorInvitationIn } from '@/api/schemas/access';
import { pageOut, pageQuery } from '@/api/schemas/common';
import { invite, listInvitations, revokeInvitation } from '@/lib/accounts/invite';
import { roleGivenBy } from '@/lib/accounts/links';
import type { Link } from '@/lib/base/db/generated/client';
import { mapPage } from '@/lib/base/db/paging';
import type { Role } from '@/policy/access';

function showInvitation<Row extends Link>(link: Row): Row & { email: string; role: Role } {
  return { ...link, email: link.email ?? '', role: roleGivenBy(link) };
}

export const invitationRoutes = [
  route({
    method: 'get',
    path: '/app/{app_id}/invitation',
    summary: "List an application's open invitations",
    access: 'app-grant',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(invitationOut),
    handle: async ({ ctx, scope, query }) => mapPage(await listInvitations(ctx, scope.app.id, query), showInvitation),
  }),
  route({
    method: 'post',
    path: '/app/{app_id}/invitation',
    summary: 'Invite someone to an application',
    access: 'app-grant',
    audit: 'invitation.created',
    body: invitationIn,
    waitsElsewhere: true,
    response: newInvitationOut,
    status: 201,
    async handle({ ctx, caller, scope, body, http }) {
      const baseUrl = (ctx.settings.smtpUrl ? trustedOrigin : linkOrigin)(ctx.settings, http);
      return showInvitation(await invite(ctx, caller, { ...body, app: scope.app, baseUrl }));
    },
  }),
  route({
    method: 'delete',
    path: '/app/{app_id}/invitation/{invitation_id}',
    summary: 'Withdraw an invitation to an application',
    access: 'app-grant',
    audit: 'invitation.deleted',
    handle: ({ ctx, scope, params }) => revokeInvitation(ctx, scope.app.id, params.invitation_id),
  }),
  route({
    method: 'get',
    path: '/invitation',
    summary: 'List open invitations to be an operator',
    access: 'operator',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(invitationOut),
    handle: async ({ ctx, query }) => mapPage(await listInvitations(ctx, null, query), showInvitation),
  }),
  route({
    method: 'post',
    path: '/invitation',
    summary: 'Invite someone to be an operator',
    access: 'operator',
    audit: 'invitation.created',
    body: operatorInvitationIn,
    waitsElsewhere: true,
    response: newInvitationOut,
    status: 201,
    async handle({ ctx, caller, body, http }) {
      const baseUrl = linkOrigin(ctx.settings, http);
      return showInvitation(await invite(ctx, caller, { ...body, app: null, role: 'operator', baseUrl }));
    },
  }),
  route({
    method: 'delete',
    path: '/invitation/{invitation_id}',
    summary: 'Withdraw an invitation to be an operator',
    access: 'operator',
    audit: 'invitation.deleted',
    handle: ({ ctx, params }) => revokeInvitation(ctx, null, params.invitation_id),
  }),
];
