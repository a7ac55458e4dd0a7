import { expect } from 'vitest';
import { attemptTimesOf, deliveriesOf, publishMany, tallyOf } from '@/test/support/deliveries';
import { test } from '@/test/support/world';

test('throttleRate lets that many go in a second', async ({ world }) => {
  const endpoint = await world.endpoint({ throttleRate: 5 });
  await publishMany(world, endpoint, 12);
  await world.advance('999ms');
  expect(endpoint.requests).toHaveLength(5);
  await world.advance('1ms');
  expect(endpoint.requests).toHaveLength(10);
  await world.advance('1s');
  expect(endpoint.requests).toHaveLength(12);
});

test('an endpoint gets as many requests at once as maxConcurrency allows, once it has answered', async ({ world }) => {
  const endpoint = await world.endpoint({ maxConcurrency: 3, answers: [200, 'hang'] });
  await publishMany(world, endpoint, 20);
  await expect.poll(() => endpoint.requests.length).toBe(4);
  endpoint.requests[1].response.end();
  await expect.poll(() => tallyOf(world, endpoint)).toEqual({ succeeded: 2, pending: 18 });
  await expect.poll(() => endpoint.requests.length).toBe(5);
});

test('200 messages for an endpoint that hangs do not delay one for a quick endpoint', async ({ world }) => {
  const hanging = await world.endpoint({ answers: 'hang', filterTypes: ['slow'] });
  const quick = await world.endpoint({ app: hanging.appId, filterTypes: ['quick'] });
  await publishMany(world, hanging, 200, 'slow');
  await hanging.nextRequest();
  await world.publish('quick');
  // The clock stands still, so no deadline has freed anything.
  await quick.nextRequest();
  expect(hanging.requests).toHaveLength(1);
});

test.for([
  ['120', 120],
  ['a date', 600],
  ['9999999999', 3600],
  ['soon', 5],
  ['-1', 5],
])('a 429 with Retry-After of %s is tried again after %i s', async ([header, seconds], { world }) => {
  world.ctx.random = () => 0.5;
  const retryAfter = header === 'a date' ? new Date(world.clock.now() + 600_000).toUTCString() : header;
  const endpoint = await world.endpoint({ answers: [{ status: 429, headers: { 'retry-after': retryAfter } }, 200] });
  await world.publish('order.created');
  await world.settle();
  await world.publish('order.created');
  await world.advance('2h');
  const [limited, next] = await deliveriesOf(world, endpoint);
  expect(await attemptTimesOf(world, limited)).toEqual([0, seconds]);
  expect(await attemptTimesOf(world, next)).toEqual([seconds === 5 ? 1 : seconds]);
});

test('a receiver that takes 5 a second gets everything after a ten-minute outage', async ({ world }) => {
  const endpoint = await world.endpoint({ answers: 503 });
  await publishMany(world, endpoint, 100);
  await world.advance('10m');
  const taken = new Map();
  endpoint.answerWith(() => {
    const second = Math.floor(world.clock.now() / 1000);
    taken.set(second, (taken.get(second) ?? 0) + 1);
    return taken.get(second) > 5 ? 429 : 200;
  });
  await world.advance('1h');
  expect(await tallyOf(world, endpoint)).toEqual({ succeeded: 100 });
});

test('a payload too large to be read with its page arrives whole', async ({ world }) => {
  const endpoint = await world.endpoint({ format: 'payload' });
  const payload = { text: 'ğ'.repeat(500_000) };
  await world.publish('order.created', payload);
  expect((await endpoint.nextRequest()).body).toBe(JSON.stringify(payload));
});
