import { byIndex } from '@/lib/base/db/planning';
import { packIds, spellId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { inRange } from '@/lib/engine/state/ranges';
import { probeEnd } from '@/policy/breaker';
import { isActive, probeIsDue } from '@/policy/health';
import type { Policy } from '@/policy/schema';
import type { Instant } from '@/policy/time';
import { byDueTimeThenAge, type Situation } from '@/policy/turn';
import type { HeldLane } from './held-lane';
import { CLEARING_PAGE, omitted, type View, type ReadDelivery, DELIVERY_COLUMNS, WITH_MESSAGE } from './read-lanes';

/** A lane's requests as they stood when its view was read. */
export type Snapshot = { inFlight: Situation<ReadDelivery>['inFlight']; probing: boolean; omit: string[] };

export function snapshotOf(lane: HeldLane, now: Instant): Snapshot {
  for (const [id, until] of lane.setAside) if (until <= now) lane.setAside.delete(id);
  const out = [...lane.inFlight.values()];
  const recoveries = out.filter(({ track }) => track === 'recovery').length;
  return { inFlight: { all: out.length, recoveries }, probing: out.some(({ probe }) => probe), omit: omitted(lane) };
}

function waiting(selection: string): string {
  return `select ${DELIVERY_COLUMNS}, null as payload from (select * from teslim.pending_delivery d ${selection}) as d, ${WITH_MESSAGE}`;
}

const BEHIND_BREAKER = `
  ${inRange('d', '$1', 'probe')} and track in ('first', 'held', 'recovery') and id <> all($2::uuid[]) and due_at <= $3`;

const lineOf = (origin: 'publish' | 'recover'): string =>
  `where ${inRange('d', '$1', 'order')} and origin = '${origin}' and seq is not null`;

const NEXT_IN_ORDER = waiting(`${lineOf('publish')} order by seq limit 1`);

// A recovery queues in the order of failing, so the first message may be in its last batch.
const NEXT_RECOVERED = waiting(`
  ${lineOf('recover')} and not exists (
    select from teslim.recovery where app_id = $2 and endpoint_id = $1 and filter is not null and cancelled_at is null
  ) order by seq limit 1`);

const OLDEST = waiting(`
  where ${inRange('d', '$1', 'list')} and track not in ('unplaced', 'bypass', 'probe') and id <> all($2::uuid[])
  order by id limit $3`);

function probeFrom(direction: 'asc' | 'desc'): string {
  return waiting(`
    where ${BEHIND_BREAKER} and attempt_count = (
      select attempt_count from teslim.pending_delivery d where ${BEHIND_BREAKER} order by attempt_count limit 1
    ) order by id ${direction} limit 1`);
}

const PROBE = { oldest: probeFrom('asc'), newest: probeFrom('desc') };

/** Adds to a view what only an ordered endpoint or an open breaker needs. */
export async function situationOf(
  ctx: Context,
  lane: HeldLane,
  { view, policy, snapshot, now }: { view: View; policy: Policy; snapshot: Snapshot; now: Instant },
): Promise<Situation<ReadDelivery>> {
  const { health, pending } = view;
  const { breaker } = health;
  const find = async (query: string, ...values: unknown[]): Promise<ReadDelivery[]> => {
    const rows = await byIndex(ctx.db)<ReadDelivery>(query, [lane.endpointId, ...values]);
    const found = rows.map((row) => ({ ...row, id: spellId('dlv', row.id) }));
    const known = new Map(pending.map((delivery) => [delivery.id, delivery]));
    const usable = found.filter(({ id }) => !snapshot.omit.includes(id));
    pending.push(...usable.filter(({ id }) => !known.has(id)));
    return usable.map((delivery) => known.get(delivery.id) ?? delivery);
  };

  const working = isActive(health) && pending.length > 0;
  const inOrder = working && view.ordered && pending.some(({ track }) => track === 'first' || track === 'held');
  const [nextInOrder = null] = inOrder ? await find(NEXT_IN_ORDER) : [];
  const recovering = working && view.ordered && pending.some(({ track }) => track === 'recovery');
  const [nextRecovered = null] = recovering ? await find(NEXT_RECOVERED, lane.appId) : [];
  if (working && breaker.state !== 'closed' && policy.retry.ceilingMs !== null) {
    await find(OLDEST, packIds('dlv', snapshot.omit), lane.lastTurn === 'cleared' ? CLEARING_PAGE : 1);
  }

  let probe: ReadDelivery | null = null;
  if (working && breaker.state === 'open' && probeIsDue(health, now)) {
    const [delivery] =
      inOrder || recovering
        ? [inOrder ? nextInOrder : nextRecovered]
        : await find(PROBE[probeEnd(breaker)], packIds('dlv', snapshot.omit), new Date(now));
    const due = delivery && delivery.dueAt <= now && delivery.track !== 'unplaced';
    probe = due ? delivery : (pending.find(({ track }) => track === 'probe') ?? null);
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
    nextInOrder,
    nextRecovered,
    probe,
  };
}
