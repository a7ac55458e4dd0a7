import type { Count } from '@/lib/base/db/count';
import type { Endpoint } from '@/lib/base/db/generated/client';
import { byIndex } from '@/lib/base/db/planning';
import type { Context } from '@/lib/context';
import { countMissed } from '@/lib/deliveries/missed';
import { countWaiting } from '@/lib/deliveries/retry-now';
import { type DescribedEndpoint, describeEndpoint, readLane } from '@/lib/endpoints/describe-endpoints';
import { headsSql } from '@/lib/engine/state/ranges';
import { countExpired } from '@/lib/retention/expiring';
import { isHistoryMoving } from '@/lib/upgrade/stage';
import { blockedBy, probeGoesAt, type Threshold, thresholdOf } from '@/policy/health';
import { isOnHold } from '@/policy/hold';
import type { Instant } from '@/policy/time';

export type EndpointStatus = {
  endpoint: DescribedEndpoint;
  missed: Count & { expired: number };
  waiting: Count;
  probeAt: Instant | null;
  whileOpen: 'skip' | 'hold' | null;
  threshold: Threshold | null;
};

const FIRST_DUE = `
  select round(date_part('epoch', min(d.due_at)) * 1000) as at
  from ${headsSql({ appIds: '$2', endpointId: '$1', tracks: ['first', 'held', 'recovery', 'probe'], limit: '1' })}`;

/** An endpoint, and the counts that go with its health. That is read once, so no two of them tell of different states. */
export async function readEndpointStatus(ctx: Context, endpoint: Endpoint): Promise<EndpointStatus> {
  const { appId, id } = endpoint;
  const lane = await readLane(ctx, endpoint);
  const { policy, health } = lane;
  const tripped = health.breaker.state !== 'closed' && !health.disabled;
  const [due] = tripped ? await byIndex(ctx.db)<{ at: Instant | null }>(FIRST_DUE, [id, [appId]]) : [];
  const whole = !(await isHistoryMoving(ctx));
  const missed = await countMissed(ctx.db, endpoint, {});
  return {
    endpoint: describeEndpoint(ctx, endpoint, lane),
    waiting: await countWaiting(ctx, endpoint, { blocked: blockedBy(lane) !== null }),
    missed: { ...missed, exact: whole && missed.exact, expired: await countExpired(ctx, endpoint) },
    probeAt: isOnHold(policy) ? null : probeGoesAt(health, due?.at ?? null),
    whileOpen: policy.breaker?.whileOpen ?? null,
    threshold: thresholdOf(policy, health),
  };
}
