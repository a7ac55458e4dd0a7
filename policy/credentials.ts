import { DAY_MS, HOUR_MS, type Instant, MINUTE_MS, SECOND_MS } from './time';

/** How long before a certificate expires its alert goes. */
export const CERTIFICATE_WARNING_MS = 14 * DAY_MS;

// A certificate that was issued a moment ago, by a clock that is ahead, is not refused.
const CLOCK_SLACK_MS = 5 * MINUTE_MS;

export type Validity = 'early' | 'valid' | 'expiring' | 'expired';

export function validityOf({ startsAt, expiresAt }: { startsAt: Instant; expiresAt: Instant }, now: Instant): Validity {
  if (expiresAt <= now) return 'expired';
  if (startsAt > now + CLOCK_SLACK_MS) return 'early';
  return expiresAt - now <= CERTIFICATE_WARNING_MS ? 'expiring' : 'valid';
}

/** When a token gives way to a new one: a minute before it expires, or half-way through a short life. */
export function renewTokenAt(askedAt: Instant, expiresInSeconds: number | undefined): Instant {
  const lifeMs = expiresInSeconds === undefined ? HOUR_MS : expiresInSeconds * SECOND_MS;
  return askedAt + lifeMs - Math.min(MINUTE_MS, lifeMs / 2);
}
