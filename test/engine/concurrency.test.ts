import { expect } from 'vitest';
import { healthOf, publishMany, tallyOf, widenThenHang } from '@/test/support/deliveries';
import { slowReceiver } from '@/test/support/slow-receiver';
import { test } from '@/test/support/world';

const backlogOf = (world, { path }) => world.succeed('GET', `${path}/backlog`);

test('a receiver that handles two at a time runs each of a burst once, and its backlog goes when it was said to', async ({
  world,
}) => {
  const endpoint = await world.endpoint({ policy: 'muditapos' });
  const receiver = slowReceiver(world, endpoint, { workers: 2, workMs: 1500 });
  await publishMany(world, endpoint, 60);
  await receiver.pass(15_000);
  expect((await healthOf(world, endpoint)).concurrency).toBeLessThan(8);
  const backlog = await backlogOf(world, endpoint);
  expect(backlog).toMatchObject({ due: { count: 41, exact: true }, heldBy: 'receiver' });

  await receiver.pass();
  expect(await tallyOf(world, endpoint)).toEqual({ succeeded: 60 });
  expect(endpoint.requests).toHaveLength(60);
  expect(Math.abs(Date.parse(backlog.goneAt) - world.clock.now())).toBeLessThan(5000);
  expect(await backlogOf(world, endpoint)).toEqual({ due: { count: 0, exact: true }, heldBy: null, goneAt: null });
});

test.for([16, 64])('a receiver that takes a second for any number has %i within ten', async (most, { world }) => {
  const endpoint = await world.endpoint({ policy: 'muditapos', maxConcurrency: most });
  const receiver = slowReceiver(world, endpoint, { workMs: 1000 });
  await publishMany(world, endpoint, 400);
  await receiver.pass(7000);
  expect(receiver.open).toHaveLength(most);
  expect((await healthOf(world, endpoint)).concurrency).toBe(most);
  expect((await backlogOf(world, endpoint)).heldBy).toBe('maxConcurrency');
});

test('another worker starts from what was found, which says nothing of another endpoint', async ({ world }) => {
  const [endpoint, other] = [await world.endpoint({ policy: 'muditapos' }), await world.endpoint()];
  const receiver = slowReceiver(world, endpoint, { workers: 2, workMs: 1500 });
  await publishMany(world, endpoint, 15);
  await receiver.pass();
  const { concurrency } = await healthOf(world, endpoint);
  expect(concurrency).toBeGreaterThan(1);
  expect((await healthOf(world, other)).concurrency).toBe(1);

  await world.stopWorkers();
  await world.addWorker();
  await publishMany(world, endpoint, 20);
  await receiver.pass(0);
  expect(receiver.open).toHaveLength(concurrency);
});

test('what was found is forgotten with the URL, and kept through other edits', async ({ world }) => {
  const endpoint = await world.endpoint();
  await widenThenHang(world, endpoint);
  const after = async (changes) => (await world.succeed('PATCH', endpoint.path, changes)).health.concurrency;
  expect(await after({ maxConcurrency: 4 })).toBe(4);
  expect(await after({ maxConcurrency: 16 })).toBe(16);
  expect(await after({ url: `${endpoint.origin}/new` })).toBe(1);
});

test('requests that time out are not replaced, and a quick answer widens it again', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'muditapos' });
  const before = await widenThenHang(world, endpoint);
  await publishMany(world, endpoint, 40);
  await expect.poll(() => endpoint.requests.length).toBe(before + 16);
  await world.jump('10s');
  await expect.poll(() => endpoint.requests.length).toBe(before + 17);
  expect((await healthOf(world, endpoint)).concurrency).toBe(1);
  endpoint.requests[before + 16].response.end();
  await expect.poll(() => endpoint.requests.length).toBe(before + 21);
});

test('a backlog names the setting that holds it, and has no end while its endpoint is paused', async ({ world }) => {
  const throttled = await world.endpoint({ throttleRate: 2 });
  await publishMany(world, throttled, 22);
  await world.settle();
  const inSeconds = (seconds) => new Date(world.clock.now() + seconds * 1000).toISOString();
  expect(await backlogOf(world, throttled)).toMatchObject({ heldBy: 'throttleRate', goneAt: inSeconds(10) });
  await world.succeed('PATCH', throttled.path, { paused: true });
  expect(await backlogOf(world, throttled)).toMatchObject({ due: { count: 20 }, heldBy: null, goneAt: null });

  const ordered = await world.endpoint({ ordered: true });
  const receiver = slowReceiver(world, ordered, { workMs: 2000 });
  await publishMany(world, ordered, 6);
  await receiver.pass(2000);
  expect(await backlogOf(world, ordered)).toMatchObject({ heldBy: 'ordered', goneAt: inSeconds(10) });
});
