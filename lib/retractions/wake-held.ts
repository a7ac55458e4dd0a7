import { shardsOf } from '@/lib/base/db/across-shards';
import { BY_INDEX } from '@/lib/base/db/planning';
import { inShard } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import type { EndpointKey } from '@/lib/engine/state/lock';
import { inRange, LATEST } from '@/lib/engine/state/ranges';
import { wakeLanes } from '@/lib/engine/state/wake';
import { ALL } from './hold';

const PAGE = 500;

// `woken_to` has an entry for each shard: its range, and then the last endpoint that was reached, or this.
const END = 'end';

const LOCK_LIFTED = `select woken_to as "wokenTo" from teslim.hold where id = $1 and state = 'lifted' for update`;

const FORGET = `delete from teslim.hold where id = $1 and state = 'lifted' and woken_to @> $2::text[]`;

const OWN = inShard('$3');

// An unwell lane's clocks start again, so it has a timer to set even with nothing to send.
const nextLanesSql = (condition: string): string => `
  select app_id as "appId", id, (
    select state <> 'healthy' or health ? 'behind' from teslim.lane where app_id = e.app_id and endpoint_id = e.id and ${OWN} ${LATEST}
  ) or (select true from teslim.pending_delivery d where ${inRange('d', 'e.id', 'list')} and ${OWN} order by d.id limit 1) as waits
  from teslim.endpoint e where ${condition} and ${OWN} order by app_id, id limit ${PAGE}`;

const NEXT_OF_ALL = nextLanesSql('(app_id, id) > ($1, $2)');
const NEXT_OF_ONE = nextLanesSql('app_id = $1 and id > $2');

/** Whether the shard has more. */
function wakePage(ctx: Context, holdId: string, appIds: string[], range: string): Promise<boolean> {
  return ctx.db.sqlTransaction(async (sql) => {
    const [hold] = await sql<{ wokenTo: string[] }>(LOCK_LIFTED, [holdId]);
    const reached = hold?.wokenTo.find((entry) => entry.startsWith(`${range} `));
    const [, appId = holdId === ALL ? '' : holdId, endpointId = ''] = reached?.split(' ') ?? [];
    if (!hold || appId === END) return false;
    type Row = EndpointKey & { waits: boolean | null };
    const lanes = await sql<Row>(holdId === ALL ? NEXT_OF_ALL : NEXT_OF_ONE, [appId, endpointId, appIds]);
    const waiting = lanes.filter(({ waits }) => waits);
    await wakeLanes(sql, waiting, null);
    const last = lanes[PAGE - 1];
    const others = hold.wokenTo.filter((entry) => entry !== reached);
    const wokenTo = [...others, `${range} ${last ? `${last.appId} ${last.id}` : END}`];
    await sql('update teslim.hold set woken_to = $2 where id = $1', [holdId, wokenTo]);
    return last !== undefined;
  }, BY_INDEX);
}

/**
 * Wakes some of the lanes of a hold that was lifted, and says whether there are more. It must follow that commit: inside
 * it, it would miss a delivery that was published meanwhile, and whose lane still saw the hold.
 */
export async function wakeSome(ctx: Context, holdId: string): Promise<boolean> {
  const ends: string[] = [];
  const more = await shardsOf(ctx.db, holdId === ALL ? null : holdId, (appIds, { from, to }) => {
    ends.push(`${from}..${to} ${END}`);
    return wakePage(ctx, holdId, appIds, `${from}..${to}`);
  });
  await ctx.db.sql(FORGET, [holdId, ends]);
  return more.includes(true);
}
