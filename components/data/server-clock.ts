import { type Instant, SECOND_MS } from '@/policy/time';

// The Date header is cut to the second and Node caches it, so a smaller difference is noise.
const NOTICED_SKEW_MS = 5 * SECOND_MS;

let skewMs = 0;
let ticker: ReturnType<typeof setInterval> | undefined;
const listeners = new Set<() => void>();

/** Countdowns run on the server's clock, since a viewer's may be minutes off. */
export function noteServerDate(header: string | null): void {
  const difference = Date.parse(header ?? '') - Date.now();
  if (Math.abs(difference - skewMs) > NOTICED_SKEW_MS) skewMs = difference;
}

export function serverNow(): Instant {
  return Math.ceil((Date.now() + skewMs) / SECOND_MS) * SECOND_MS;
}

/** One timer serves every time on the page, so they all change together. */
export function subscribeToSeconds(listener: () => void): () => void {
  listeners.add(listener);
  ticker ??= setInterval(() => listeners.forEach((each) => each()), SECOND_MS);
  return () => listeners.delete(listener);
}
