'use client';

import { useFormatter, useLocale, useTranslations } from 'next-intl';
import { type ReactNode, useState, useSyncExternalStore } from 'react';
import { DAY_MS, HOUR_MS, type Instant, MINUTE_MS, SECOND_MS } from '@/policy/time';
import { serverNow, subscribeToSeconds } from '@/components/data/server-clock';

/** The server's time, to the second. */
export function useNow(): Instant {
  return useSyncExternalStore(subscribeToSeconds, serverNow, serverNow);
}

export function ExactTime({ at }: { at: string | Instant }): ReactNode {
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()}>
      {useFormatter().dateTime(date, { dateStyle: 'medium', timeStyle: 'medium' })}
    </time>
  );
}

/** For a date that is written without its year as a rule: `{ month: 'short', day: 'numeric', year: yearOf(at) }`. */
export function yearOf(at: string | Instant): 'numeric' | undefined {
  return new Date(at).getFullYear() === new Date(serverNow()).getFullYear() ? undefined : 'numeric';
}

/** A short form of a time. It is exact on hover and, since a phone has no hover, after a tap. */
function Roughly({ at, className, children }: { at: Date; className?: string; children: ReactNode }): ReactNode {
  const format = useFormatter();
  const [exact, setExact] = useState(false);
  return (
    <time
      dateTime={at.toISOString()}
      title={format.dateTime(at, { dateStyle: 'full', timeStyle: 'long' })}
      className={className}
      onClick={() => setExact(!exact)}
    >
      {exact ? format.dateTime(at, { dateStyle: 'medium', timeStyle: 'medium' }) : children}
    </time>
  );
}

/** "3 minutes ago" or "in 1 hr 25 min", kept current. */
export function RelativeTime({ at }: { at: string | Instant }): ReactNode {
  const t = useTranslations();
  const [format, duration, now] = [useFormatter(), useDuration(), useNow()];
  const date = new Date(at);
  const apartMs = Math.abs(date.getTime() - now);

  function write(): string {
    if (apartMs < 2 * SECOND_MS) return t('ui.justNow');
    if (apartMs < HOUR_MS) return format.relativeTime(date, now);
    if (apartMs >= 7 * DAY_MS) return format.relativeTime(date, { now, unit: 'day' });
    return t(date.getTime() < now ? 'ui.time.ago' : 'ui.time.in', { time: duration(apartMs) });
  }
  return <Roughly at={date}>{write()}</Roughly>;
}

/** From which length on each pair of units is used. */
const UNITS = [
  [2 * DAY_MS, 'day', DAY_MS, 'hour', HOUR_MS],
  [HOUR_MS, 'hour', HOUR_MS, 'minute', MINUTE_MS],
  [2 * MINUTE_MS, 'minute', MINUTE_MS, 'second', SECOND_MS],
] as const;

/** Writes a length of time in the viewer's language: "84 ms", "1.5 sec", "2 hr 57 min". */
export function useDuration(): (ms: number) => string {
  const locale = useLocale();
  const write = (count: number, unit: string, maximumFractionDigits = 0): string =>
    count.toLocaleString(locale, { style: 'unit', unit, maximumFractionDigits });
  return (ms) => {
    const units = UNITS.find(([fromMs]) => ms >= fromMs);
    if (!units) return ms < SECOND_MS ? write(ms, 'millisecond') : write(ms / SECOND_MS, 'second', 1);
    const [, large, largeMs, small, smallMs] = units;
    const roundedMs = Math.round(ms / smallMs) * smallMs;
    const [whole, rest] = [write(Math.floor(roundedMs / largeMs), large), (roundedMs % largeMs) / smallMs];
    return rest === 0 ? whole : `${whole} ${write(rest, small)}`;
  };
}

/** The time left, ticking by the second in its last hour; then the text `due`. */
export function Countdown({ to, due }: { to: string; due: string }): ReactNode {
  const duration = useDuration();
  const leftMs = Date.parse(to) - useNow();
  if (leftMs <= 0) return due;
  return (
    <Roughly at={new Date(to)} className="tabular-nums">
      {duration(Math.ceil(leftMs / SECOND_MS) * SECOND_MS)}
    </Roughly>
  );
}
