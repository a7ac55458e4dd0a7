import { expect, test } from 'vitest';
import { initialHealth } from '@/policy/health';
import { PRESETS } from '@/policy/presets';
import { CYCLE, inPriorityOrder } from '@/policy/priority';
import { compilePolicy } from '@/policy/schema';
import { play } from '@/policy/simulator/run';
import { scenarioOfAtMost } from '@/policy/simulator/scenario';
import { settingOf } from '@/policy/simulator/simulate';
import { planTurn } from '@/policy/turn';

const many = (priority, count = 40) => Array.from({ length: count }, (_, n) => ({ priority, n }));
const PLACES = [...Array(CYCLE).keys()];

test.for([
  [['high', 'normal', 'low'], { high: 12, normal: 3, low: 1 }],
  [['high', 'normal'], { high: 12, normal: 4 }],
  [['high', 'low'], { high: 15, low: 1 }],
  [['normal', 'low'], { normal: 15, low: 1 }],
])('any sixteen requests are shared among %j, each in its own order', ([priorities, shares]) => {
  for (const place of PLACES) {
    const going = inPriorityOrder(priorities.flatMap((priority) => many(priority)).reverse(), place).slice(0, CYCLE);
    for (const [priority, share] of Object.entries(shares))
      expect(going.filter((one) => one.priority === priority)).toEqual(many(priority).reverse().slice(0, share));
  }
});

test('a high one goes first or second, however many others are older', () => {
  const due = [...many('low', 5000), ...many('normal', 5000), ...many('high', 1)];
  for (const place of PLACES) {
    const going = inPriorityOrder(due, place);
    expect(new Set(going).size).toBe(due.length);
    expect(going.indexOf(due.at(-1))).toBeLessThan(2);
  }
});

test('redeliveries go before every priority and recoveries after, and an ordered endpoint ignores it', () => {
  const pending = [
    ['recovery', 'normal'],
    ['recovery', 'high'],
    ['first', 'low'],
    ['first', 'normal'],
    ['held', 'high'],
    ['bypass', 'low'],
  ].map(([track, priority], id) => ({ id, track, priority, kind: 'message', createdAt: 0, dueAt: id }));
  const sent = (ordered, rows) =>
    planTurn(
      {
        policy: compilePolicy(PRESETS.standard),
        health: { ...initialHealth, capacity: { limit: 16, place: 0 } },
        pace: { maxConcurrency: 16, throttleRate: null, ordered },
        recentSends: [],
        inFlight: { all: 0, recoveries: 0, keys: [] },
        pending: rows,
      },
      100,
    ).send.map(({ id }) => id);
  expect(sent(false, pending)).toEqual([5, 4, 3, 2, 1, 0]);
  const keyed = pending.map((row) => ({ ...row, place: { key: `key-${row.id}`, seq: row.id, firstSeq: row.id } }));
  expect(sent(true, keyed)).toEqual([5, 2, 3, 4, 0, 1]);
});

test('in a scenario, a high row that is published last is tried first, and the lower rows are not passed over', () => {
  const traffic = [
    { type: 'campaign.sent', count: 50, priority: 'low' },
    { type: 'order.created', count: 50, priority: ' High' },
  ];
  const tried = [];
  const setting = settingOf(scenarioOfAtMost(100).parse({ traffic }));
  play(compilePolicy(PRESETS.standard), setting, ({ kind, id }) => kind === 'attempt' && tried.push(id));
  expect(tried.slice(0, 17)).toEqual([...Array.from({ length: 15 }, (_, n) => 50 + n), 0, 65]);
});
