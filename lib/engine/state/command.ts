import { afterCommit, type Sql } from '@/lib/base/db/database';
import { onlyApp } from '@/lib/base/db/shards';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { type Health, healthState, type HealthStep } from '@/policy/health';
import { activate, changeUrl, disable, hasten, pause, pauseBecameDisable, resume } from '@/policy/health-commands';
import type { Instant } from '@/policy/time';
import { announce } from './announce';
import { type EndpointKey, lockLane } from './lock';
import { logChanges } from './log-changes';
import { headsSql } from './ranges';
import { wakeLanes } from './wake';

type Command = (ctx: Context, sql: Sql, endpoint: EndpointKey, actor: string | null) => Promise<void>;

const SAVE = `
  update teslim.lane set health = $3::text::jsonb, state = $4, woken = true where app_id = $1 and endpoint_id = $2`;

/** A person's change of an endpoint's health, made inside the caller's transaction. The lane does what follows from it. */
function command(step: (health: Health, now: Instant) => HealthStep): Command {
  return async (ctx, sql, endpoint, actor) => {
    const lane = await lockLane(sql, endpoint);
    if (!lane) return;
    const now = ctx.clock.now();
    const { health, changes } = step(lane.health, now);
    if (health === lane.health) return;
    await sql(SAVE, [endpoint.appId, endpoint.id, JSON.stringify(health), healthState(health)]);
    const laneChanges = changes.map((change) => ({ lane, change, before: lane.health, after: health, actor }));
    await announce(sql, laneChanges, now);
    afterCommit(sql, () => logChanges(ctx.log, laneChanges));
    await wakeLanes(sql, [endpoint], null);
  };
}

export const activateEndpoint = command(activate);
export const disableEndpoint = command((health, now) => disable(health, 'manual', now));
export const pauseEndpoint = command(pause);
export const resumeEndpoint = command(resume);
export const hastenProbe = command(hasten);

// A probe is a due delivery. When all of them wait out a retry, the one that would be next goes.
const HASTEN_NEXT_RETRY = `
  update teslim.pending_delivery set due_at = $3, reason = null
  where app_id = $1 and due_at > $3 and reason is distinct from 'cap' and id = (
    select d.id from ${headsSql({ appIds: onlyApp('$1'), endpointId: '$2', tracks: ['held', 'recovery'], limit: '1' })} order by d.due_at limit 1
  ) and (select state in ('open', 'half-open') from teslim.lane where app_id = $1 and endpoint_id = $2)
  returning true as hastened`;

export const noteNewUrl: Command = async (ctx, sql, endpoint, actor) => {
  await command(changeUrl)(ctx, sql, endpoint, actor);
  const now = ctx.clock.now();
  const hastened = await sql(HASTEN_NEXT_RETRY, [endpoint.appId, endpoint.id, new Date(now)]);
  if (hastened.length > 0) await wakeLanes(sql, [endpoint], now);
};

export async function requireResumable(sql: Sql, endpoint: EndpointKey): Promise<void> {
  const lane = await lockLane(sql, endpoint);
  if (!lane || !pauseBecameDisable(lane.health)) return;
  throw new Refusal('pause-became-disable');
}
