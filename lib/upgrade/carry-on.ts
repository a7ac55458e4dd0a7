import type { Sql } from '@/lib/base/db/database';
import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { hasNotedResponses, maskNotedResponses } from './mask-responses';
import { readStage } from './stage';
import { countUnmoved, type Step, stepsAfterStart, unmovedText } from './steps';
import { withTurn } from './turn';

// Short transactions on one connection, since this process is sending too.
const PACE = { batch: 500, connections: 1 };
// A job this short holds up no shutdown.
const STEPS = 10;

type Run = {
  /** It lasts from job to job, and so keeps its place. */
  steps?: AsyncGenerator<Step>;
  session?: Sql;
  /** This process has done what it can. */
  ended?: boolean;
};

const runOf = perContext((): Run => ({}));

async function reportEnd({ db, log }: Context): Promise<void> {
  if ((await readStage(db.sql)) !== 'done')
    return log.warn('The history of release 0.1 has moved. To finish the upgrade, run `teslim migrate` as the owner');
  const unmoved = await countUnmoved(db.sql);
  if (unmoved > 0) log.error(unmovedText(unmoved));
  else log.info('The upgrade from release 0.1 has finished');
}

async function takeSteps(ctx: Context, session: Sql): Promise<void> {
  const run = Object.assign(runOf(ctx), { session });
  if (!run.steps) ctx.log.info('Carrying on with the upgrade from release 0.1, since no `teslim migrate` is');
  const steps = run.steps ?? stepsAfterStart({ ...ctx, ...PACE }, (text, values) => run.session(text, values));
  // One that throws is spent.
  run.steps = undefined;
  for (let step = 0; step < STEPS && !run.ended; step++) run.ended = (await steps.next()).done;
  run.steps = steps;
  if (run.ended) await reportEnd(ctx);
}

/** Does some of what a `teslim migrate` has left undone. True if there is more that this process can do now. */
export async function carryOnUpgrade(ctx: Context): Promise<boolean> {
  const { db, vault } = ctx;
  const masked = (await hasNotedResponses(db.sql)) && (await maskNotedResponses(db, vault));
  if (runOf(ctx).ended || (await readStage(db.sql)) === 'done') return masked;
  const turn = await withTurn(db.directPool, (session) => takeSteps(ctx, session));
  return masked || (turn !== 'locked' && !runOf(ctx).ended);
}
