import { expect } from 'vitest';
import { allAttempts, deliveriesOf, healthOf, publishMany, tallyOf } from '@/test/support/deliveries';
import { test } from '@/test/support/world';

const deleteJobs = (world) => world.ctx.db.sql('delete from teslim_queue._private_jobs');

test('the sweeper sends a retry whose job row was deleted', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'muditapos', answers: [500, 200] });
  await world.publish('order.created');
  await world.settle();
  await deleteJobs(world);
  await world.jump('60s');
  await world.workers[0].sweep();
  await world.settle();
  expect(await tallyOf(world, endpoint)).toEqual({ succeeded: 1 });
});

test('the sweeper sends a new delivery whose job row was deleted, and one whose worker died holding its lane', async ({
  world,
}) => {
  const lost = await world.endpoint();
  const orphaned = await world.endpoint({ app: lost.appId });
  await world.stopWorkers();
  await world.publish('order.created');
  await deleteJobs(world);
  await world.ctx.db.sql(`update teslim.lane set worker_id = 'dead' where endpoint_id = $1`, [orphaned.id]);
  await world.addWorker();
  await world.settle();
  expect([lost.requests.length, orphaned.requests.length]).toEqual([1, 1]);
});

test('a worker that has lost its lane counts a failed attempt and changes nothing else', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'iletiniz', answers: 'hang' });
  await world.publish('order.created');
  const { response } = await endpoint.nextRequest();
  await world.ctx.db.sql(`update teslim.lane set worker_id = 'other'`);
  response.writeHead(404).end();
  await expect.poll(async () => (await allAttempts(world)).length).toBe(1);
  expect(await deliveriesOf(world, endpoint)).toMatchObject([{ status: 'pending', attemptCount: 1 }]);
  expect(await healthOf(world, endpoint)).toMatchObject({ state: 'healthy' });
});

test('a success ends its delivery even after the lane was lost, so that it is not sent again', async ({ world }) => {
  const endpoint = await world.endpoint({ answers: 'hang' });
  await world.publish('order.created');
  const { response } = await endpoint.nextRequest();
  await world.ctx.db.sql(`update teslim.lane set worker_id = 'other'`);
  response.end();
  await expect.poll(async () => (await allAttempts(world)).length).toBe(1);
  expect(await deliveriesOf(world, endpoint)).toMatchObject([{ status: 'succeeded', attemptCount: 1 }]);
});

test('a graceful stop lets a request finish and records it', async ({ world }) => {
  const endpoint = await world.endpoint({ answers: ['hang', 200], maxConcurrency: 1 });
  await publishMany(world, endpoint, 2);
  const { response } = await endpoint.nextRequest();
  const stopped = world.stopWorkers(60_000);
  response.end();
  await stopped;
  expect(await tallyOf(world, endpoint)).toEqual({ succeeded: 1, pending: 1 });

  await world.addWorker();
  await world.settle();
  expect([await tallyOf(world, endpoint), endpoint.requests.length]).toEqual([{ succeeded: 2 }, 2]);
});

test('a request that a stop cuts short is no attempt', async ({ world }) => {
  const endpoint = await world.endpoint({ answers: ['hang', 200] });
  await world.publish('order.created');
  await endpoint.nextRequest();
  await world.stopWorkers(0);
  expect(await deliveriesOf(world, endpoint)).toMatchObject([{ status: 'pending', attemptCount: 0 }]);
  await world.addWorker();
  expect((await endpoint.nextRequest()).headers['teslim-attempt']).toBe('1');
});

test('a response with a NUL and bytes that are no text is one recorded success', async ({ world }) => {
  const bytes = Buffer.from('6f6b00fffe', 'hex');
  const endpoint = await world.endpoint({ answers: { status: 200, body: bytes } });
  await world.publish('order.created');
  await world.advance('1h');
  expect([await tallyOf(world, endpoint), endpoint.requests.length]).toEqual([{ succeeded: 1 }, 1]);
  expect(Buffer.from((await allAttempts(world))[0].responseHead)).toEqual(bytes);
});

test('one outcome that cannot be stored stops no other delivery, and is stored later without being sent again', async ({
  world,
}) => {
  world.ctx.log.level = 'silent';
  await world.ctx.db.sql(`alter table teslim.finished_delivery add constraint refuse check (last_result <> '299')`);
  const endpoint = await world.endpoint({
    format: 'payload',
    answers: ({ body }) => (JSON.parse(body).n === 10 ? 299 : 200),
  });
  await publishMany(world, endpoint, 40);
  await world.settle();
  expect([await tallyOf(world, endpoint), endpoint.requests.length]).toEqual([{ succeeded: 39, pending: 1 }, 40]);

  await world.advance('5m');
  await world.ctx.db.sql('alter table teslim.finished_delivery drop constraint refuse');
  await world.advance('1m');
  expect([await tallyOf(world, endpoint), endpoint.requests.length]).toEqual([{ succeeded: 40 }, 40]);
});

test('one publish that cannot be stored fails none of those that share its commit', async ({ world }) => {
  const endpoint = await world.endpoint();
  await world.ctx.db.sql(`alter table teslim.message add constraint refuse check (event_type <> 'bad')`);
  const results = await Promise.allSettled(['a', 'b', 'bad', 'c'].map((type) => publishMany(world, endpoint, 1, type)));
  expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'fulfilled', 'rejected', 'fulfilled']);
  await world.settle();
  expect(await tallyOf(world, endpoint)).toEqual({ succeeded: 3 });
});

test('a waiting lane does not spin', async ({ world }) => {
  const open = await world.endpoint({ answers: 503 });
  await world.endpoint({ app: open.appId, paused: true });
  await publishMany(world, open, 50);
  await world.advance('10s');
  // This one repeats the wake of the pause.
  await world.workers[0].sweep();
  await world.settle();
  const { lanes } = world.workers[0];
  const before = lanes.eventCount;
  await world.workers[0].sweep();
  await world.advance('19s');
  expect(lanes.eventCount).toBe(before);
});
