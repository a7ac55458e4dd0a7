import type { BodyFormat } from '@/lib/db/generated/enums';
import type { Exchange } from '@/lib/send/sender';
import type { PendingDelivery } from '@/policy/delivery';
import type { Health, HealthStep } from '@/policy/health';
import type { NotCalled } from '@/policy/hook-answer';
import type { Policy } from '@/policy/schema';
import type { Instant } from '@/policy/time';
import type { Unsent } from '@/policy/turn';
import type { ShownResponse } from './shown-response';

export type Subject = PendingDelivery & { id: string; messageId: string };

export type Attempt = {
  id: string;
  format: BodyFormat;
  shownUrl: string;
  shownHeaders: Record<string, string>;
  shownResponse: ShownResponse | null;
  exchange: Exchange;
  endedAt: Instant;
  probe: boolean;
};

/** What a hook's caller was told, and why. Release 0.1 kept only the first two. */
export type HookAnswer = {
  decision: 'allow' | 'deny';
  source: 'receiver' | 'failMode';
  notCalled?: NotCalled | null;
  timeoutMs?: number;
};

/** A test or a hook call. Its message and its delivery are stored with their result. */
export type Call = { delivery: Subject; payload: string; hookAnswer: HookAnswer | null };

/** One thing that has happened at an endpoint, for the recorder to commit. */
export type Entry = {
  appId: string;
  endpointId: string;
  /** A lane's entry changes state only while the lane is still this worker's, but a success always ends its delivery. Tests and hooks name none. */
  workerId: string | null;
  call?: Call;
  attempted?: { delivery: Subject; attempt: Attempt };
  unsent?: { delivery: Subject; decision: Unsent };
  step?: (policy: Policy, health: Health, now: Instant) => HealthStep;
};
