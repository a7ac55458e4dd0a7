import type { DisabledReason } from '@/policy/health';
import type { Instant } from '@/policy/time';

export const TRIGGERS = ['dead', 'failing', 'degraded', 'restored', 'disabled', 'throttled', 'behind'] as const;
export type Trigger = (typeof TRIGGERS)[number];

/** `result` is a status code or a `Cause`, as `resultOf` gives it. */
export type AlertError = { result: string; detail: string | null };

/** What happened. It names a payload and a URL, and never copies them: they may be erased or changed. */
export type AlertFacts =
  | {
      trigger: 'dead';
      endpointId: string;
      deliveryId: string;
      messageId: string;
      eventType: string;
      attempts: number;
      maxAttempts: number;
      lastError: AlertError | null;
    }
  | { trigger: 'failing'; endpointId: string; since: Instant; lastError: AlertError | null }
  | { trigger: 'degraded'; endpointId: string; disablesAt: Instant | null; lastError: AlertError | null }
  | { trigger: 'restored'; endpointId: string; since: Instant; missed: number }
  | { trigger: 'disabled'; endpointId: string; reason?: DisabledReason; lastError: AlertError | null }
  | { trigger: 'behind' | 'caught-up'; endpointId: string; since: Instant }
  | { trigger: 'expiring'; endpointId: string; deletesAt: Instant }
  | { trigger: 'throttled'; capClass: string; capCount: number; limit: number };

/** The trigger that a channel needs to hear of it. Whoever wants to know of a disabled endpoint wants to know of its losses. */
export function triggerOf({ trigger }: AlertFacts): Trigger {
  return trigger === 'expiring' ? 'disabled' : trigger === 'caught-up' ? 'restored' : trigger;
}
