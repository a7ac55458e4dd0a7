import { packId } from '@/lib/base/ids';
import type { OperationalEvent } from '@/lib/engine/state/operational-events';
import { eventOfDelivery } from '@/policy/operational';
import type { Move } from './move-deliveries';

/** The operational webhook that a move sets off, if any. */
export function eventOfMove({ appId, endpointId, delivery, next, attempt }: Move): OperationalEvent | null {
  const type = eventOfDelivery(delivery, next, attempt !== undefined);
  if (!type) return null;
  const event = { type, appId, endpointId, msgId: delivery.messageId };
  if (!attempt) return { ...event, deliveryId: packId('dlv', delivery.id) };
  const { outcome, at } = attempt.exchange;
  const responseStatusCode = outcome.kind === 'answered' ? outcome.status : 0;
  const lastAttempt = { id: packId('atmpt', attempt.id), responseStatusCode, timestamp: new Date(at) };
  return { ...event, data: { lastAttempt } };
}
