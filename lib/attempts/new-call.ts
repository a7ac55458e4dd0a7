import { newId } from '@/lib/ids';
import { newMessageId } from '@/lib/messages/message-id';
import type { Instant } from '@/policy/time';
import type { Subject } from './entry';

/** The delivery of a test or a hook call, which is sent first and stored afterwards. */
export function newCallDelivery(kind: 'test' | 'hook', eventType: string, now: Instant): Subject {
  const ids = { id: newId('dlv', now), messageId: newMessageId(now) };
  return { ...ids, kind, eventType, track: 'bypass', attemptCount: 0, createdAt: now, dueAt: now, reason: null };
}
