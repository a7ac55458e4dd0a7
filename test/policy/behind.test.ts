import fc from 'fast-check';
import { expect, test } from 'vitest';
import { behindAt, behindChangesAt } from '@/policy/behind';
import { initialHealth } from '@/policy/health';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '@/policy/time';

/** A turn every ten seconds, at which the oldest delivery has waited this long. Returns what each write of health said. */
function writesFor(waitsMs: number[], health = initialHealth) {
  return waitsMs.flatMap((waitMs, turn) => {
    const now = DAY_MS + turn * 10 * SECOND_MS;
    const waiting = [{ dueAt: now - waitMs }];
    const [before, step] = [health, behindAt(health, waiting, now)];
    ({ health } = step);
    expect(behindAt(health, waiting, now).health).toBe(health);
    expect(behindChangesAt(health, waiting, now) ?? Infinity).toBeGreaterThan(now);
    return health === before ? [] : [step.changes.map(({ to }) => to)];
  });
}

test('however a wait hovers around the limit, falling behind and catching up write health three times', () => {
  const hovering = fc.array(fc.integer({ min: MINUTE_MS, max: 30 * MINUTE_MS }), { maxLength: 200, size: 'max' });
  const holds = fc.property(hovering, (waitsMs) => {
    expect(writesFor([...waitsMs, ...Array(7).fill(15 * MINUTE_MS), 0])).toEqual([[], ['behind'], ['caught-up']]);
  });
  fc.assert(holds, { seed: 3, numRuns: 30 });
});

test('an endpoint that keeps up, or is failing, is never written to', () => {
  expect(writesFor([0, MINUTE_MS, 13 * MINUTE_MS, 0])).toEqual([]);
  expect(writesFor(Array(20).fill(DAY_MS), { ...initialHealth, failing: { since: 0, alerted: true } })).toEqual([]);
  expect(behindChangesAt(initialHealth, [], DAY_MS)).toBeNull();
});
