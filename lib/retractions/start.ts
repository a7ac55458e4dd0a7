import type { Sql } from '@/lib/base/db/database';
import type { Retraction } from '@/lib/base/db/generated/client';
import { awaitCommits, oneAppOnEachNode } from '@/lib/base/db/nodes';
import { newId } from '@/lib/base/ids';
import { addJobs } from '@/lib/base/jobs/add-jobs';
import { requireCurrentKey } from '@/lib/base/secrets/current-key';
import type { Context } from '@/lib/context';
import { lockHolds } from './hold';
import type { Numbered, Unpublished } from './parts';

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

const unpublishedSql = (condition: string): string => `
  select app_id as "appId", array_agg(distinct message_id) as ids from (
    select app_id, message_id, (dense_rank() over (partition by app_id order by message_id) - 1) / ${OUTBOX_PART} as part
    from teslim.outbox o join teslim.application app on app.id = app_id where kind = 'message' and deleted_at is null and ${condition}
  ) as unpublished group by app_id, part`;

const numberedSql = (condition: string): string => `
  select app_id as "appId", last_seq::float8 as "upTo" from teslim.numbering join teslim.application app on app.id = app_id
  where last_seq > 0 and deleted_at is null and ${condition}`;

// There is one for each application, too many for Prisma's `createMany`.
const ADD_PARTS = `
  insert into teslim.retraction_part (app_id, retraction_id, stage, todo)
  select "appId", $1::text, 'matching', todo from json_to_recordset($2::text::json) as part("appId" text, todo jsonb)`;

type NewPart = { appId: string; todo: Numbered | Unpublished };

/**
 * Each message that has been committed by now is in the outbox or, by the time that the numberings are read, has a number
 * up to its application's last. Times could not tell that, since they are not the order of commit.
 */
async function findParts(sql: Sql, appId: string | undefined, onEachNode: string[]): Promise<NewPart[]> {
  const [condition, values] = appId ? ['app_id = $1', [appId]] : ['true', []];
  const unpublished = await sql<{ appId: string; ids: string[] }>(unpublishedSql(condition), values);
  for (const each of onEachNode) await awaitCommits(sql, each);
  const numbered = await sql<{ appId: string; upTo: number }>(numberedSql(condition), values);
  const lasts = new Map(numbered.map(({ appId, upTo }) => [appId, upTo]));
  return [
    ...unpublished.map(({ appId, ids }) => ({ appId, todo: { past: lasts.get(appId) ?? 0, ids } })),
    ...numbered.map(({ appId, upTo }) => ({ appId, todo: { upTo } })),
  ];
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
    const parts = await findParts(sql, appId, onEachNode);
    const work = parts.reduce((sum, { todo }) => sum + ('ids' in todo ? todo.ids.length : todo.upTo), 0);
    const retraction = await prisma.retraction.create({
      data: { id, appId, eventTypes, tag, since, until, ...text, erase, dryRun, work, createdAt: now, updatedAt: now },
    });
    await sql(ADD_PARTS, [id, JSON.stringify(parts)]);
    await addJobs(sql, [{ task: 'retract', payload: {} }]);
    return retraction;
  });
}
