import { expect, test } from 'vitest';
import { contractOf } from '@/policy/contract/contract';
import { markdownOf } from '@/policy/contract/markdown';
import { warningsOf } from '@/policy/contract/warnings';
import { wordingOf } from '@/policy/contract/wording';
import { PRESETS } from '@/policy/presets';
import { compilePolicy, policyDocument } from '@/policy/schema';
import { longestOutage } from '@/policy/simulator/longest-outage';
import { scenarioOfMishap } from '@/policy/simulator/mishaps';
import { scenarioOfAtMost } from '@/policy/simulator/scenario';
import { simulate } from '@/policy/simulator/simulate';
import { PUBLISHED_PRESETS as published } from '@/test/cases/presets';
import { LANGUAGES } from '@/text/translator';

const pageOf = (name, language) => markdownOf(contractOf(name, PRESETS[name], language));

test('the presets are the published ones, and valid', () => {
  expect(PRESETS).toStrictEqual(published);
  for (const document of Object.values(PRESETS)) expect(policyDocument.parse(document)).toEqual(document);
});

/** For each value with a digit in it, the English and the Turkish words that state it. */
const STATED = {
  muditapos: {
    timeout: ['within 10 s', '10 sn içinde'],
    'success.0': ['answers `200`', '`200` yanıtı verirse'],
    'retry.attempts': ['up to 3 attempts over 2 min', '2 dk içinde en çok 3 kez'],
    'retry.first': ['wait is 1 min', '1 dk beklenir'],
    'retry.factor': ['Each wait is', 'her seferinde'],
  },
  iletiniz: {
    timeout: ['within 10 s', '10 sn içinde'],
    'success.0': ['answers `2xx`', '`2xx` yanıtı verirse'],
    'permanent.0': ['An answer of `3xx`', '`3xx` veya'],
    'permanent.1': ['`4xx` ends the delivery', '`4xx` yanıtı teslimatı hemen bitirir'],
    'retry.attempts': ['up to 5 attempts over 15 s', '15 sn içinde en çok 5 kez'],
    'retry.first': ['first wait is 1 s', 'İlk bekleme 1 sn'],
    'retry.factor': ['is 2 times', 'öncekinin 2 katı'],
    'retry.jitter': ['by up to 10%', 'en çok %10 oranında'],
    'disable.consecutiveDead': ['50 deliveries in a row', 'Art arda 50 teslimat'],
  },
  restomenum: {
    timeout: ['within 10 s', '10 sn içinde'],
    'success.0': ['answers `2xx`', '`2xx` yanıtı verirse'],
    'retry.attempts': ['up to 20 attempts over 11 h 25 min 10 s', '11 sa 25 dk 10 sn içinde en çok 20 kez'],
    'retry.first': ['first wait is 10 s', 'İlk bekleme 10 sn'],
    'retry.factor': ['is 2 times', 'öncekinin 2 katı'],
    'retry.max': ['the one before, up to 1 h', 've en çok 1 sa olur'],
    'retry.ceiling': ['older than 24 h', 'yaşı 24 sa sınırını'],
    'breaker.consecutiveDead': ['10 deliveries in a row', 'Art arda 10 teslimat'],
    'breaker.window': ['last 15 min', 'Son 15 dk'],
    'breaker.minAttempts': ['at least 20 attempts', 'en az 20 deneme'],
    'breaker.failureRate': ['reached 90%', 'oranı %90'],
    'breaker.cooldown': ['After 5 min', '5 dk sonra tek bir'],
    'breaker.maxCooldown': ['that time, up to 1 h', 'süre en çok 1 sa'],
    'disable.openFor': ['open for 72 h', 'aralıksız 72 sa'],
    'cap.maxDelay': ['more than 10 min away', 'gecikme 10 dk'],
    'cap.classes.0.perMinute': ['`category.*` | 60 |', '`category.*` | 60 |'],
    'cap.classes.1.perMinute': ['`*` | 120 |', '`*` | 120 |'],
  },
};

function numbersIn(value, path = []) {
  if (typeof value === 'object') return Object.entries(value).flatMap(([key, each]) => numbersIn(each, [...path, key]));
  return /\d/.test(String(value)) ? [path.join('.')] : [];
}

test.for(Object.keys(STATED))('the contract of %s states every number of its preset, in both languages', (name) => {
  expect(Object.keys(STATED[name])).toEqual(numbersIn(published[name]));
  for (const [english, turkish] of Object.values(STATED[name])) {
    expect(pageOf(name, 'en')).toContain(english);
    expect(pageOf(name, 'tr')).toContain(turkish);
  }
});

