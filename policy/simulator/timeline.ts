import type { Policy } from '../schema';
import { DAY_MS, HOUR_MS, type Instant, MINUTE_MS, SECOND_MS } from '../time';
import { play, type Setting } from './run';

const MOST_BUCKETS = 120;
const BUCKET_LENGTHS_MS = [
  ...[1, 2, 5, 10, 15, 30].map((seconds) => seconds * SECOND_MS),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE_MS),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR_MS),
];

export type Axis = { from: Instant; bucketMs: number; buckets: number };

export type Bucket = {
  at: Instant;
  /** These three count attempts. A probe is also one of the other two. */
  succeeded: number;
  failed: number;
  probes: number;
  /** Deliveries that ended dead, skipped or dropped. */
  lost: number;
};

/** Buckets of a round length from one instant to another. */
export function axisOver(from: Instant, to: Instant): Axis {
  const spanMs = to - from;
  const leastMs = (spanMs + 1) / MOST_BUCKETS;
  const bucketMs = BUCKET_LENGTHS_MS.find((lengthMs) => lengthMs >= leastMs) ?? Math.ceil(leastMs / DAY_MS) * DAY_MS;
  return { from, bucketMs, buckets: Math.floor(spanMs / bucketMs) + 1 };
}

export function timelineOf(policy: Policy, setting: Setting, { from, bucketMs, buckets }: Axis): Bucket[] {
  const timeline = Array.from({ length: buckets }, (_, index) => ({
    at: from + index * bucketMs,
    succeeded: 0,
    failed: 0,
    probes: 0,
    lost: 0,
  }));
  const until = Math.min(setting.until ?? Infinity, from + buckets * bucketMs - 1);
  play(policy, { ...setting, until }, (event) => {
    const bucket = timeline[Math.floor((event.at - from) / bucketMs)];
    if (!bucket) return;
    if (event.kind === 'ended' && event.status !== 'succeeded') bucket.lost++;
    if (event.kind !== 'attempt') return;
    bucket[event.succeeded ? 'succeeded' : 'failed']++;
    if (event.probe) bucket.probes++;
  });
  return timeline;
}
