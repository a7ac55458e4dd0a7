import { expect, onTestFinished, vi } from 'vitest';
import { test } from '@/test/support/world';

/** Keeps the timers that end a linger from running, for the test to call. */
function catchLingers() {
  const ends = [];
  const { setTimeout: real } = globalThis;
  const spy = vi.spyOn(globalThis, 'setTimeout').mockImplementation((run, ms, ...rest) => {
    if (!new Error().stack.includes('Dispatcher.linger')) return real(run, ms, ...rest);
    ends.push(run);
    return real(() => {}, ms);
  });
  onTestFinished(() => spy.mockRestore());
  return ends;
}

const until = (read) => expect.poll(read, { interval: 5, timeout: 20_000 });

const holderOf = async ({ ctx }, { id }) =>
  (await ctx.db.sql('select worker_id from teslim.lane where endpoint_id = $1', [id]))[0].worker_id;

/** An endpoint whose lane lingers after one message. `settle` would end that. */
async function lingering(world) {
  const endpoint = await world.endpoint();
  await world.settle();
  const ends = catchLingers();
  await world.publish('order.created');
  await until(() => ends.length).toBe(1);
  return { endpoint, ends };
}

test('a worker that is alone keeps a lane for the next message, and lets it go when none comes', async ({ world }) => {
  const { endpoint, ends } = await lingering(world);
  const { lanes } = world.workers[0].lanes;
  const lane = lanes.get(endpoint.id);
  expect(await holderOf(world, endpoint)).not.toBeNull();

  await world.publish('order.created');
  await until(() => ends.length).toBe(2);
  expect(endpoint.requests).toHaveLength(2);
  expect(lanes.get(endpoint.id)).toBe(lane);

  ends[1]();
  await until(() => lanes.size).toBe(0);
  expect(await holderOf(world, endpoint)).toBeNull();
});

test('a lane that lingers sends with a header that was changed meanwhile, and obeys a hold', async ({ world }) => {
  const { endpoint } = await lingering(world);
  await world.succeed('PUT', `${endpoint.path}/headers`, { headers: { 'x-key': 'new' } });
  await world.publish('order.created');
  await until(() => endpoint.requests[1]?.headers['x-key']).toBe('new');

  await world.succeed('PUT', '/hold', { reason: 'A bad deploy' });
  await world.publish('order.created');
  await world.settle();
  expect(endpoint.requests).toHaveLength(2);
});

test('a worker that stops gives up a lane that lingers', async ({ world }) => {
  const { endpoint } = await lingering(world);
  await world.stopWorkers();
  expect(await holderOf(world, endpoint)).toBeNull();
});

test('beside another worker, no lane lingers', async ({ world }) => {
  const endpoint = await world.endpoint();
  await world.addWorker();
  await until(() => world.workers.some(({ lanes }) => lanes.alone)).toBe(false);
  const ends = catchLingers();
  await world.publish('order.created');
  await until(() => endpoint.requests.length).toBe(1);
  await until(() => holderOf(world, endpoint)).toBeNull();
  expect(ends).toEqual([]);
});
