import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { NIL } from 'uuid';
import { isPassingFault } from '@/lib/base/db/faults';
import type { Retraction } from '@/lib/base/db/generated/client';
import { byIndex } from '@/lib/base/db/planning';
import { shardMap } from '@/lib/base/db/shard-map';
import type { Context } from '@/lib/context';
import { liveTraffic } from '@/lib/engine/state/live-traffic';
import { isHistoryMoving } from '@/lib/upgrade/stage';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import { type RetractionStage, stageAfter, statusOf } from '@/policy/retraction';
import { searchForWhole } from '@/policy/search-address';
import { eraseMentions, searchAnswers, searchPart } from './erase-text';
import { callOffReleases, liftReleased, lockHolds } from './hold';
import { matchNumbered, matchUnpublished } from './match';
import type { Part, Run, TurnEnd } from './parts';
import { settlePart } from './receipts';

// Few enough that a step holds up no shutdown.
const PARTS_PER_STEP = 20;
const PAUSE_MS = 200;

// A race with a publisher or a purge fails one step, and the next finds its result.
const MOST_FAULTS = 5;

const NEXT_PARTS = `
  select app_id as "appId", id::text, turns, todo from teslim.retraction_part part
  where retraction_id = $1 and stage = $2 and not hashtext(app_id)::int8 <@ $3::text::int8multirange
  order by turns, part.id limit ${PARTS_PER_STEP}`;

const ENTER_STAGE = `
  update teslim.retraction set stage = $3, updated_at = $4, work_done = 0,
    sealed = case when $3::teslim.retraction_stage < 'finished' then sealed end
  where id = $1 and stage = $2 returning true`;

const ADD_SEARCHES = `
  insert into teslim.retraction_part (app_id, retraction_id, stage, todo)
  select id, $1, 'responses', '{"after": "${NIL}"}' from teslim.application
  where (id = coalesce($2, id) and deleted_at is null) or (id = '${OPERATIONAL_APP_ID}' and $3)`;

const MEASURE = `
  update teslim.retraction r set work = case when stage = 'answers' then (select count(*) from teslim.idempotent_answer)
    else (select count(*) from teslim.retraction_part where retraction_id = r.id and stage = r.stage) end
  where id = $1`;

function enterStage(
  ctx: Context,
  { id, appId, stage, dryRun, sealed }: Retraction,
  next: RetractionStage,
): Promise<void> {
  return ctx.db.sqlTransaction(async (sql) => {
    const now = ctx.clock.now();
    const keptHolds = stage === 'matching' && !dryRun;
    if (keptHolds) await lockHolds(sql);
    if ((await sql(ENTER_STAGE, [id, stage, next, new Date(now)])).length === 0) return;
    if (next === 'responses') await sql(ADD_SEARCHES, [id, appId, sealed !== null]);
    if (stage === 'answers' && next === 'finished' && sealed)
      await eraseMentions(sql, id, ctx.vault.open<string>(sealed));
    await sql(MEASURE, [id]);
    if (keptHolds) await (next === 'failed' ? callOffReleases(sql, appId) : liftReleased(sql, now));
  });
}

function takeTurn(run: Run, { todo, ...part }: Part): Promise<TurnEnd> {
  if ('upTo' in todo) return matchNumbered(run, { ...part, todo });
  if ('past' in todo) return matchUnpublished(run, { ...part, todo });
  if ('after' in todo) return searchPart(run, { ...part, todo });
  return settlePart(run, { ...part, todo });
}

/** None only if the stage has no part left. A node that fails is passed over, and its fault thrown if no other has any. */
async function takeTurns(run: Run, failed: number[] = []): Promise<TurnEnd[]> {
  const { ctx, retraction } = run;
  const map = await shardMap(ctx.db);
  const passedOver = map.shards.filter(({ node }) => failed.includes(node)).map(({ from, to }) => `[${from},${to}]`);
  const ends: TurnEnd[] = [];
  for (const part of await byIndex(ctx.db)<Part>(NEXT_PARTS, [
    retraction.id,
    retraction.stage,
    `{${passedOver.join()}}`,
  ])) {
    try {
      ends.push(await liveTraffic(ctx).inTurn('steps', () => takeTurn(run, part)));
    } catch (error) {
      const others = isPassingFault(error) ? await takeTurns(run, [...failed, map.of(part.appId).node]) : [];
      if (others.length === 0) throw error;
      return [...ends, ...others];
    }
    if (ends.at(-1) === 'overtaken') break;
  }
  return ends;
}

async function takeStep(ctx: Context, retraction: Retraction): Promise<boolean> {
  const { stage, sealed } = retraction;
  // Rows that have yet to move could not be searched. The run of each minute comes back for them.
  if (stage === 'responses' && (await isHistoryMoving(ctx))) return false;
  const run = { ctx, retraction, holdsText: sealed ? searchForWhole(ctx.vault.open<string>(sealed), nextTurn) : null };
  const ends = await takeTurns(run);
  if (ends.length === 0) {
    await liveTraffic(ctx).inTurn('steps', async () => {
      if (stage !== 'answers' || !(await searchAnswers(run)))
        await enterStage(ctx, retraction, stageAfter(stage, retraction));
    });
    return true;
  }
  // One worker is enough. The other only stays near, in case that one dies.
  if (ends.includes('overtaken') || !ends.includes('done')) await sleep(PAUSE_MS);
  return true;
}

/** Does a bounded piece of a retraction, and says whether this worker should go on with it. */
export async function advanceRetraction(ctx: Context, id: string): Promise<boolean> {
  const retractions = ctx.db.prisma.retraction;
  const retraction = await retractions.findUnique({ where: { id } });
  if (!retraction || statusOf(retraction.stage) !== 'running') return false;
  if (retraction.faults >= MOST_FAULTS) return enterStage(ctx, retraction, 'failed').then(() => false);
  try {
    return await takeStep(ctx, retraction);
  } catch (err) {
    if (isPassingFault(err)) throw err;
    ctx.log.error({ err, retractionId: id }, 'A step of a retraction failed');
    await retractions.updateMany({ where: { id }, data: { faults: { increment: 1 } } });
    return true;
  }
}
