import { byIndex } from '@/lib/base/db/planning';
import { everyShard, inShard } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { policyOf, type PolicyRef, policyRefSql } from '@/lib/engine/state/find-policy';
import { holdEndsSql } from '@/lib/engine/state/hold';
import { laneSql } from '@/lib/engine/state/lock';
import { headsSql, inRange } from '@/lib/engine/state/ranges';
import { ALL_BUSY } from '@/lib/insights/pending';
import { TRACKS } from '@/policy/delivery';
import { lateFrom, type WaitingLane } from '@/policy/late';
import { LIVE_WORKERS } from './workers';

// Of each shard, those that have been quiet for longest, the healthy ones first. Each costs a look in all of its ranges.
const LANES_JUDGED = 500;

const OWN = inShard('$1');

// Publishes that overlap can take their ids in one order and their numbers in another.
const FIRST_IN_ORDER = `(
  select due_at from (
    select seq, due_at from teslim.pending_delivery d where ${inRange('d', 'quiet.endpoint_id', 'list')} and ${OWN}
    order by id limit 20
  ) as oldest order by seq limit 1)`;

const FIRST_DUE = `(select min(d.due_at) from ${headsSql({ appIds: '$1', endpointId: 'quiet.endpoint_id', tracks: TRACKS, limit: '1' })})`;

const READ_WAITING = `
  with recursive ${ALL_BUSY}, quiet as (
    select lane.app_id, lane.endpoint_id from all_busy, ${laneSql('all_busy.app_id', 'all_busy.endpoint_id', '$1')}
    where lane.state in ('healthy', 'failing') and ${holdEndsSql('app')} is distinct from 'Infinity'
    order by lane.state <> 'healthy', greatest(date_part('epoch', all_busy.created_at) * 1000,
      (lane.health ->> 'lastSuccessAt')::float8, (lane.health #>> '{lastError,at}')::float8)
    limit ${LANES_JUDGED}
  )
  select lane.health, ${policyRefSql('app', 'endpoint')} as policy,
    coalesce(endpoint.throttle_rate, app.throttle_rate) is not null as throttled,
    coalesce((lane.recent_sends -> -1 ->> 0)::float8, 0) as "sentAt",
    date_part('epoch', greatest(endpoint.updated_at, (
      select at from teslim.history_entry where app_id = lane.app_id and endpoint_id = lane.endpoint_id and ${OWN}
      order by id desc limit 1
    ))) * 1000 as "changedAt",
    coalesce(lane.worker_id = any($2::text[]), false) as taken,
    coalesce(date_part('epoch', case when endpoint.ordered then ${FIRST_IN_ORDER} else ${FIRST_DUE} end) * 1000, 'Infinity') as "dueAt"
  from quiet, ${laneSql('quiet.app_id', 'quiet.endpoint_id', '$1')}`;

// A row that has failed is counted as unstored instead.
const READ_OUTBOX = `
  select date_part('epoch', now() - added_at) * 1000 as "ageMs" from teslim.outbox where failed_at is null order by id limit 1`;

/** The longest that any endpoint, or the outbox, has had work that Teslim could have done and has not. */
export async function readLateMs({ db, clock }: Context): Promise<number> {
  const now = clock.now();
  const workers = (await db.sql<{ id: string }>(LIVE_WORKERS)).map(({ id }) => id);
  type Row = Omit<WaitingLane, 'policy'> & { policy: PolicyRef };
  const lanes = (await everyShard(db, (appIds) => byIndex(db)<Row>(READ_WAITING, [appIds, workers]))).flat();
  const [outbox] = await byIndex(db)<{ ageMs: number }>(READ_OUTBOX);
  const lateMs = lanes.map((lane) => now - lateFrom({ ...lane, policy: policyOf(lane.policy) }));
  return Math.max(0, outbox?.ageMs ?? 0, ...lateMs);
}