test('a contract gives the way back, the notices and the advice to de-duplicate, and no rule that the policy lacks', () => {
  expect(pageOf('restomenum', 'en')).toMatch(/Activate.*Test that succeeds[^]*delivery\.throttled[^]*de-duplicate/);
  expect(pageOf('iletiniz', 'en')).not.toMatch(/Test that succeeds|delivery\.degraded|delivery\.throttled/);
  expect(pageOf('muditapos', 'en')).toMatch(/no breaker[^]*never disables[^]*no cap[^]*de-duplicate/);
});

test('times are exact', () => {
  const times = [0, 1, 90_500, 72 * 3_600_000, 30 * 86_400_000 + 1000];
  expect(times.map(wordingOf('en').time)).toEqual(['0 s', '0.001 s', '1 min 30.5 s', '72 h', '30 d 1 s']);
  expect(wordingOf('tr').time(90_500)).toBe('1 dk 30,5 sn');
});

const SOUND = { timeout: '10s', success: ['2xx'], retry: { attempts: 5, first: '1m' } };
const breaker = { consecutiveDead: 5, cooldown: '30m', whileOpen: 'hold' };
const cap = (maxDelay, ...types) => ({
  maxDelay,
  classes: types.map((type, index) => ({ name: `class${index}`, types: [type], perMinute: 10 })),
});

test.for([
  ['retry.ceiling', 'only 3 of 5 attempts', { retry: { ...SOUND.retry, ceiling: '5m' } }],
  ['success', '`200` does not count', { success: ['204'] }],
  ['success', '`5xx` counts as success', { success: ['2xx', '5xx'] }],
  ['permanent', 'only restarting', { permanent: ['503'] }],
  ['retry.retryAfter', '`429` is permanent', { permanent: ['4xx'], retry: { ...SOUND.retry, retryAfter: true } }],
  ['breaker.cooldown', 'outlasts the ceiling', { breaker, retry: { ...SOUND.retry, ceiling: '20m' } }],
  ['breaker.whileOpen', 'can lose more', { breaker: { ...breaker, whileOpen: 'skip' } }],
  ['disable.openFor', 'before its first probe', { breaker, disable: { openFor: '10m', onTime: true } }],
  ['disable.consecutiveDead', 'never gets to open', { breaker, disable: { consecutiveDead: 5 } }],
  ['cap.classes[1]', 'never applies', { cap: cap('5m', 'order.*', 'order.created') }],
  ['cap.maxDelay', 'under a minute', { cap: cap('30s', '*') }],
  ['cap.maxDelay', 'no time to retry', { cap: cap('1h', '*'), retry: { ...SOUND.retry, ceiling: '20m' } }],
] as const)('a policy that undoes itself gets a warning at %s: %s', ([path, text, changes]) => {
  const policy = compilePolicy(policyDocument.parse({ ...SOUND, ...changes }));
  expect(warningsOf(policy, 'en')).toEqual([{ path, text: expect.stringContaining(text) }]);
  expect(warningsOf(policy, 'tr')).toEqual([{ path, text: expect.not.stringContaining(text) }]);
});

test.for(LANGUAGES)('of the presets, only restomenum-legacy gets a warning (%s)', (language) => {
  const warned = Object.keys(PRESETS).filter((name) => warningsOf(compilePolicy(PRESETS[name]), language).length > 0);
  expect(warned).toEqual(['restomenum-legacy']);
});

test.for(Object.keys(PRESETS))('%s survives its longest outage, and not a millisecond more', (name) => {
  const policy = compilePolicy(PRESETS[name]);
  const lostIn = (lengthMs) => {
    const document = scenarioOfMishap({ kind: 'outage', lengthMs }, { type: 'order.created', everyMs: 60_000 });
    const { dead, skipped, dropped } = simulate(policy, scenarioOfAtMost(10_000).parse(document)).deliveries;
    return dead + skipped + dropped;
  };
  const { lengthMs, orMore } = longestOutage(policy);
  expect([orMore, lostIn(lengthMs)]).toEqual([false, 0]);
  expect(lostIn(lengthMs + 1)).toBeGreaterThan(0);
});

test('where a code and its class are listed apart, the contract says which wins', () => {
  const page = (changes, language = 'en') => markdownOf(contractOf('mine', { ...SOUND, ...changes }, language));
  const conflict = { success: ['2xx', '409'], permanent: ['4xx'] };
  expect(page(conflict)).toMatch(/An answer of `4xx` \(other than `409`\) ends[^]*so `409` is a success/);
  expect(page(conflict, 'tr')).toMatch(/`4xx` \(`409` hariç\) yanıtı[^]*`409` başarı sayılır/);
  expect(page({ permanent: ['204'] })).toMatch(/answers `2xx` \(other than `204`\)[^]*so `204` ends the delivery/);
  expect(page({ success: ['2xx', '200'], permanent: ['4xx', '404'] })).not.toMatch(/other than|outranks/);
  expect(page({ success: ['2xx', '410'], disable: { onGone: true } })).toContain('never disables');
});
