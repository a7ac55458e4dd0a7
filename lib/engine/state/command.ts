import { afterCommit, type Sql } from '@/lib/base/db/database';
import { Refusal } from '@/lib/base/errors';
import { addJobs } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { type Health, healthState, type HealthStep } from '@/policy/health';
import { activate, changeUrl, disable, hasten, pause, pauseBecameDisable, resume } from '@/policy/health-commands';
import type { Instant } from '@/policy/time';
import { announce } from './announce';
import { lockLanes } from './lock';
import { logChanges } from './log-changes';
import { wakeJobs } from './wake';

type Command = (ctx: Context, sql: Sql, endpointId: string, actor: string | null) => Promise<void>;

const SAVE = 'update teslim.lane set health = $2::text::jsonb, state = $3, woken = true where endpoint_id = $1';

/** A person's change of an endpoint's health, made inside the caller's transaction. The lane does what follows from it. */
function command(step: (health: Health, now: Instant) => HealthStep): Command {
  return async (ctx, sql, endpointId, actor) => {
    const lane = (await lockLanes(sql, [endpointId])).get(endpointId);
    if (!lane) return;
    const now = ctx.clock.now();
    const { health, changes } = step(lane.health, now);
    if (health === lane.health) return;
    await sql(SAVE, [endpointId, JSON.stringify(health), healthState(health)]);
    const laneChanges = changes.map((change) => ({ lane, change, before: lane.health, after: health, actor }));
    await announce(sql, laneChanges, now);
    afterCommit(sql, () => logChanges(ctx.log, laneChanges));
    await addJobs(sql, wakeJobs([[lane.appId, endpointId]]));
  };
}

export const activateEndpoint = command(activate);
export const disableEndpoint = command((health, now) => disable(health, 'manual', now));
export const pauseEndpoint = command(pause);
export const resumeEndpoint = command(resume);
export const hastenProbe = command(hasten);

// A probe is a due delivery. When all of them wait out a retry, the one that would be next goes.
const HASTEN_NEXT_RETRY = `
  update teslim.delivery set due_at = $2, reason = null
  where due_at > $2 and reason is distinct from 'cap' and id = (
    select next.id from unnest('{held,recovery}'::teslim.track[]) as line, lateral (
      select id, due_at from teslim.delivery where endpoint_id = $1 and track = line order by due_at limit 1
    ) as next order by next.due_at limit 1
  ) and (select state in ('open', 'half-open') from teslim.lane where endpoint_id = $1)`;

export const noteNewUrl: Command = async (ctx, sql, endpointId, actor) => {
  await command(changeUrl)(ctx, sql, endpointId, actor);
  await sql(HASTEN_NEXT_RETRY, [endpointId, new Date(ctx.clock.now())]);
};

export async function requireResumable(sql: Sql, endpointId: string): Promise<void> {
  const lane = (await lockLanes(sql, [endpointId])).get(endpointId);
  if (!lane || !pauseBecameDisable(lane.health)) return;
  throw new Refusal('pause-became-disable');
}
