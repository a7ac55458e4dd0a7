import type { Track } from '@/policy/delivery';
import type { RecentSends } from '@/policy/pace';
import type { Instant } from '@/policy/time';

/** What this process remembers of an endpoint that it holds, or is about to. */
export class Lane {
  /** Deliveries whose request is out, or whose outcome is not yet committed. */
  readonly inFlight = new Map<string, Track>();
  /** Deliveries that a fault of our own has stopped, and when to try them again. */
  readonly setAside = new Map<string, Instant>();
  /** By `performance.now()`. Nothing is sent past it. */
  leasedUntil = 0;
  /** Another process has marked the lane's row. Taking the lease again clears that mark. */
  marked = false;
  /** Turns never overlap: what happens during one asks for `another`. */
  inTurn = false;
  another = false;
  /** An outcome committed during this turn has stopped the endpoint, so what the turn read is out of date. */
  outdated = false;
  /** Its last read found nothing that it has not sent, and only successes have come since. So it need not read again. */
  drained = false;
  probing = false;
  justPlaced = false;
  /** The last turn ended deliveries without sending them, so there may be many more. */
  clearing = false;
  /** Requests that have come back during this lease. */
  returned = 0;
  /** Null until the first turn of a lease has read what the last holder left. */
  recentSends: RecentSends | null = null;
  cancelTimer: (() => void) | null = null;

  constructor(
    readonly appId: string,
    readonly endpointId: string,
  ) {}

  get leased(): boolean {
    return this.leasedUntil > performance.now();
  }
}
