export const CAUSES = [
  'dns',
  'refused',
  'reset',
  'tls',
  'timeout',
  'blocked',
  'protocol',
  'token',
  'script',
  'script-cancelled',
] as const;

/** Why no status came back. `blocked` is the address guard; `protocol` is an answer that was not HTTP, or an error of no known kind; `token` is an OAuth server that gave none. */
export type Cause = (typeof CAUSES)[number];

/** An endpoint's script chose not to send. That is no failure, and says nothing of the receiver. */
export function isCancel(outcome: Outcome): boolean {
  return outcome.kind === 'unreachable' && outcome.cause === 'script-cancelled';
}

/** What a receiver can ask for in a `webhook-delivery` header. */
export const DELIVERY_CONTROLS = ['abort-message', 'disable'] as const;
export type DeliveryControl = (typeof DELIVERY_CONTROLS)[number];

/** What a receiver did. A fault of Teslim's own is an exception instead, and spends no attempt. */
export type Outcome =
  | {
      kind: 'answered';
      status: number;
      /** The Retry-After header, as it came. */
      retryAfter?: string;
      control?: DeliveryControl;
      /** A hook's answer that had the right status and the wrong body. */
      unreadable?: boolean;
    }
  | { kind: 'unreachable'; cause: Cause };

/** From a status, and the `Retry-After` and `webhook-delivery` headers. */
export function answeredOutcome(status: number, retryAfter?: string | null, asked?: string | null): Outcome {
  const outcome: Outcome = { kind: 'answered', status };
  if (typeof retryAfter === 'string') outcome.retryAfter = retryAfter;
  const control = asked && DELIVERY_CONTROLS.find((word) => word === asked.trim().toLowerCase());
  if (control) outcome.control = control;
  return outcome;
}

/** The one word under which lists and charts file an outcome: "502", or "timeout". */
export function resultOf(outcome: Outcome): string {
  return outcome.kind === 'answered' ? String(outcome.status) : outcome.cause;
}
