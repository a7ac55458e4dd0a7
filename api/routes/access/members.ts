import type { z } from 'zod';
import { type Route, route } from '@/api/route';
import { memberOut, memberPatch } from '@/api/schemas/access';
import { pageOut, pageQuery } from '@/api/schemas/common';
import { roleOf } from '@/lib/access/caller';
import { changeRole, listMembers, type MemberWithUser, removeMember } from '@/lib/accounts/members';
import { mapPage } from '@/lib/db/paging';

function showMember(member: MemberWithUser): z.input<typeof memberOut> {
  return { id: member.userId, email: member.user.email, role: roleOf(member), createdAt: member.createdAt };
}

export const memberRoutes: Route[] = [
  route({
    method: 'get',
    path: '/app/{app_id}/member',
    summary: "List an application's members",
    access: 'app-read',
    query: pageQuery,
    response: pageOut(memberOut),
    handle: async ({ ctx, scope, query }) => mapPage(await listMembers(ctx, scope, query), showMember),
  }),
  route({
    method: 'patch',
    path: '/app/{app_id}/member/{user_id}',
    summary: "Change a member's role",
    access: 'app-grant',
    body: memberPatch,
    response: memberOut,
    handle: async ({ ctx, scope, params, body }) => showMember(await changeRole(ctx, scope, params.user_id, body.role)),
  }),
  route({
    method: 'delete',
    path: '/app/{app_id}/member/{user_id}',
    summary: 'Remove a member',
    access: 'app-grant',
    handle: ({ ctx, scope, params }) => removeMember(ctx, scope, params.user_id),
  }),
];
