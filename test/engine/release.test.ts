import { expect } from 'vitest';
import { whileLocked } from '@/test/support/database';
import { test } from '@/test/support/world';

const LANE = `
  select worker_id as holder, wake_at as timer,
    xmin::text = (select xmin::text from teslim.finished_delivery where app_id = $1 order by finished_at desc limit 1) as "withOutcome"
  from teslim.lane where app_id = $1`;

const laneOf = async ({ ctx }, { appId }) => (await ctx.db.sql(LANE, [appId]))[0];

const stateOf = (world, { id }) => world.workers[0].lanes.lanes.get(id)?.state;

/** An endpoint whose only delivery is out as bulk work, since a starting worker has found it with no job. */
async function lastOut(world, fields = {}) {
  const endpoint = await world.endpoint({ answers: ['hang', 200], ...fields });
  await world.stopWorkers();
  await world.publish('order.created');
  await world.ctx.db.sql('delete from teslim_queue._private_jobs');
  await world.addWorker();
  const { response } = await endpoint.nextRequest();
  await expect.poll(() => stateOf(world, endpoint)).toMatchObject({ is: 'waiting' });
  return { endpoint, response };
}

test('a bulk lane lets go in the commit of its last success', async ({ world }) => {
  const { endpoint, response } = await lastOut(world);
  response.end();
  await world.settle();
  expect(await laneOf(world, endpoint)).toEqual({ holder: null, timer: null, withOutcome: true });
  expect(stateOf(world, endpoint)).toBeUndefined();
  const [{ readFrom }] = await world.ctx.db.sql('select read_from as "readFrom" from teslim.lane where app_id = $1', [
    endpoint.appId,
  ]);
  expect(readFrom).toEqual(new Date(world.ctx.clock.now()));
});

test('a last success frees no lane that another worker has taken meanwhile', async ({ world }) => {
  const { endpoint, response } = await lastOut(world);
  await world.ctx.db.sql(`update teslim.lane set worker_id = 'another' where app_id = $1`, [endpoint.appId]);
  response.end();
  await expect.poll(() => stateOf(world, endpoint)).toBeUndefined();
  expect(await laneOf(world, endpoint)).toMatchObject({ holder: 'another' });
  expect(await world.ctx.db.sql('select from teslim.pending_delivery')).toEqual([]);
});

test('a lane with a rate lets go by itself, and leaves its latest sends behind', async ({ world }) => {
  const { endpoint, response } = await lastOut(world, { throttleRate: 5 });
  const sentAt = world.ctx.clock.now();
  response.end();
  await world.settle();
  expect(await laneOf(world, endpoint)).toEqual({ holder: null, timer: null, withOutcome: false });
  const [{ sends }] = await world.ctx.db.sql('select recent_sends as sends from teslim.lane where app_id = $1', [
    endpoint.appId,
  ]);
  expect(sends).toEqual([[sentAt, 1]]);
});

test('a lane that was marked, with no word of it, looks again after its last success', async ({ world }) => {
  const { endpoint, response } = await lastOut(world);
  const { lanes } = world.workers[0];
  const { wake } = lanes;
  lanes.wake = () => {};
  await world.publish('order.paid');
  await world.ctx.db.sql('update teslim.lane set woken = true where app_id = $1', [endpoint.appId]);
  response.end();
  expect((await endpoint.nextRequest()).headers['teslim-event-type']).toBe('order.paid');
  lanes.wake = wake;
});

test('a message that comes while the last success is being committed is sent', async ({ world }) => {
  const { endpoint, response } = await lastOut(world);
  const { appId } = endpoint;
  await whileLocked(world, 'select from teslim.lane where app_id = $1 for no key update', [appId], async () => {
    response.end();
    await expect.poll(() => stateOf(world, endpoint).is).toBe('releasing');
    await world.publish('order.paid');
    await expect.poll(() => stateOf(world, endpoint)).toMatchObject({ is: 'releasing', again: true });
  });
  await world.settle();
  expect(endpoint.requests).toHaveLength(2);
});

test('an answer that the policy has meanwhile stopped accepting keeps its timer', async ({ world }) => {
  const { endpoint, response } = await lastOut(world, { policy: 'standard' });
  await world.ctx.db.sql(`update teslim.endpoint set policy = 'muditapos' where app_id = $1`, [endpoint.appId]);
  response.writeHead(204).end();
  await world.settle();
  expect(await laneOf(world, endpoint)).toMatchObject({ holder: null, timer: expect.any(Date) });
});
