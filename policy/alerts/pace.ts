import { MAX_RETRY_AFTER_MS } from '@/policy/retry-after';
import { DAY_MS, HOUR_MS, type Instant, MINUTE_MS, SECOND_MS } from '@/policy/time';

export const CHANNEL_KINDS = ['telegram', 'slack', 'discord', 'email'] as const;
export type ChannelKind = (typeof CHANNEL_KINDS)[number];

/** Why a text did not arrive, where its service gave no words of its own. */
export const CHANNEL_FAULTS = [
  'dns',
  'refused',
  'reset',
  'tls',
  'timeout',
  'blocked',
  'protocol',
  'proxy',
  'mail-server',
  'not-telegram',
] as const;
export type ChannelFault = (typeof CHANNEL_FAULTS)[number];

export const SINGLE_ALERTS = 10;
export const SINGLES_WINDOW_MS = 10 * MINUTE_MS;
/** An alert that could not be sent for this long is no news any more. */
export const ALERT_LIFE_MS = DAY_MS;

// Telegram and Slack each take about one text a second for a chat.
const GAP_MS = SECOND_MS;
const FIRST_RETRY_MS = 5 * SECOND_MS;
const MAX_RETRY_MS = 15 * MINUTE_MS;

/** What a channel remembers of its last texts. */
export type ChannelPace = {
  /** Of its latest alerts: when each single one was sent, and when each one in a digest was raised. */
  recent: Instant[];
  lastSentAt: Instant | null;
  /** When its latest digests went early, for a disabled endpoint. */
  hurried?: Instant[];
  /** Tries that have failed in a row, and when the next may go. */
  failures: number;
  retryAt: Instant | null;
};

export const FRESH_PACE: ChannelPace = { recent: [], lastSentAt: null, failures: 0, retryAt: null };

/** A digest takes everything that waits. */
export type NextText = { form: 'single' | 'digest'; at: Instant; hurried: boolean };

function isFlood(instants: Instant[], until: Instant): boolean {
  return instants.filter((at) => at > until - SINGLES_WINDOW_MS).length >= SINGLE_ALERTS;
}

/**
 * The window ends at the oldest waiting alert and not at the present, or else an e-mail channel
 * would leave a flood's digest for ten more single mails while it waited for its hour.
 * `disabledAt` is when the first waiting alert of a disabled endpoint was raised. It brings the digest forward,
 * unless those are a flood themselves.
 */
export function nextText(
  kind: ChannelKind,
  pace: ChannelPace,
  oldestRaisedAt: Instant,
  disabledAt: Instant | null = null,
): NextText {
  const flooded = isFlood(pace.recent, oldestRaisedAt);
  const hurried = flooded && disabledAt !== null && !isFlood(pace.hurried ?? [], disabledAt);
  const digestGapMs = kind === 'email' ? HOUR_MS : MINUTE_MS;
  const rested = (pace.lastSentAt ?? -Infinity) + (flooded && !hurried ? digestGapMs : GAP_MS);
  const at = Math.max(oldestRaisedAt, rested, pace.retryAt ?? -Infinity);
  return { form: flooded ? 'digest' : 'single', at, hurried };
}

/** `counted` holds what `recent` is to remember of the text's alerts. */
export function afterText(pace: ChannelPace, counted: Instant[], now: Instant, { hurried = false } = {}): ChannelPace {
  const recent = [...pace.recent, ...counted].sort((a, b) => a - b).slice(-SINGLE_ALERTS);
  const early = hurried ? [...(pace.hurried ?? []), now].slice(-SINGLE_ALERTS) : pace.hurried;
  return { recent, hurried: early, lastSentAt: now, failures: 0, retryAt: null };
}

/** A wait that the service asked for is taken in place of the doubling one. */
export function afterFailedText(pace: ChannelPace, askedWaitMs: number | null, now: Instant): ChannelPace {
  const waitMs =
    askedWaitMs === null
      ? Math.min(FIRST_RETRY_MS * 2 ** pace.failures, MAX_RETRY_MS)
      : Math.min(Math.max(Math.ceil(askedWaitMs), GAP_MS), MAX_RETRY_AFTER_MS);
  return { ...pace, failures: pace.failures + 1, retryAt: now + waitMs };
}

/** A wait after failures lasts only while the channel fails: a test that arrives, or a new destination, ends it. */
export function paceNow(pace: ChannelPace, { failing }: { failing: boolean }): ChannelPace {
  return failing ? pace : { ...pace, failures: 0, retryAt: null };
}
