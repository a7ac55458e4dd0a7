'use client';

import { useFormatter, useLocale, useTranslations } from 'next-intl';
import { type ReactNode, useSyncExternalStore } from 'react';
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

/** "3 minutes ago" or "in 40 seconds", kept current, and exact on hover. */
export function RelativeTime({ at }: { at: string | Instant }): ReactNode {
  const t = useTranslations('ui');
  const format = useFormatter();
  const now = useNow();
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()} title={format.dateTime(date, { dateStyle: 'full', timeStyle: 'long' })}>
      {Math.abs(date.getTime() - now) < 2 * SECOND_MS ? t('justNow') : format.relativeTime(date, now)}
    </time>
  );
}

const UNITS = [
  ['day', DAY_MS, 2 * DAY_MS],
  ['hour', HOUR_MS, HOUR_MS],
  ['minute', MINUTE_MS, 2 * MINUTE_MS],
  ['second', SECOND_MS, SECOND_MS],
] as const;

/** Writes a length of time in the viewer's language, in one unit: "84 ms", "1.5 sec", "11.4 hr". */
export function useDuration(): (ms: number) => string {
  const locale = useLocale();
  return (ms) => {
    const [unit, unitMs] = UNITS.find(([, , fromMs]) => ms >= fromMs) ?? ['millisecond', 1];
    const maximumFractionDigits = unitMs === 1 ? 0 : 1;
    return (ms / unitMs).toLocaleString(locale, { style: 'unit', unit, maximumFractionDigits });
  };
}

/** The time left, ticking by the second in its last hour; then the text `due`. */
export function Countdown({ to, due }: { to: string; due: string }): ReactNode {
  const format = useFormatter();
  const duration = useDuration();
  const leftMs = Date.parse(to) - useNow();
  if (leftMs <= 0) return due;
  return (
    <time
      dateTime={to}
      title={format.dateTime(new Date(to), { dateStyle: 'full', timeStyle: 'long' })}
      className="tabular-nums"
    >
      {leftMs < HOUR_MS
        ? format.dateTime(leftMs, { minute: '2-digit', second: '2-digit', timeZone: 'UTC' })
        : duration(leftMs)}
    </time>
  );
}
