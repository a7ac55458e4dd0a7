import { createHash } from 'node:crypto';
import { v7 } from 'uuid';
import type { Instant } from '@/policy/time';

export function newMessageId(now: Instant): string {
  return v7({ msecs: now }).replaceAll('-', '');
}

/** One event always has one id. Neither an application's id nor an event type holds a line break, so no two events share their input. */
export function messageIdOfEvent(appId: string, eventType: string, eventId: string): string {
  return createHash('sha256').update(`${appId}\n${eventType}\n${eventId}`).digest('hex').slice(0, 32);
}
