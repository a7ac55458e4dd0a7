import type { Sql } from '@/lib/base/db/database';
import type { Retraction } from '@/lib/base/db/generated/client';
import { awaitCommits, oneAppOnEachNode } from '@/lib/base/db/nodes';
import { newId } from '@/lib/base/ids';
import { addJobs } from '@/lib/base/jobs/add-jobs';
import { requireCurrentKey } from '@/lib/base/secrets/current-key';
import type { Context } from '@/lib/context';
import { lockHolds } from './hold';

export type RetractionRequest = {
  appId?: string;
  eventTypes?: string[];
  tag?: string;
  q?: string;
  since?: Date;
  until?: Date;
  erase: boolean;
  dryRun: boolean;
};

const OUTBOX_PART = 100;

const ADD_PART = 'insert into teslim.retraction_part (app_id, retraction_id, stage, todo)';

const addUnpublishedSql = (condition: string): string => `
  ${ADD_PART} select app_id, $1::text, 'matching', jsonb_build_object('past', 0, 'ids', array_agg(distinct message_id)) from (
    select app_id, message_id, (dense_rank() over (partition by app_id order by message_id) - 1) / ${OUTBOX_PART} as part
    from teslim.outbox where kind = 'message' and ${condition}
  ) as unpublished join teslim.application app on app.id = app_id where deleted_at is null group by app_id, part`;

const addNumberedSql = (condition: string): string => `
  ${ADD_PART} select app_id, $1::text, 'matching', jsonb_build_object('upTo', last_seq)
  from teslim.numbering join teslim.application app on app.id = app_id where last_seq > 0 and deleted_at is null and ${condition}`;

const NOTE_LAST_NUMBERS = `
  with numbered as materialized (
    select jsonb_object_agg(app_id, todo -> 'upTo') as lasts from teslim.retraction_part where retraction_id = $1 and todo ? 'upTo'
  )
  update teslim.retraction_part set todo = jsonb_set(todo, '{past}', lasts -> app_id)
  from numbered where retraction_id = $1 and todo ? 'ids' and lasts ? app_id`;

const MEASURE = `
  select coalesce(sum(coalesce((todo -> 'upTo')::float8, jsonb_array_length(todo -> 'ids'))), 0) as work
  from teslim.retraction_part where retraction_id = $1`;

/**
 * Each message that has been committed by now is in the outbox or, by the time that the numberings are read, has a number
 * up to its application's last. Times could not tell that, since they are not the order of commit. Returns their count.
 */
async function addParts(sql: Sql, id: string, appId: string | undefined, onEachNode: string[]): Promise<number> {
  const [condition, values] = appId ? ['app_id = $2', [id, appId]] : ['true', [id]];
  await sql(addUnpublishedSql(condition), values);
  for (const each of onEachNode) await awaitCommits(sql, each);
  await sql(addNumberedSql(condition), values);
  await sql(NOTE_LAST_NUMBERS, [id]);
  return (await sql<{ work: number }>(MEASURE, [id]))[0]?.work ?? 0;
}

/** Fixes which messages it covers, and leaves the work to a job. */
export async function startRetraction(ctx: Context, request: RetractionRequest): Promise<Retraction> {
  const { appId, eventTypes, tag, q, since, until, erase, dryRun } = request;
  if (q !== undefined) await requireCurrentKey(ctx);
  const onEachNode = appId ? [appId] : await oneAppOnEachNode(ctx.db);
  return ctx.db.transaction(async ({ prisma, sql }) => {
    if (!dryRun) await lockHolds(sql);
    const now = new Date(ctx.clock.now());
    const id = newId('rtr', now.getTime());
    const text = q === undefined ? { byText: false } : { byText: true, sealed: ctx.vault.seal(q) };
    await prisma.retraction.create({
      data: { id, appId, eventTypes, tag, since, until, ...text, erase, dryRun, createdAt: now, updatedAt: now },
    });
    const work = await addParts(sql, id, appId, onEachNode);
    await addJobs(sql, [{ task: 'retract', payload: {} }]);
    return prisma.retraction.update({ where: { id }, data: { work } });
  });
}
