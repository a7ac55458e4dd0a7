import type { Sql } from '@/lib/base/db/database';
import type { Hold } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { Refusal } from '@/lib/base/errors';
import { addJobs } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { setHoldEnd } from '@/lib/engine/state/hold';
import type { Instant } from '@/policy/time';

// A null `appId` is the hold over all applications.

export const ALL = 'all';
const IN_FORCE = { state: { not: 'lifted' } } as const;

/** Holds change, and retractions begin, one at a time. So a release sees every retraction that was answered before it. */
export async function lockHolds(sql: Sql): Promise<void> {
  await sql(`select from pg_advisory_xact_lock(hashtext('teslim.hold'))`);
}

const PUT = `
  insert into teslim.hold (id, app_id, reason, since, state) values (coalesce($1, '${ALL}'), $1, $2, $3, 'on')
  on conflict (id) do update set reason = $2, state = 'on', woken_to = '{}',
    since = case when hold.state = 'lifted' then $3 else hold.since end`;

/** On one that is on already, it changes the reason and calls off a release that waits. */
export async function putHold(ctx: Context, appId: string | null, reason: string): Promise<void> {
  await ctx.db.sqlTransaction(async (sql) => {
    await lockHolds(sql);
    await setHoldEnd(sql, appId, Infinity);
    await sql(PUT, [appId, reason, new Date(ctx.clock.now())]);
  });
}

const coversSql = (appId: string): string => `coalesce(hold.app_id = ${appId}, true)`;

const LIFT = `
  update teslim.hold set state = 'lifted' where state = 'releasing' and not exists (
    select from teslim.retraction r where stage = 'matching' and not dry_run and ${coversSql('r.app_id')}
  ) returning app_id as "appId"`;

/** Lifts the holds that were released, but for those under which a retraction is still finding its messages. */
export async function liftReleased(sql: Sql, now: Instant): Promise<void> {
  const lifted = await sql<{ appId: string | null }>(LIFT);
  for (const { appId } of lifted) await setHoldEnd(sql, appId, now);
  if (lifted.length > 0) await addJobs(sql, [{ task: 'retract', payload: {} }]);
}

export function liftHolds(ctx: Context): Promise<void> {
  return ctx.db.sqlTransaction((sql) => lockHolds(sql).then(() => liftReleased(sql, ctx.clock.now())));
}

// Times are not compared, since a filter such as "the last 40 minutes" has others when it is run again.
const FAILED_UNDER = `
  select r.id from teslim.hold, teslim.retraction r
  where hold.id = $1 and state = 'on' and stage = 'failed' and not dry_run and updated_at >= hold.since and ${coversSql('r.app_id')}
    and not exists (
      select from teslim.retraction again where again.id > r.id and not dry_run
        and (app_id, event_types, tag, by_text) is not distinct from (r.app_id, r.event_types, r.tag, r.by_text)
    ) limit 1`;

/** Without `force`, it is refused until each retraction that has failed under the hold has been run again. */
export async function releaseHold(ctx: Context, appId: string | null, { force }: { force?: boolean }): Promise<void> {
  await ctx.db.sqlTransaction(async (sql) => {
    await lockHolds(sql);
    const [failed] = force ? [] : await sql<{ id: string }>(FAILED_UNDER, [appId ?? ALL]);
    if (failed) throw new Refusal('retraction-failed', { id: failed.id });
    await sql(`update teslim.hold set state = 'releasing' where id = $1 and state = 'on'`, [appId ?? ALL]);
    await liftReleased(sql, ctx.clock.now());
  });
}

/** For a retraction that has failed: what it did not reach would go out. */
export async function callOffReleases(sql: Sql, appId: string | null): Promise<void> {
  await sql(`update teslim.hold set state = 'on' where state = 'releasing' and ${coversSql('$1')}`, [appId]);
}

/** An application's own hold, else the one over all. */
export async function findHold(ctx: Context, appId: string | null): Promise<Hold | null> {
  const holds = await ctx.db.prisma.hold.findMany({ where: { id: { in: [appId ?? ALL, ALL] }, ...IN_FORCE } });
  return holds.find((hold) => hold.appId === appId) ?? holds[0] ?? null;
}

export function listApplicationHolds(
  ctx: Context,
  request: PageRequest,
): Promise<Page<Hold & { application: { name: string } | null }>> {
  return readPage(
    request,
    ({ id }) => id,
    ({ order, past, take }) =>
      ctx.db.prisma.hold.findMany({
        where: { id: past, application: { deletedAt: null }, ...IN_FORCE },
        include: { application: { select: { name: true } } },
        orderBy: { id: order },
        take,
      }),
  );
}
