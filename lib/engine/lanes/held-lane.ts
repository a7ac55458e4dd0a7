import type { Attempt } from '@/lib/engine/send/attempt';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import type { Track } from '@/policy/delivery';
import type { RecentSends } from '@/policy/pace';
import type { Started } from '@/policy/share';
import type { Instant } from '@/policy/time';
import { type LaneState, UNKNOWN_LANE } from './lane-state';

/** What a worker remembers of an endpoint that it holds, or is about to. Only the dispatcher changes `state`. */
export class HeldLane {
  state: LaneState = UNKNOWN_LANE;
  /** The id under which this worker last claimed it. */
  workerId = '';
  /** Deliveries whose request is out, or whose outcome is not yet committed. */
  readonly inFlight = new Map<string, { track: Track; probe: boolean; dueAt: Instant; key: string | null }>();
  /** How many of those wait for the receiver. */
  atReceiver = 0;
  /** Deliveries that a fault of our own has stopped, and when to try them again. */
  readonly setAside = new Map<string, Instant>();
  /** Of those, the ones whose request was made. Only the recording is tried again. */
  readonly unrecorded = new Map<string, Attempt>();
  /** What its last turn did. After `cleared`, which ends deliveries unsent, there may be many more to end. */
  lastTurn: 'sent' | 'placed' | 'cleared' = 'sent';
  lastStarted: Started | null = null;
  /** Whether a publish that had only just been made caused its last turn. */
  wasLive = false;
  /** Its endpoint's secrets, for as long as their sealed form stays the same. */
  opened: { sealed: string; secrets: EndpointSecrets } | null = null;
  /** The request that it is parked for. */
  wanted = { bytes: 0, unproven: false };
  /** Nothing pending is due before this, as far as this worker has been told. Reads start here. */
  readFrom: Instant = Infinity;
  /** Its last read found it ordered, or with deliveries that are still lined up. */
  hasLines = false;
  /** Claims in a row that have found its row locked. */
  lockedTries = 0;
  /** Null until its first turn has read what the last holder left. */
  recentSends: RecentSends | null = null;
  /** The shard for whose rounds it waits. */
  shard: number | null = null;
  cancelTimer: (() => void) | null = null;

  constructor(
    readonly appId: string,
    readonly endpointId: string,
  ) {}
}
