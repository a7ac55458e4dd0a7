export const CAUSES = ['dns', 'refused', 'reset', 'tls', 'timeout', 'blocked', 'protocol'] as const;

/** Why no status came back. `blocked` is the address guard; `protocol` is an answer that was not HTTP. */
export type Cause = (typeof CAUSES)[number];

/** What a receiver did. A fault of Teslim's own is an exception instead, and spends no attempt. */
export type Outcome =
  | {
      kind: 'answered';
      status: number;
      /** The Retry-After header, as it came. */
      retryAfter?: string;
      /** A hook's answer that had the right status and the wrong body. */
      unreadable?: boolean;
    }
  | { kind: 'unreachable'; cause: Cause };

/** The one word under which lists and charts file an outcome: "502", or "timeout". */
export function resultOf(outcome: Outcome): string {
  return outcome.kind === 'answered' ? String(outcome.status) : outcome.cause;
}
