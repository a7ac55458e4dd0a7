import { HonoRequest } from 'hono/request';
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readBody } from '@/api/input';
import { parseInSlices, parseKeepingPayloads } from '@/lib/engine/publish/extract-payload';
import { LiveTraffic } from '@/lib/engine/state/live-traffic';

const MIB = 1024 * 1024;
const PLACE = ['messages', '*', 'payload'];

/** Each look at the time finds it `stepMs` later, and a `sleep` ends at once. */
function mockTime(stepMs) {
  let now = 0;
  const look = vi.spyOn(performance, 'now').mockImplementation(() => (now += stepMs));
  const sleep = vi.spyOn(timers, 'setTimeout').mockResolvedValue(undefined);
  syncBuiltinESMExports();
  onTestFinished(() => {
    for (const spy of [look, sleep]) spy.mockRestore();
    syncBuiltinESMExports();
  });
  return { sleep, move: (ms) => (now += ms) };
}

/** Reads a body of this size, and tells how many whole MiB of it had been taken each time that it gave way. */
async function pausesIn(bytes, { declared }) {
  const whole = Buffer.from(`"${'x'.repeat(bytes - 2)}"`);
  let taken = 0;
  const pull = (stream) =>
    taken < bytes ? stream.enqueue(whole.subarray(taken, (taken = Math.min(bytes, taken + MIB / 4)))) : stream.close();
  const request = new Request('http://localhost/', {
    method: 'POST',
    headers: declared ? { 'content-length': String(bytes) } : {},
    body: new ReadableStream({ pull }, { highWaterMark: 0 }),
    duplex: 'half',
  });
  const pauses = [];
  const giveWay = async () => void pauses.push(Math.floor(taken / MIB));
  const rules = { maxBytes: 8 * MIB, tooLarge: 'batch-too-large' };
  expect(await readBody(new HonoRequest(request), rules, { giveWay })).toHaveLength(bytes - 2);
  return pauses;
}

test.for([true, false])('a body gives way at each MiB past two, and around decoding (length: %s)', async (declared) => {
  expect(await pausesIn(2 * MIB, { declared })).toEqual([]);
  expect(await pausesIn(5 * MIB, { declared })).toEqual([2, 3, 4, 5, 5]);
});

test('large requests wait only beside live traffic, and their senders then take turns', async () => {
  const { sleep, move } = mockTime(0);
  const traffic = new LiveTraffic();
  await traffic.beforeMebibyte('a');
  expect(sleep).not.toHaveBeenCalled();

  traffic.note();
  const order = [];
  await Promise.all([...'aaaab'].map((sender) => traffic.beforeMebibyte(sender).then(() => order.push(sender))));
  expect(order.join('')).toBe('aabaa');
  expect(sleep.mock.calls).toEqual(Array(5).fill([200]));

  move(1000);
  await traffic.beforeMebibyte('a');
  expect(sleep).toHaveBeenCalledTimes(5);
});

test('parsing in slices rests between payloads, and gives the same result or refusal', async () => {
  const { sleep } = mockTime(5);
  const text = '{"messages":[{"payload":{"n": 1.0}},{"payload":["ş\\"😀"]},{"payload":{}}]}';
  expect(await parseInSlices(text, PLACE)).toEqual(parseKeepingPayloads(text, PLACE));
  expect(sleep).toHaveBeenCalledTimes(3);

  const broken = text.replace('{}', '{,}');
  const refusal = await parseInSlices(broken, PLACE).catch((error) => error);
  expect(refusal).toHaveProperty('reason');
  expect(() => parseKeepingPayloads(broken, PLACE)).toThrow(refusal);
});
