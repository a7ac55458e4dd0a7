import { newId } from '@/lib/base/ids';
import type { Attempt, DueDelivery } from '@/lib/engine/send/attempt';
import { newMessageId } from '@/lib/engine/state/message-id';
import type { Health, HealthStep } from '@/policy/health';
import type { NotCalled } from '@/policy/hook-answer';
import type { Policy } from '@/policy/schema';
import type { Instant } from '@/policy/time';
import type { Unsent } from '@/policy/turn';

/** What a hook's caller was told, and why. Release 0.1 kept only the first two. */
export type HookAnswer = {
  decision: 'allow' | 'deny';
  source: 'receiver' | 'failMode';
  notCalled?: NotCalled | null;
  timeoutMs?: number;
};

/** A test or a hook call. Its message and its delivery are stored with their result. */
export type Call = { delivery: DueDelivery; payload: string; hookAnswer: HookAnswer | null };

/** One thing that has happened at an endpoint, for the recorder to commit. */
export type Entry = {
  appId: string;
  endpointId: string;
  /** A lane's entry changes state only while the lane is still this worker's, but a success always ends its delivery. Tests and hooks name none. */
  workerId: string | null;
  call?: Call;
  attempted?: { delivery: DueDelivery; attempt: Attempt };
  unsent?: { delivery: DueDelivery; decision: Unsent };
  /** The attempt is its lane's last. If it ends its delivery as a success and the lane is not marked, that is let go. */
  release?: { readFrom: Instant };
  step?: (policy: Policy, health: Health, now: Instant) => HealthStep;
};

/** The delivery of a test or a hook call, which is sent first and stored afterwards. */
export function newCallDelivery(kind: 'test' | 'hook', eventType: string, now: Instant): DueDelivery {
  const ids = { id: newId('dlv', now), messageId: newMessageId(now) };
  return { ...ids, kind, eventType, track: 'bypass', attemptCount: 0, createdAt: now, dueAt: now, reason: null };
}
