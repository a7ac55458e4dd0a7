import fc from 'fast-check';
import { expect, test } from 'vitest';
import { check, describeMistake } from '@/policy/mistakes';
import { matchesPattern } from '@/policy/patterns';
import { parseRetryAfter } from '@/policy/retry-after';
import { policyDocument } from '@/policy/schema';
import { parseDuration } from '@/policy/time';
import { portalText } from '@/text/refusals';

const RUNS = { seed: 20_261, numRuns: 500 };
const UNITS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const padding = fc.constantFrom('', ' ', '\t', '\r\n');

test('a duration is its number times its unit, in any letter case and with stray spaces', () => {
  const unit = fc.mixedCase(fc.constantFrom(...Object.keys(UNITS)));
  fc.assert(
    fc.property(fc.nat(99_999), fc.nat(999), unit, padding, fc.constantFrom('', ' '), (whole, part, name, pad, gap) => {
      const unitMs = UNITS[name.toLowerCase()];
      expect(parseDuration(`${pad}${whole}${gap}${name}${pad}`)).toBe(whole * unitMs);
      const decimal = `${whole}.${String(part).padStart(3, '0')}${name}`;
      expect(parseDuration(decimal)).toBe(whole * unitMs + Math.round((part * unitMs) / 1000));
    }),
    RUNS,
  );
});

test('what is no duration is never read as one', () => {
  const junk = ['', '5', 's', '-5s', '1,5h', '1e3s', '1h30m', '5 weeks', '1.s', '5constructor', `${'9'.repeat(20)}d`];
  expect(junk.filter((text) => parseDuration(text) !== null)).toEqual([]);
});

test('a pattern matches what the regular expression with .+ for each star matches', () => {
  const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
  let matches = 0;
  fc.assert(
    fc.property(textOf('a', 'b', '.', '*', '*'), textOf('a', 'b', '.'), (pattern, type) => {
      const expected = new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.+')}$`).test(type);
      expect(matchesPattern(pattern, type)).toBe(expected);
      matches += Number(expected);
    }),
    { ...RUNS, numRuns: 5000 },
  );
  expect(matches).toBeGreaterThan(200);
});

test("Retry-After gives the same wait as seconds and as each of HTTP's three dates, from none to an hour", () => {
  const nowSeconds = fc.integer({ min: Date.UTC(2000, 0) / 1000, max: Date.UTC(2120, 0) / 1000 });
  const weekdays = new Intl.DateTimeFormat('en', { weekday: 'long', timeZone: 'UTC' });
  fc.assert(
    fc.property(nowSeconds, fc.integer({ min: -2000, max: 5000 }), padding, (now, ahead, pad) => {
      const date = new Date((now + ahead) * 1000);
      const [weekday, day, month, year, time] = date.toUTCString().split(/,? /);
      const headers = [
        String(Math.max(ahead, 0)),
        date.toUTCString(),
        `${weekdays.format(date)}, ${day}-${month}-${year.slice(2)} ${time} GMT`,
        `${weekday} ${month} ${day.replace(/^0/, ' ')} ${time} ${year}`,
      ];
      for (const header of headers)
        expect(parseRetryAfter(pad + header + pad, now * 1000), header).toBe(Math.min(Math.max(ahead, 0), 3600) * 1000);
    }),
    RUNS,
  );
});

test('a Retry-After of junk is ignored, and an endless one is an hour', () => {
  const junk = ['', '-1', '1.5', '1e3', '5s', 'soon', '2026-01-01T00:00:00Z', 'Thu, 01 Foo 2026 00:00:00 GMT'];
  expect(junk.filter((header) => parseRetryAfter(header, 0) !== null)).toEqual([]);
  expect(parseRetryAfter('9'.repeat(400), 0)).toBe(3_600_000);
});

const SOUND = { timeout: '10s', success: ['2xx'], retry: { attempts: 3, first: '1s' } };
const BREAKER = { consecutiveDead: 5, cooldown: '1m', whileOpen: 'hold' };
const CLASS = { name: 'all', types: ['*'], perMinute: 10 };
const retry = (fields) => ({ retry: { ...SOUND.retry, ...fields } });
const breaker = (fields) => ({ breaker: { ...BREAKER, ...fields } });
const cap = (...classes) => ({ cap: { maxDelay: '1m', classes } });

test.for([
  [{ timeout: undefined }, 'timeout: is needed'],
  [{ timeout: 10 }, 'timeout: must be a number and a unit'],
  [{ timeout: '3m' }, 'timeout: must be from 1ms to 2m'],
  [{ retries: 3 }, 'retries: is not a known field'],
  [{ success: [] }, 'success: must list at least 1'],
  [{ success: '2xx' }, 'success: must be a list'],
  [{ success: ['2xx', 200] }, 'success[1]: must be a status code such as "200"'],
  [{ permanent: ['2xx'] }, 'permanent[0]: is listed under "success" too'],
  [{ retry: [] }, 'retry: must be an object'],
  [retry({ attempts: 0 }), 'retry.attempts: must be at least 1'],
  [retry({ attempts: 1001, max: '1h' }), 'retry.attempts: must be at most 1,000'],
  [retry({ attempts: 2.5 }), 'retry.attempts: must be a whole number'],
  [retry({ attempts: '3' }), 'retry.attempts: must be a number, without the quotes'],
  [retry({ attempts: 40 }), 'retry.max: is needed, because the waits would grow past 30d'],
  [retry({ max: '500ms' }), 'retry.max: must not be shorter than "first"'],
  [retry({ waits: ['1s'] }), 'retry.attempts: cannot stand beside "waits"'],
  [retry({ jitter: 20 }), 'retry.jitter: must be at most 1'],
  [retry({ retryAfter: 'yes' }), 'retry.retryAfter: must be true or false'],
  [{ retry: { waits: ['1s', '0s'] } }, 'retry.waits[1]: must be from 1ms to 30d'],
  [breaker({ consecutiveDead: undefined }), 'breaker.consecutiveDead: is needed, or else "window"'],
  [breaker({ window: '5m' }), 'breaker.minAttempts: is needed'],
  [breaker({ window: '5m', minAttempts: 5, failureRate: 0 }), 'breaker.failureRate: must be more than 0'],
  [breaker({ maxCooldown: '1s' }), 'breaker.maxCooldown: must not be shorter than "cooldown"'],
  [breaker({ whileOpen: 'drop' }), 'breaker.whileOpen: must be "skip" or "hold"'],
  [{ disable: { openFor: '1h' } }, 'disable.openFor: needs a "breaker"'],
  [{ disable: { onTime: true } }, 'disable.onTime: needs "openFor"'],
  [cap(CLASS, CLASS), 'cap.classes: must each have a name of their own'],
  [cap({ ...CLASS, types: ['order created'] }), 'cap.classes[0].types[0]: must be an event type'],
] as const)('a bad policy is refused with its cause: %j', ([changes, cause]) => {
  const { mistakes } = check(policyDocument, { ...SOUND, ...changes });
  expect(mistakes.map(describeMistake)).toEqual([expect.stringContaining(cause)]);
  expect(mistakes[0].reason).not.toBe('invalid');
  expect(portalText('tr', mistakes[0].reason, mistakes[0].params)).not.toMatch(/\b(must|is|needs|cannot|or)\b/);
});
