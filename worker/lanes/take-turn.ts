import type { Entry } from '@/lib/attempts/entry';
import { placeDeliveries } from '@/lib/cap/place-deliveries';
import type { Context } from '@/lib/context';
import { policyOf } from '@/lib/policies/find-policy';
import { readRetention } from '@/lib/retention/setting';
import type { EndpointSecrets } from '@/lib/secrets/endpoint-secrets';
import { probeIsDue } from '@/policy/health';
import { abandonProbe, startProbe, unchanged } from '@/policy/health-commands';
import { healthAt, healthChangesAt } from '@/policy/health-over-time';
import { afterSends } from '@/policy/pace';
import { earliest, type Instant } from '@/policy/time';
import { nextWakeAt, planTurn, type Situation, type Turn } from '@/policy/turn';
import type { Budget } from './budget';
import type { Courier } from './courier';
import type { Lane } from './lane';
import type { View, Waiting } from './read-lanes';
import { situationOf, type Snapshot } from './situation';

/**
 * What a lane wants after a turn: another, a share of the budget for doubtful endpoints, or nothing until `wakeAt`.
 * One that has `sentAll` that is pending wants nothing more unless a request fails.
 */
export type Wish =
  { for: 'turn' } | { for: 'doubtful-share' } | { for: 'time'; wakeAt: Instant | null; sentAll: boolean };

export type Crew = { ctx: Context; budget: Budget; courier: Courier };

const ANOTHER: Wish = { for: 'turn' };

/** Sends as many of a turn's deliveries as the process's budget allows. Null if nothing is left over for want of it. */
async function send(
  { ctx, budget, courier }: Crew,
  lane: Lane,
  view: View,
  situation: Situation<Waiting>,
  turn: Turn<Waiting>,
): Promise<Wish | null> {
  const doubtful = !view.health.responsive;
  const target = { format: view.format, secrets: ctx.vault.open<EndpointSecrets>(view.sealed) };
  const errand = { policy: situation.policy, target, doubtful, probe: turn.probing };
  let sent = 0;
  try {
    for (const delivery of turn.send) {
      const first = lane.inFlight.size === 0;
      if (budget.full) return ANOTHER;
      // A doubtful endpoint starts with one request, and earns another with each that comes back.
      if (doubtful && (lane.inFlight.size > lane.returned || !budget.allowsDoubtful({ first }))) {
        return first ? { for: 'doubtful-share' } : null;
      }
      if (turn.probing) {
        const health = await courier.commit(lane, {
          step: (_, before, now) => (probeIsDue(before, now) ? startProbe(before, now) : unchanged(before)),
        });
        if (health?.breaker.state !== 'half-open') return ANOTHER;
      }
      void courier.carry(lane, delivery, errand);
      sent++;
    }
    return turn.probing ? ANOTHER : null;
  } finally {
    situation.recentSends = lane.recentSends = afterSends(view, situation.recentSends, sent, ctx.clock.now());
  }
}

/** Each is an entry of its own, so that one which cannot be stored holds up no other. */
async function endUnsent({ courier }: Crew, lane: Lane, unsent: Turn<Waiting>['unsent']): Promise<void> {
  await Promise.all(
    unsent.map((one) =>
      courier.commit(lane, { unsent: one }).catch((error: unknown) => courier.setAside(lane, one.delivery, error)),
    ),
  );
}

/** Does what the rules say of a lane as it was just read. */
export async function takeTurn(crew: Crew, lane: Lane, view: View, snapshot: Snapshot): Promise<Wish> {
  const { ctx, courier } = crew;
  const { health } = view;
  // It bears on nothing here but a pause.
  const retentionMs = health.pausedAt === null ? Infinity : await readRetention(ctx.db.sql);
  const policy = policyOf(view.policy);
  const now = ctx.clock.now();

  // Half-open with no probe in flight means that the probe's worker died, or that a fault of our own cut it short.
  const bringUpToDate: NonNullable<Entry['step']> = (rules, before, at) =>
    before.breaker.state === 'half-open' && !snapshot.probing
      ? abandonProbe(before)
      : healthAt(rules, before, at, retentionMs);
  if (bringUpToDate(policy, health, now).health !== health) {
    await courier.commit(lane, { step: bringUpToDate });
    return ANOTHER;
  }

  // Placing takes every other turn at most, or a steady stream of new deliveries would keep any from being sent.
  const unplaced = view.pending.some(({ track }) => track === 'unplaced');
  lane.justPlaced = unplaced && !lane.justPlaced;
  if (lane.justPlaced) {
    await placeDeliveries(ctx, lane.appId);
    return ANOTHER;
  }

  const situation = await situationOf(ctx, lane, { view, policy, snapshot, now });
  if (lane.outdated || !lane.leased) return ANOTHER;
  const turn = planTurn(situation, now);
  const wish = turn.send.length > 0 ? await send(crew, lane, view, situation, turn) : null;

  lane.clearing = turn.unsent.length > 0;
  if (lane.clearing) await endUnsent(crew, lane, turn.unsent);
  if (lane.clearing || unplaced) return ANOTHER;
  const wakeAt = earliest(
    nextWakeAt(situation, now),
    healthChangesAt(policy, health, retentionMs),
    ...lane.setAside.values(),
  );
  const sentAll = wakeAt === null && view.whole && view.pending.every(({ id }) => lane.inFlight.has(id));
  return wish ?? { for: 'time', wakeAt, sentAll };
}
