import type { DeliveryStatus, PendingDelivery } from './delivery';
import type { HealthChange } from './health';
import { NOTICE_TYPES } from './notices';

/**
 * Operational webhooks are the messages of this application. Its row is marked as deleted from the start, so that every
 * lookup and list passes it over without knowing of it. Only the purge has to be told to leave it.
 */
export const OPERATIONAL_APP_ID = 'app_00000000000000000000000000';

export const OPERATIONAL_TYPES = [
  'endpoint.created',
  'endpoint.updated',
  'endpoint.deleted',
  'endpoint.disabled',
  'endpoint.enabled',
  'message.attempt.failing',
  'message.attempt.recovered',
  'message.attempt.exhausted',
  ...NOTICE_TYPES,
] as const;

export type OperationalType = (typeof OPERATIONAL_TYPES)[number];

// As in Svix.
export const FAILING_AFTER_ATTEMPTS = 4;

/** What a delivery's next status tells the operator. Its `attemptCount` is from before this step. */
export function eventOfDelivery(
  { kind, attemptCount }: Pick<PendingDelivery, 'kind' | 'attemptCount'>,
  { status, reason }: { status: DeliveryStatus; reason?: string | null },
  attempted: boolean,
): OperationalType | null {
  if (kind !== 'message' || reason === 'cancelled') return null;
  if (status === 'succeeded') return attemptCount >= FAILING_AFTER_ATTEMPTS ? 'message.attempt.recovered' : null;
  if (status === 'dead') return 'message.attempt.exhausted';
  return attempted && attemptCount + 1 === FAILING_AFTER_ATTEMPTS ? 'message.attempt.failing' : null;
}

/** Whether a change of health alters what the API shows as the endpoint's `disabled` or `paused`, at a person's word. */
export function isEdit({ to }: HealthChange, byPerson: boolean): boolean {
  return byPerson && ['disabled', 'enabled', 'paused', 'resumed'].includes(to);
}
