import type { DisabledReason } from '@/policy/health';
import type { ProxyFaultReason } from '@/policy/proxy-answer';
import type { Instant } from '@/policy/time';

export const TRIGGERS = ['dead', 'failing', 'degraded', 'restored', 'disabled', 'throttled', 'behind'] as const;
export type Trigger = (typeof TRIGGERS)[number];

/** `result` is a status code or a `Cause`, as `resultOf` gives it. */
export type AlertError = { result: string; detail: string | null };

/** About no application, and so for the operator's channels alone. */
export type ProxyFacts =
  | { trigger: 'proxy-failing'; reason: ProxyFaultReason; code: string; since: Instant }
  | { trigger: 'proxy-restored'; since: Instant };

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
  | { trigger: 'certificate'; endpointId: string; subject: string; expiresAt: Instant }
  | { trigger: 'throttled'; capClass: string; capCount: number; limit: number }
  | ProxyFacts;

export function isAboutProxy(facts: AlertFacts): facts is ProxyFacts {
  return facts.trigger === 'proxy-failing' || facts.trigger === 'proxy-restored';
}

/** The trigger that a channel needs to hear of it. Whoever wants to know of a disabled endpoint wants to know of its losses. */
export function triggerOf({ trigger }: AlertFacts): Trigger {
  if (trigger === 'certificate' || trigger === 'proxy-failing') return 'failing';
  if (trigger === 'caught-up' || trigger === 'proxy-restored') return 'restored';
  return trigger === 'expiring' ? 'disabled' : trigger;
}
