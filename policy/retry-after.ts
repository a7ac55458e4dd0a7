import type { Outcome } from './outcome';
import type { Policy } from './schema';
import { HOUR_MS, type Instant, SECOND_MS } from './time';

export const MAX_RETRY_AFTER_MS = HOUR_MS;
export const DEFAULT_HOLD_MS = SECOND_MS;

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const TIME = String.raw`(?<hour>[01]\d|2[0-3]):(?<minute>[0-5]\d):(?<second>[0-5]\d|60)`;
// HTTP's three dates. `Date.parse` would take "1.5" and "-1" as well, and read the last of these as local time.
const HTTP_DATES = [
  String.raw`[a-z]{3}, (?<day>\d\d) (?<month>[a-z]{3}) (?<year>\d{4}) ${TIME} gmt`,
  String.raw`[a-z]{6,9}, (?<day>\d\d)-(?<month>[a-z]{3})-(?<year>\d\d) ${TIME} gmt`,
  String.raw`[a-z]{3} (?<month>[a-z]{3}) (?<day>[ \d]\d) ${TIME} (?<year>\d{4})`,
].map((shape) => new RegExp(`^${shape}$`));

function parseHttpDate(text: string, now: Instant): Instant | null {
  const parts = HTTP_DATES.map((shape) => shape.exec(text)?.groups).find(Boolean);
  const month = MONTHS.indexOf(parts?.month ?? '');
  if (!parts || month < 0) return null;
  // A two-digit year is the latest one that is at most 50 years ahead.
  const latestYear = new Date(now).getUTCFullYear() + 50;
  const year = parts.year?.length === 2 ? latestYear - ((latestYear - Number(parts.year)) % 100) : Number(parts.year);
  return Date.UTC(year, month, Number(parts.day), Number(parts.hour), Number(parts.minute), Number(parts.second));
}

/** The wait that a Retry-After header asks for, up to an hour. Null for junk. */
export function parseRetryAfter(header: string, now: Instant): number | null {
  const text = header.trim().toLowerCase();
  const until = /^\d+$/.test(text) ? now + Number(text) * SECOND_MS : parseHttpDate(text, now);
  return until === null ? null : Math.min(Math.max(until - now, 0), MAX_RETRY_AFTER_MS);
}

/** The wait that the receiver asked for, where the policy listens. */
export function askedWaitMs(policy: Policy, outcome: Outcome, now: Instant): number | null {
  if (!policy.retry.retryAfter || outcome.kind !== 'answered' || outcome.retryAfter === undefined) return null;
  return outcome.status === 429 || outcome.status === 503 ? parseRetryAfter(outcome.retryAfter, now) : null;
}

/** How long an answer holds back the whole endpoint. Null unless it is a 429 and the policy listens. */
export function holdMs(policy: Policy, outcome: Outcome, now: Instant): number | null {
  if (!policy.retry.retryAfter || outcome.kind !== 'answered' || outcome.status !== 429) return null;
  return askedWaitMs(policy, outcome, now) ?? DEFAULT_HOLD_MS;
}
