import type { Retraction } from '@/lib/base/db/generated/client';
import { newId } from '@/lib/base/ids';
import { addJobs } from '@/lib/base/jobs/add-jobs';
import { requireCurrentKey } from '@/lib/base/secrets/current-key';
import type { Context } from '@/lib/context';
import { LATEST } from '@/lib/engine/state/ranges';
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

// One statement, so one moment: each message that has been committed by then either has a number up to its application's
// last, or is in the outbox. Times could not tell that, since they are not the order of commit.
const addPartsSql = (condition: string): string => `
  with apps as materialized (
    select id, coalesce((select last_seq from teslim.numbering where app_id = app.id ${LATEST}), 0) as last_seq
    from teslim.application app where deleted_at is null and ${condition}
  ), unpublished as (
    select app_id, message_id, (dense_rank() over (partition by app_id order by message_id) - 1) / ${OUTBOX_PART} as part
    from teslim.outbox where kind = 'message'
  ), parts as (
    select id, count(distinct message_id) as work, jsonb_build_object('past', last_seq, 'ids', array_agg(distinct message_id)) as todo
    from unpublished join apps on id = app_id group by id, last_seq, part
    union all
    select id, last_seq, jsonb_build_object('upTo', last_seq) from apps where last_seq > 0
  ), added as (
    insert into teslim.retraction_part (app_id, retraction_id, stage, todo) select id, $1, 'matching', todo from parts
  )
  update teslim.retraction set work = (select coalesce(sum(work), 0) from parts) where id = $1`;

const ADD_PARTS_OF_ALL = addPartsSql('true');
const ADD_PARTS_OF_ONE = addPartsSql('id = $2');

/** Fixes which messages it covers, and leaves the work to a job. */
export async function startRetraction(ctx: Context, request: RetractionRequest): Promise<Retraction> {
  const { appId, eventTypes, tag, q, since, until, erase, dryRun } = request;
  if (q !== undefined) await requireCurrentKey(ctx);
  return ctx.db.transaction(async ({ prisma, sql }) => {
    if (!dryRun) await lockHolds(sql);
    const now = new Date(ctx.clock.now());
    const id = newId('rtr', now.getTime());
    const text = q === undefined ? { byText: false } : { byText: true, sealed: ctx.vault.seal(q) };
    await prisma.retraction.create({
      data: { id, appId, eventTypes, tag, since, until, ...text, erase, dryRun, createdAt: now, updatedAt: now },
    });
    await (appId ? sql(ADD_PARTS_OF_ONE, [id, appId]) : sql(ADD_PARTS_OF_ALL, [id]));
    await addJobs(sql, [{ task: 'retract', payload: {} }]);
    return prisma.retraction.findUniqueOrThrow({ where: { id } });
  });
}
