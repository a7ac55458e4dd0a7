import { type Instant, SECOND_MS } from '@/policy/time';
import type { Role } from './cluster';

export const RECEIVER_FAULTS = ['hang', 'reset', 'drip', 'flap'] as const;

export const CLOCK_FAULTS = ['skew-clock', 'jump-clock'] as const;

/** These follow each other closely, and some overlap. */
export const MIXED_FAULTS = [
  'kill-web',
  'kill-worker',
  'term-web',
  'term-worker',
  'freeze-worker',
  'crash-postgres',
  'full-disk',
  'read-only',
  'cut-connections',
  'end-sessions',
  'delete-jobs',
  ...RECEIVER_FAULTS,
] as const;

/** Only a Citus cluster has these. */
export const NODE_FAULTS = ['crash-node', 'move-shard', 'add-node'] as const;

export const FAULT_KINDS = [...MIXED_FAULTS, 'silent-failover', ...CLOCK_FAULTS, ...NODE_FAULTS] as const;

export type ClockFault = (typeof CLOCK_FAULTS)[number];
export type ReceiverFault = (typeof RECEIVER_FAULTS)[number];
export type FaultKind = (typeof FAULT_KINDS)[number];

/** A call to `/ready`, or a write that is no publish. Its status is null if no answer came. */
export type Probe = { pid: number; asked: 'ready' | 'write'; status: number | null };

export type Fault = {
  kind: FaultKind;
  struckAt: Instant;
  endedAt: Instant;
  /** The process that it struck. */
  pid?: number;
  /** How many processes, connections, rows or requests it touched. */
  hits: number;
  /** Of a crash: from the server's exit until it was started again. */
  down?: { from: Instant; until: Instant };
  /** Of a full disk or a read-only server: a time in which it was surely so, and the answers given then. */
  unwritable?: { from: Instant; until: Instant; probes: Probe[] };
  /** Of a node's crash: when it was down, its endpoints, and the publishes made then for its applications and for others. */
  node?: { from: Instant; until: Instant; endpoints: string[]; own: Publish[]; others: Publish[] };
  /** Of a wrong clock: how far ahead it was, and whether its process warned of that. */
  shift?: { ms: number; warned: boolean };
  /** Of an outage: the processes that lived through it, and when each was at work again, without warnings. */
  survivors?: { pid: number; role: Role; recoveredAt: Instant | null }[];
};

/** A message that was answered with 202. `n` is its number, its `eventId`, and part of its payload. */
export type Accepted = { n: number; at: Instant; endpoints: string[] };

/** One call to publish. Its status is null if no answer came. A 202 says when the last of its messages was stored. */
export type Publish = { pid: number; startedAt: Instant; endedAt: Instant; status: number | null; storedAt?: Instant };

/** One request, as the receiver saw it. */
export type Arrival = {
  n: number;
  endpoint: string;
  /** The worker that sent it. */
  pid: number;
  at: Instant;
  /** The time that its signature gives. */
  signedAt: Instant;
  /** Its body was the published payload, byte for byte. */
  intact: boolean;
  answer: { status: number; at: Instant } | null;
};

/** A delivery's row after healing. `state` is its status, then its reason if it is dead or skipped. */
export type Delivery = { id: string; n: number | null; endpoint: string; state: string };

/** A state that was written to a delivery as it became final, or afterwards. */
export type Ending = { deliveryId: string; state: string; at: Instant };

/** What an endpoint's policy lets happen to a delivery. */
export type Terms = { timeoutMs: number; attempts: number; rejectedBy: number; skips: boolean; drops: boolean };

/** All that a run saw. Every time but `signedAt` is by the machine's true clock. */
export type Ledger = {
  terms: Record<string, Terms>;
  accepted: Accepted[];
  publishes: Publish[];
  arrivals: Arrival[];
  faults: Fault[];
  /** The second worker, when it said that it was running, and until when the first had no other company. */
  join?: { pid: number; at: Instant; watchedUntil: Instant };
  /** Before each fault that struck alone: how long the earlier ones' backlog took to go. */
  catchUpsMs: number[];
  exits: { pid: number; at: Instant; code: number | null }[];
  /** In the order of writing. */
  endings: Ending[];
  deliveries: Delivery[];
  /** Notices that were still waiting to be published after healing. */
  outboxRows: number;
};

export function newLedger(terms: Ledger['terms']): Ledger {
  return {
    terms,
    accepted: [],
    publishes: [],
    arrivals: [],
    faults: [],
    catchUpsMs: [],
    exits: [],
    endings: [],
    deliveries: [],
    outboxRows: 0,
  };
}

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/** Names one message owed to one endpoint. */
export function debtOf({ n, endpoint }: { n: number | null; endpoint: string }): string {
  return `message ${n} to ${endpoint}`;
}

export function succeededInTime({ at, endpoint, answer }: Arrival, { terms }: Ledger): boolean {
  return answer?.status === 200 && answer.at - at < (terms[endpoint]?.timeoutMs ?? 0);
}

/** When each delivery's final state was recorded, by its debt. */
export function finishTimesOfDebts({ endings, deliveries }: Ledger): Map<string, Instant | undefined> {
  const byId = new Map(endings.toReversed().map(({ deliveryId, at }) => [deliveryId, at]));
  return new Map(deliveries.map((delivery) => [debtOf(delivery), byId.get(delivery.id)]));
}

/** Longer than the waits and cooldowns that a fault leaves behind under the run's policies. */
export const CALM_MS = 3 * SECOND_MS;

/** No other fault went on from shortly before it until `lengthMs` after it struck. */
export function isAlone(fault: Fault, lengthMs: number, { faults }: Ledger): boolean {
  return faults.every(
    (other) =>
      other === fault || other.endedAt + CALM_MS <= fault.struckAt || other.struckAt >= fault.struckAt + lengthMs,
  );
}
