import { lockApplication } from '@/lib/access/find-application';
import type { Scope } from '@/lib/access/scope';
import { noteAudit } from '@/lib/audit/trail';
import type { Transaction } from '@/lib/base/db/database';
import { keepShardSql, onlyApp } from '@/lib/base/db/shards';
import { addJobs } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { addEvents } from '@/lib/engine/state/operational-events';
import { noSuchEndpoint } from './find-endpoint';

// In the engine's order of locks. With the numbering held, no publisher is half-way through making deliveries.
const LOCK_NUMBERING = `
  with ${keepShardSql(onlyApp('$1'))} select app_id from teslim.numbering where app_id = $1 for no key update`;
const DELETE_LANES = `
  delete from teslim.lane where app_id = $1 and endpoint_id = any(array(
    select endpoint_id from teslim.lane where app_id = $1 and endpoint_id = any($2::text[]) order by endpoint_id for no key update
  ))`;

/** Without a lane nothing more is sent. The deliveries may be millions, so a job purges them. */
export async function removeEndpoints(
  { prisma, sql }: Transaction,
  appId: string,
  ids: string[],
  now: Date,
): Promise<void> {
  await sql(LOCK_NUMBERING, [appId]);
  await sql(DELETE_LANES, [appId, ids]);
  // While they still have their uids. Of two deletions at once, the second finds none left.
  const left = await prisma.endpoint.findMany({
    where: { appId, id: { in: ids }, deletedAt: null },
    select: { id: true },
  });
  await addEvents(
    sql,
    left.map(({ id }) => ({ type: 'endpoint.deleted', appId, endpointId: id })),
    now.getTime(),
  );
  await prisma.hook.deleteMany({ where: { appId, endpointId: { in: ids } } });
  await prisma.endpoint.updateMany({ where: { appId, id: { in: ids } }, data: { deletedAt: now, uid: null } });
  await addJobs(sql, [{ task: 'purge', payload: {} }]);
}

export async function deleteEndpoint(ctx: Context, scope: Scope, id: string): Promise<void> {
  await ctx.db.transaction(async (tx) => {
    const app = await lockApplication(tx, scope.app.id);
    const endpoint = await tx.prisma.endpoint.findFirst({ where: { appId: app.id, id, deletedAt: null } });
    if (!endpoint) throw noSuchEndpoint(id);
    noteAudit(ctx, { changes: { url: { from: endpoint.url }, uid: { from: endpoint.uid } } });
    await removeEndpoints(tx, app.id, [id], new Date(ctx.clock.now()));
  });
}
