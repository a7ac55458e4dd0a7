import type { BodyFormat, DeliveryKind } from '@/lib/base/db/generated/enums';
import type { Instant } from '@/policy/time';

export type Sendable = {
  messageId: string;
  kind: DeliveryKind;
  eventType: string;
  /** JSON text, which is spliced in and never parsed. */
  payload: string;
  /** The message's, so that every attempt and every redelivery has the same body. */
  createdAt: Instant;
};

export function bodyOf(format: BodyFormat, { messageId, kind, eventType, payload, createdAt }: Sendable): string {
  if (format !== 'envelope' && kind !== 'notice') return payload;
  const timestamp = new Date(createdAt).toISOString();
  return `{"id":${JSON.stringify(messageId)},"type":${JSON.stringify(eventType)},"timestamp":"${timestamp}","data":${payload}}`;
}
