import type { z } from 'zod';
import { route } from '@/api/route';
import { keepQuery, madeOut, memberOut, memberPatch } from '@/api/schemas/access';
import { pageOut, pageQuery } from '@/api/schemas/common';
import { roleOf } from '@/lib/access/caller';
import { listMade } from '@/lib/accounts/made';
import { changeRole, endingWithMember, listMembers, type MemberWithUser, removeMember } from '@/lib/accounts/members';
import { mapPage } from '@/lib/base/db/paging';
import { inQuery } from './keep';

function showMember(member: MemberWithUser): z.input<typeof memberOut> {
  return { id: member.userId, email: member.user.email, role: roleOf(member), createdAt: member.createdAt };
}

export const memberRoutes = [
  route({
    method: 'get',
    path: '/app/{app_id}/member',
    summary: "List an application's members",
    access: 'app-read',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(memberOut),
    handle: async ({ ctx, scope, query }) => mapPage(await listMembers(ctx, scope, query), showMember),
  }),
  route({
    method: 'patch',
    path: '/app/{app_id}/member/{user_id}',
    summary: "Change a member's role",
    access: 'app-grant',
    audit: 'member.updated',
    body: memberPatch,
    response: memberOut,
    handle: async ({ ctx, scope, params, body }) => showMember(await changeRole(ctx, scope, params.user_id, body)),
  }),
  route({
    method: 'delete',
    path: '/app/{app_id}/member/{user_id}',
    summary: 'Remove a member, with what they made',
    access: 'app-grant',
    audit: 'member.deleted',
    query: keepQuery,
    handle: ({ ctx, scope, params, query }) => removeMember(ctx, scope, params.user_id, query.keep).catch(inQuery),
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/member/{user_id}/made',
    summary: 'List what ends if a member is removed or made read-only',
    access: 'app-grant',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(madeOut),
    handle: async ({ ctx, scope, params, query }) =>
      listMade(ctx, await endingWithMember(ctx, scope, params.user_id), query),
  }),
];
