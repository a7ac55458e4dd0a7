import type { Filter } from './filter';
import type { Policy } from './schema';

export const NOTICE_TYPES = [
  'delivery.degraded',
  'delivery.restored',
  'delivery.disabled',
  'delivery.throttled',
] as const;

export type NoticeType = (typeof NOTICE_TYPES)[number];

export function isNoticeType(eventType: string): eventType is NoticeType {
  return (NOTICE_TYPES as readonly string[]).includes(eventType);
}

/** Unless its policy sends them to all, an endpoint must ask by name: one that takes everything expects business events. */
export function wantsNotice(policy: Policy, { filterTypes }: Filter, eventType: string): boolean {
  return policy.notices === 'all' || filterTypes.includes('delivery.*') || filterTypes.includes(eventType);
}
