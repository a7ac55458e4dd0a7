import type { DeliveryKind } from './delivery';
import type { Policy } from './schema';

export function isOnHold(policy: Policy): boolean {
  return policy.holdEndsAt === Infinity;
}

/** Tests, hook calls and notices go under a hold. */
export function waitsForHold(policy: Policy, { kind }: { kind: DeliveryKind }): boolean {
  return isOnHold(policy) && kind === 'message';
}
