import type { DeliveryControl, Outcome } from './outcome';
import type { Policy } from './schema';

/** What an answer's `webhook-delivery` header asks for, if the policy obeys it. */
export function obeyedControl(policy: Policy, outcome: Outcome): DeliveryControl | undefined {
  return policy.deliveryControl && outcome.kind === 'answered' ? outcome.control : undefined;
}
