import { byIndex } from '@/lib/base/db/planning';
import { onlyApp } from '@/lib/base/db/shards';
import { spellId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { headsSql } from '@/lib/engine/state/ranges';
import { TRACKS } from '@/policy/delivery';
import { inFlightAmong } from '@/policy/in-flight';
import { type Delivery, readDeliveries } from './read-rows';
import { asPending, type Standing, withPlaces } from './standing';

// One more than can be out, so that a single candidate for the probe can be told from several.
const READ_DUE = `
  select d.id from unnest($1::text[], $2::int[]) as lane(id, width), ${headsSql({
    appIds: onlyApp('$4'),
    endpointId: 'lane.id',
    tracks: TRACKS.filter((track) => track !== 'unplaced'),
    where: 'd.due_at <= $3',
    limit: 'lane.width + 1',
  })}`;

/** The ids of deliveries whose request is out, at the endpoints where any of `shown` is due. */
export async function readInFlight(
  ctx: Context,
  standings: Map<string, Standing>,
  shown: Delivery[],
): Promise<Set<string>> {
  const now = ctx.clock.now();
  const wanted = new Set(shown.flatMap(({ dueAt, endpointId }) => (dueAt && dueAt.getTime() <= now ? endpointId : [])));
  const held = [...standings].filter(([id, { held }]) => held && wanted.has(id));
  if (held.length === 0 || !shown[0]) return new Set();

  const { appId } = shown[0];
  const values = [held.map(([id]) => id), held.map(([, { pace }]) => pace.maxConcurrency), new Date(now), appId];
  const ids = (await byIndex(ctx.db)<{ id: string }>(READ_DUE, values)).map(({ id }) => spellId('dlv', id));
  const rows = await withPlaces(ctx, standings, await readDeliveries(ctx.db.sql, appId, ids));
  rows.sort((a, b) => Number(a.dueAt) - Number(b.dueAt) || (a.id < b.id ? -1 : 1));
  return new Set(
    held.flatMap(([endpointId, standing]) => {
      const due = rows.flatMap((row) => {
        const pending = row.endpointId === endpointId && asPending(row);
        return pending ? { ...pending, id: row.id } : [];
      });
      return inFlightAmong(standing, due, now).map(({ id }) => id);
    }),
  );
}
