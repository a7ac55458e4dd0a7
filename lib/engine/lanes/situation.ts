import { byIndex } from '@/lib/base/db/planning';
import { inShard } from '@/lib/base/db/shards';
import { packIds, spellId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { placeInLineSql } from '@/lib/engine/state/lines';
import { inRange, NO_FOLLOWER } from '@/lib/engine/state/ranges';
import { probeEnd } from '@/policy/breaker';
import { isActive, probeIsDue } from '@/policy/health';
import { isOnHold } from '@/policy/hold';
import type { Policy } from '@/policy/schema';
import type { Instant } from '@/policy/time';
import { byDueTimeThenAge, type Situation } from '@/policy/turn';
import type { HeldLane } from './held-lane';
import { CLEARING_PAGE, omitted, type View, type ReadDelivery, DELIVERY_COLUMNS, withMessageSql } from './read-lanes';
import { withTraces } from './with-traces';

/** A lane's requests as they stood when its view was read. */
export type Snapshot = { inFlight: Situation<ReadDelivery>['inFlight']; probing: boolean; omit: string[] };

export function snapshotOf(lane: HeldLane, now: Instant): Snapshot {
  for (const [id, until] of lane.setAside) if (until <= now) lane.setAside.delete(id);
  const out = [...lane.inFlight.values()];
  const recoveries = out.filter(({ track }) => track === 'recovery').length;
  const inFlight = { all: out.length, recoveries, keys: out.map(({ key }) => key) };
  return { inFlight, probing: out.some(({ probe }) => probe), omit: omitted(lane) };
}

function waiting(appIds: string, condition: string, order: string): string {
  return `select ${DELIVERY_COLUMNS}, null as payload,
    case when (select ordered from teslim.endpoint where app_id = d.app_id and id = d.endpoint_id and ${inShard(appIds)})
      then ${placeInLineSql(appIds)} end as place
    from (select * from teslim.pending_delivery d where ${condition} and ${inShard(appIds)} order by ${order}) as d,
      ${withMessageSql(appIds)}`;
}

const BEHIND_BREAKER = `
  ${inRange('d', '$1', 'probe')} and track in ('first', 'held', 'recovery') and ${NO_FOLLOWER}
  and id <> all($2::uuid[]) and due_at <= $3`;

const OLDEST = waiting(
  '$4',
  `${inRange('d', '$1', 'list')} and track not in ('unplaced', 'bypass', 'probe') and id <> all($2::uuid[])`,
  'id limit $3',
);

const NOTICES = waiting('$2', `${inRange('d', '$1', 'kind')} and kind = 'notice'`, `id limit ${CLEARING_PAGE}`);

function probeFrom(direction: 'asc' | 'desc'): string {
  const fewest = `
    select attempt_count from teslim.pending_delivery d where ${BEHIND_BREAKER} and ${inShard('$4')} order by attempt_count limit 1`;
  return waiting('$4', `${BEHIND_BREAKER} and attempt_count = (${fewest})`, `id ${direction} limit 1`);
}

const PROBE = { oldest: probeFrom('asc'), newest: probeFrom('desc') };

/** Adds to a view what only an open breaker or a hold needs. */
export async function situationOf(
  ctx: Context,
  lane: HeldLane,
  { view, policy, snapshot, now }: { view: View; policy: Policy; snapshot: Snapshot; now: Instant },
): Promise<Situation<ReadDelivery>> {
  const { health, pending } = view;
  const { breaker } = health;
  const find = async (query: string, ...values: unknown[]): Promise<ReadDelivery[]> => {
    const rows = await byIndex(ctx.db)<ReadDelivery>(
      ...withTraces(ctx, lane, query, [lane.endpointId, ...values, [lane.appId]]),
    );
    const found = rows.map((row) => ({ ...row, id: spellId('dlv', row.id) }));
    const known = new Map(pending.map((delivery) => [delivery.id, delivery]));
    const usable = found.filter(({ id }) => !snapshot.omit.includes(id));
    pending.push(...usable.filter(({ id }) => !known.has(id)));
    return usable.map((delivery) => known.get(delivery.id) ?? delivery);
  };

  const onHold = isOnHold(policy);
  const working = isActive(health) && pending.length > 0 && !onHold;
  if (working && breaker.state !== 'closed' && policy.retry.ceilingMs !== null) {
    await find(OLDEST, packIds('dlv', snapshot.omit), lane.lastTurn === 'cleared' ? CLEARING_PAGE : 1);
  }

  let probe: ReadDelivery | null = null;
  if (working && breaker.state === 'open' && probeIsDue(health, now)) {
    const [delivery] = await find(PROBE[probeEnd(breaker)], packIds('dlv', snapshot.omit), new Date(now));
    const due = delivery && delivery.dueAt <= now && delivery.track !== 'unplaced';
    probe = due ? delivery : (pending.find(({ track }) => track === 'probe') ?? null);
  }

  if (onHold) {
    if (probeIsDue(health, now)) probe = pending.find(({ track }) => track === 'probe') ?? null;
    // Redeliveries that wait for the hold may fill the page of the track that notices share with them.
    if (pending.some(({ track, kind }) => track === 'bypass' && kind === 'message')) await find(NOTICES);
  }

  lane.recentSends ??= view.recentSends;
  const { recentSends } = lane;
  pending.sort(byDueTimeThenAge);
  return {
    policy,
    health,
    pace: view,
    recentSends,
    inFlight: snapshot.inFlight,
    pending,
    probe,
  };
}
