import { expect, test } from 'vitest';
import { errorOf, noAnswer } from '@/client/api-error';
import { withRetries } from '@/client/retry';

const NOW = Date.parse('2026-01-01T00:00:00Z');

/** The waits of a call that always fails. */
async function waitsAfter(error, retryAfter = null, retries = 2) {
  const waits = [];
  const timing = { now: () => NOW, random: () => 1, wait: async (ms) => void waits.push(ms) };
  const attempt = async (onRetryAfter) => {
    onRetryAfter(retryAfter);
    throw error;
  };
  await expect(withRetries(attempt, { retries }, timing)).rejects.toBe(error);
  return waits;
}

test('waits double up to eight seconds', async () => {
  expect(await waitsAfter(noAnswer(null), null, 6)).toEqual([500, 1000, 2000, 4000, 8000, 8000]);
});

test('only what may pass is tried again', async () => {
  for (const error of [
    errorOf(429, ''),
    errorOf(500, ''),
    errorOf(502, '<html>'),
    errorOf(409, '{"reason":"key-in-use"}'),
  ])
    expect(await waitsAfter(error)).toHaveLength(2);
  for (const error of [
    errorOf(301, ''),
    errorOf(401, ''),
    errorOf(409, '{"reason":"key-reused"}'),
    errorOf(422, ''),
    new TypeError(),
  ])
    expect(await waitsAfter(error)).toEqual([]);
});

test.for([
  ['7', [7000, 7000]],
  ['60', [60_000, 60_000]],
  ['61', []],
  ['Thu, 01 Jan 2026 00:00:09 GMT', [9000, 9000]],
  ['Wed, 31 Dec 2025 00:00:00 GMT', [500, 1000]],
  ['0', [500, 1000]],
  ['soon', [500, 1000]],
])('Retry-After: %s gives the waits %j', async ([header, waits]) => {
  expect(await waitsAfter(errorOf(503, ''), header)).toEqual(waits);
});

test('a call that may have been carried out says so, unless a later try was judged', async () => {
  const lost = noAnswer(null);
  const endOf = (...errors) =>
    withRetries(() => Promise.reject(errors.shift()), { retries: 2 }, { random: () => 1, wait: async () => {} }).catch(
      (error) => error,
    );
  const busy = errorOf(429, '{"reason":"busy"}');
  for (const last of [
    busy,
    errorOf(409, '{"reason":"key-in-use"}'),
    errorOf(404, '<html>'),
    errorOf(401, '{"reason":"key"}'),
  ]) {
    expect(await endOf(lost, busy, last)).toBe(lost);
    expect(await endOf(busy, busy, last)).toBe(last);
  }
  for (const last of [errorOf(404, '{"reason":"no-application"}'), errorOf(503, '')])
    expect(await endOf(lost, last, last)).toBe(last);
});

test('a caller’s signal ends a wait', async () => {
  const ending = new AbortController();
  const attempt = async (onRetryAfter) => {
    onRetryAfter('60');
    setImmediate(() => ending.abort(new Error('mine')));
    throw errorOf(503, '');
  };
  await expect(withRetries(attempt, { retries: 1, signal: ending.signal })).rejects.toThrow('mine');
});
