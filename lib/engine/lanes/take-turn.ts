import { FairLimiter } from '@/lib/base/fair-limiter';
import { perContext } from '@/lib/base/per-context';
import type { Entry } from '@/lib/engine/record/entry';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { policyOf } from '@/lib/engine/state/find-policy';
import { liveTraffic } from '@/lib/engine/state/live-traffic';
import { readRetention } from '@/lib/engine/state/read-retention';
import { behindAt, behindChangesAt } from '@/policy/behind';
import { probeIsDue } from '@/policy/health';
import { abandonProbe, startProbe, unchanged } from '@/policy/health-commands';
import { healthAt, healthChangesAt } from '@/policy/health-over-time';
import { afterSends } from '@/policy/pace';
import { fillsPiece, type Started } from '@/policy/share';
import { earliest } from '@/policy/time';
import { nextWakeAt, planTurn, type Situation, type Turn } from '@/policy/turn';
import type { HeldLane } from './held-lane';
import type { TurnEnd } from './lane-state';
import { lineUp } from './line-up';
import { placeDeliveries } from './place-deliveries';
import type { View, ReadDelivery } from './read-lanes';
import { recordUntilStored, type LaneDependencies, sendDelivery, setAside } from './send-delivery';
import { situationOf, type Snapshot } from './situation';

// All of an application's lanes would wait for its cap's row, each on a connection. With three, it gets one.
const placings = perContext(() => new FairLimiter(3));

const READ_AGAIN: TurnEnd = { next: 'read' };

/**
 * Sends as many of a turn's deliveries as the process's budget allows, and counts them in `started`.
 * Null if the lane need only wait for their outcomes.
 */
async function send(
  dependencies: LaneDependencies,
  lane: HeldLane,
  view: View,
  situation: Situation<ReadDelivery>,
  turn: Turn<ReadDelivery>,
  started: Started,
): Promise<TurnEnd | null> {
  const { ctx, budget } = dependencies;
  const unproven = !view.health.responsive;
  const { format, sealed } = view;
  if (lane.opened?.sealed !== sealed) lane.opened = { sealed, secrets: ctx.vault.open<EndpointSecrets>(sealed) };
  const target = { format, secrets: lane.opened.secrets };
  const sending = { policy: situation.policy, target, unproven, probe: turn.probing, ceiling: view.maxConcurrency };
  try {
    for (const delivery of turn.send) {
      if (fillsPiece(started.bytes) && !lane.wasLive && liveTraffic(ctx).present) return READ_AGAIN;
      const { bytes } = delivery;
      const first = lane.inFlight.size === 0;
      if (!budget.admits(lane.appId, bytes) || (unproven && !budget.admitsUnproven(lane.appId, bytes, { first }))) {
        lane.wanted = { bytes, unproven };
        return first ? { next: 'room' } : null;
      }
      if (turn.probing) {
        const health = await recordUntilStored(dependencies, lane, {
          step: (_, before, now) => (probeIsDue(before, now) ? startProbe(before, now) : unchanged(before)),
        });
        if (health?.breaker.state !== 'half-open') return READ_AGAIN;
      }
      void sendDelivery(dependencies, lane, delivery, sending);
      started.count++;
      started.bytes += bytes;
    }
    return turn.probing ? READ_AGAIN : null;
  } finally {
    situation.recentSends = lane.recentSends = afterSends(view, situation.recentSends, started.count, ctx.clock.now());
  }
}

/** Each is an entry of its own, so that one which cannot be stored holds up no other. */
async function endUnsent(
  dependencies: LaneDependencies,
  lane: HeldLane,
  unsent: Turn<ReadDelivery>['unsent'],
): Promise<void> {
  await Promise.all(
    unsent.map((one) =>
      recordUntilStored(dependencies, lane, { unsent: one }).catch((error: unknown) =>
        setAside(dependencies, lane, one.delivery, error),
      ),
    ),
  );
}

/** Does what the rules say of a lane as it was just read. */
export async function takeTurn(
  dependencies: LaneDependencies,
  lane: HeldLane,
  view: View,
  snapshot: Snapshot,
): Promise<TurnEnd> {
  const { ctx } = dependencies;
  const { health } = view;
  // It bears on nothing here but a pause.
  const retentionMs = health.pausedAt === null ? Infinity : await readRetention(ctx.db.sql);
  const policy = policyOf(view.policy);
  const now = ctx.clock.now();
  const proxyFailedAt = ctx.sender.proxy?.failedAt;

  // Half-open with no probe in flight means that the probe's worker died, or that a fault of our own cut it short.
  const bringUpToDate: NonNullable<Entry['step']> = (rules, before, at) => {
    if (before.breaker.state === 'half-open' && !snapshot.probing) return abandonProbe(before);
    const step = healthAt(rules, before, at, retentionMs);
    return step.health === before ? behindAt(before, view.pending, at, rules.holdEndsAt, proxyFailedAt) : step;
  };
  if (bringUpToDate(policy, health, now).health !== health) {
    await recordUntilStored(dependencies, lane, { step: bringUpToDate });
    return READ_AGAIN;
  }

  // Placing takes every other turn at most, or a steady stream of new deliveries would keep any from being sent.
  const unplaced = view.pending.some(({ track }) => track === 'unplaced');
  if (unplaced && lane.lastTurn !== 'placed') {
    lane.lastTurn = 'placed';
    await placings(ctx).run(lane.appId, () => placeDeliveries(ctx, lane.appId));
    return READ_AGAIN;
  }

  const situation = await situationOf(ctx, lane, { view, policy, snapshot, now });
  if (lane.state.is === 'in-turn' && lane.state.stale) return READ_AGAIN;
  const turn = planTurn(situation, now);
  const started = { count: 0, bytes: 0 };
  const cutShort = turn.send.length > 0 ? await send(dependencies, lane, view, situation, turn, started) : null;

  started.count += turn.unsent.length;
  lane.lastStarted = started;
  lane.lastTurn = turn.unsent.length > 0 ? 'cleared' : 'sent';
  if (lane.lastTurn === 'cleared') await endUnsent(dependencies, lane, turn.unsent);
  if (lane.lastTurn === 'cleared' || unplaced) return READ_AGAIN;
  if (lane.hasLines && (await lineUp(ctx, lane, view))) return READ_AGAIN;
  const waiting = view.pending.filter(({ id }) => !lane.inFlight.has(id));
  const wakeAt = earliest(
    nextWakeAt(situation, now),
    healthChangesAt(policy, health, retentionMs),
    behindChangesAt(health, waiting, now, policy.holdEndsAt, proxyFailedAt),
    ...lane.setAside.values(),
  );
  const sentAll = wakeAt === null && view.whole && waiting.length === 0;
  return cutShort ?? { next: 'time', wakeAt, sentAll, setAside: lane.setAside.size > 0 };
}
