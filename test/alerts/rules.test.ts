import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { afterFailedText, afterText, type ChannelKind, FRESH_PACE, nextText } from '@/policy/alerts/pace';
import { highlightsOf } from '@/policy/highlights';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '@/policy/time';

/** The texts that a channel gets for alerts raised at these times. */
function textsFor(kind: ChannelKind, raised: number[]) {
  const texts = [];
  const waiting = [...raised];
  let pace = FRESH_PACE;
  while (waiting[0] !== undefined) {
    const { form, at } = nextText(kind, pace, waiting[0]);
    const told = waiting.splice(0, form === 'single' ? 1 : waiting.filter((time) => time <= at).length);
    pace = afterText(pace, form === 'single' ? [at] : told, at);
    texts.push({ form, at, count: told.length });
  }
  return texts;
}

const every = (gapMs: number, count: number) => Array.from({ length: count }, (_, index) => index * gapMs);

describe('a channel’s pace', () => {
  test('turns a burst into ten alerts a second apart and one digest', () => {
    expect(textsFor('telegram', every(0, 500))).toEqual([
      ...every(SECOND_MS, 10).map((at) => ({ form: 'single', at, count: 1 })),
      { form: 'digest', at: 69 * SECOND_MS, count: 490 },
    ]);
  });

  test('leaves ten alerts in ten minutes alone, for ever', () => {
    const raised = every(MINUTE_MS, 100);
    expect(textsFor('slack', raised)).toEqual(raised.map((at) => ({ form: 'single', at, count: 1 })));
  });

  test('gives e-mail one digest an hour while a flood lasts', () => {
    const texts = textsFor('email', every(10 * SECOND_MS, 1000));
    expect(texts.slice(10).map(({ form, at }) => [form, (at - 90 * SECOND_MS) / HOUR_MS])).toEqual([
      ['digest', 1],
      ['digest', 2],
      ['digest', 3],
    ]);
  });

  test('sends a digest early for a disabled endpoint, ten times in ten minutes at most', () => {
    let pace = afterText(FRESH_PACE, every(SECOND_MS, 10), 9 * SECOND_MS);
    const waits = every(10 * SECOND_MS, 11).map((offset) => {
      const raisedAt = MINUTE_MS + offset;
      const next = nextText('email', pace, raisedAt, raisedAt);
      pace = afterText(pace, [raisedAt], next.at, next);
      return next.at - raisedAt;
    });
    expect(waits).toEqual([...Array(10).fill(0), HOUR_MS - 10 * SECOND_MS]);
  });

  test('goes back to single alerts after ten quiet minutes', () => {
    const late = 11 * MINUTE_MS;
    expect(textsFor('discord', [...every(0, 50), late]).at(-1)).toEqual({ form: 'single', at: late, count: 1 });
  });

  test('stays inside Telegram’s limits, and tells of each alert within a minute or so', () => {
    const gaps = fc.array(fc.oneof(fc.nat(2000), fc.nat(3 * MINUTE_MS)), { maxLength: 200, size: 'max' });
    const holds = fc.property(gaps, (gapsMs) => {
      let time = 0;
      const raised = gapsMs.map((gap) => (time += gap));
      const texts = textsFor('telegram', raised);
      let told = 0;
      texts.forEach(({ at, count }, index) => {
        expect(at - (texts[index - 1]?.at ?? -Infinity)).toBeGreaterThanOrEqual(SECOND_MS);
        expect(at - (texts[index - 20]?.at ?? -Infinity)).toBeGreaterThan(MINUTE_MS);
        expect(at - (raised[told] ?? NaN)).toBeLessThanOrEqual(70 * SECOND_MS);
        told += count;
      });
    });
    fc.assert(holds, { seed: 3, numRuns: 50 });
  });

  test.for([
    [0, null, 5000],
    [3, null, 40_000],
    [5000, null, 15 * MINUTE_MS],
    [3, 1234.5, 1235],
    [0, -1, SECOND_MS],
    [0, 1e15, HOUR_MS],
  ] as const)('after %i failures and an asked wait of %s waits %i ms', ([failures, asked, waitMs]) => {
    expect(afterFailedText({ ...FRESH_PACE, failures }, asked, 0).retryAt).toBe(waitMs);
  });
});

describe('a highlight', () => {
  const payload = `{"id":9007199254740993,"price":1.10,"a/b":{"~":"x"},"lines":[{"name":"İskender\\n\\u0000\\ud83d"}],
    "paid":false,"note":null,"twice":1,"twice":2,"byKey":{"0":"zero"},"long":"${'😊'.repeat(80)}"}`;

  test.for([
    ['/id', '9007199254740993'],
    ['/price', '1.10'],
    ['/a~1b/~0', 'x'],
    ['/lines/0/name', 'İskender'],
    ['/byKey/0', 'zero'],
    ['/byKey', '{"0":"zero"}'],
    ['/paid', 'false'],
    ['/twice', '2'],
    ['/long', `${'😊'.repeat(49)}…`],
    ['/note', undefined],
    ['/lines/00', undefined],
    ['/lines/length', undefined],
    ['/constructor', undefined],
    ['/id/deeper', undefined],
  ] as const)('at %s reads %s', ([pointer, value]) => {
    expect(highlightsOf(payload, [{ label: 'L', pointer }])).toEqual(value ? [{ label: 'L', value }] : []);
  });
});
