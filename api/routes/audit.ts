import { z } from 'zod';
import { exportEntries } from '@/api/audit-export';
import type { Download } from '@/api/download';
import { forReadOnly } from '@/api/read-only';
import { route } from '@/api/route';
import {
  appAuditQuery,
  auditEntryOut,
  type AuditEntryOut,
  auditQuery,
  auditRetentionOut,
  EXPORT_TYPES,
} from '@/api/schemas/audit';
import { pageOut } from '@/api/schemas/common';
import { sharesOf } from '@/api/shares';
import type { Caller } from '@/lib/access/caller';
import { findApplication } from '@/lib/access/find-application';
import { isReadOnlyIn } from '@/lib/access/scope';
import { listEntries, type ShownEntry } from '@/lib/audit/list-entries';
import { countExpiringEntries, readAuditRetention, storeAuditRetention } from '@/lib/audit/retention';
import { invalidIterator, isBackward, mapPage, type Page } from '@/lib/base/db/paging';
import { retention } from '@/lib/base/settings';
import type { Context } from '@/lib/context';
import { retentionText } from '@/policy/retention';

const EXPORTED_AT_ONCE = 250;

type Call = { ctx: Context; caller: Caller; query: z.output<typeof appAuditQuery> };

async function answer({ ctx, caller, query }: Call, appId: string | undefined): Promise<Page<ShownEntry> | Download> {
  const { actor_kind: actorKind, actor_id: actorId, actor_name: actorName, session_id: sessionId } = query;
  const filter = { ...query, actorKind, actorId, actorName, sessionId, targetId: query.target_id, appId };
  if (!query.format) return listEntries(ctx, caller, filter, query);
  if (isBackward(query.iterator)) throw invalidIterator();

  const readOnly = isReadOnlyIn(caller, appId ?? '');
  async function read(iterator: string | undefined): Promise<Page<AuditEntryOut>> {
    const page = await listEntries(ctx, caller, filter, { order: query.order, limit: EXPORTED_AT_ONCE, iterator });
    return mapPage(page, (entry) => {
      const whole = auditEntryOut.parse(entry);
      return readOnly ? (forReadOnly(whole) as AuditEntryOut) : whole;
    });
  }
  const inTurn: typeof read = (iterator) => sharesOf(ctx).connections.run(appId ?? caller.id, () => read(iterator));
  return exportEntries(ctx.settings.headerPrefix, query.format, await read(query.iterator), inTurn);
}

export const auditRoutes = [
  route({
    method: 'get',
    path: '/audit',
    summary: 'List or export the audit log, newest first',
    access: 'operator',
    scopes: ['read'],
    query: auditQuery,
    response: pageOut(auditEntryOut),
    downloads: Object.values(EXPORT_TYPES),
    async handle(call) {
      const named = call.query.app_id;
      return answer(call, named ? ((await findApplication(call.ctx, named))?.id ?? named) : undefined);
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/audit',
    summary: "List or export an application's audit log, newest first",
    access: 'app-read',
    scopes: ['read'],
    query: appAuditQuery,
    response: pageOut(auditEntryOut),
    downloads: Object.values(EXPORT_TYPES),
    handle: (call) => answer(call, call.scope.app.id),
  }),
  route({
    method: 'post',
    path: '/admin/audit-retention',
    summary: 'Set how long the audit log is kept, and say what that deletes',
    access: 'operator',
    audit: 'audit-retention.updated',
    body: z.object({ retention, dryRun: z.boolean().default(false).describe('Only counts') }),
    response: auditRetentionOut,
    async handle({ ctx, body }) {
      const previous = retentionText(await readAuditRetention(ctx.db.sql));
      const deletes = await countExpiringEntries(ctx, body.retention);
      if (!body.dryRun) await storeAuditRetention(ctx, body.retention);
      return { retention: retentionText(body.retention), previous, deletes };
    },
  }),
];
