import { expect, vi } from 'vitest';
import { HeldLane } from '@/lib/engine/lanes/held-lane';
import { releaseLanes } from '@/lib/engine/lanes/ownership';
import { findNeglectedLanes } from '@/lib/engine/lanes/sweeper';
import { publishMany, tallyOf, widenThenHang } from '@/test/support/deliveries';
import { test } from '@/test/support/world';

const holders = async ({ ctx }) =>
  (
    await ctx.db.sql('select count(*)::int from teslim.lane where worker_id is not null group by worker_id order by 1')
  ).map(({ count }) => count);

/** The row of a worker that has stopped beating, with every lane its own. */
async function addSilentWorker({ ctx }) {
  await ctx.db.sql(
    `insert into teslim.worker (id, pool_id, host, seen_at) values ('silent', '', '', now() + interval '1h')`,
  );
  await ctx.db.sql(`update teslim.lane set worker_id = 'silent'`);
}

test('a worker that joins is handed half of the busy lanes, and nothing is sent twice', async ({ world }) => {
  const app = await world.app();
  const endpoints = [];
  for (let count = 0; count < 6; count++)
    endpoints.push(await world.endpoint({ app, maxConcurrency: 1, answers: 'hang' }));
  await publishMany(world, { appId: app.id }, 3);
  const first = await Promise.all(endpoints.map((endpoint) => endpoint.nextRequest()));
  await world.addWorker();
  await expect
    .poll(() => [...world.workers[0].lanes.lanes.values()].filter(({ state }) => state.is === 'leaving'))
    .toHaveLength(3);
  expect(await holders(world)).toEqual([6]);

  for (const { response } of first) response.end();
  const second = await Promise.all(endpoints.map((endpoint) => endpoint.nextRequest()));
  expect(await holders(world)).toEqual([3, 3]);
  for (const endpoint of endpoints) endpoint.answerWith(200);
  for (const { response } of second) response.end();
  await world.settle();
  expect(endpoints.map(({ requests }) => requests.length)).toEqual(Array(6).fill(3));
});

test('an heir that never hears of its lane finds it in the next sweep, with nothing published of late', async ({
  world,
}) => {
  const { ctx } = world;
  const { appId, id } = await world.endpoint();
  await world.stopWorkers();
  await addSilentWorker(world);
  await ctx.db.sql(`insert into teslim.worker (id, pool_id, host, seen_at) values ('heir', '', '', now())`);
  const sweep = async () => (await findNeglectedLanes(ctx, 'heir')).keys.map(([, endpointId]) => endpointId);
  await sweep();
  expect(await sweep()).toEqual([]);

  expect(await releaseLanes(ctx, 'silent', [{ lane: new HeldLane(appId, id), heir: 'heir' }])).toEqual(['done']);
  await world.jump('10s');
  expect(await sweep()).toEqual([id]);
});

test('a worker without a session is buried, whatever the database’s clock said of it, and its lanes go on', async ({
  world,
}) => {
  const endpoint = await world.endpoint();
  await world.settle();
  await addSilentWorker(world);
  await world.publish('order.created');
  await endpoint.nextRequest();
  expect(await world.ctx.db.sql(`select from teslim.worker where id = 'silent'`)).toEqual([]);
});

test('a worker that finds itself buried comes back under a new id, and its late success still counts', async ({
  world,
}) => {
  const endpoint = await world.endpoint({ answers: ['hang', 200], maxConcurrency: 1 });
  await publishMany(world, endpoint, 2);
  const { response } = await endpoint.nextRequest();
  const [{ id }] = await world.ctx.db.sql('delete from teslim.worker returning id');
  await expect.poll(() => world.ctx.db.sql('select from teslim.lane where worker_id <> $1', [id])).toHaveLength(1);
  response.end();
  await world.settle();
  expect([await tallyOf(world, endpoint), endpoint.requests.length]).toEqual([{ succeeded: 2 }, 2]);
});

test('a cut connection costs a worker neither its lanes nor a duplicate', async ({ world }) => {
  const endpoint = await world.endpoint({ answers: 'hang' });
  await world.addWorker();
  await world.publish('order.created');
  const { response } = await endpoint.nextRequest();
  const workers = () => world.ctx.db.sql('select id, beats from teslim.worker order by id');
  const before = await workers();
  await world.ctx.db.sql(
    `select pg_terminate_backend(pid) from pg_locks where locktype = 'advisory' and mode = 'ShareLock' and database = (select oid from pg_database where datname = current_database())`,
  );
  await expect
    .poll(async () =>
      (await workers()).map(({ id, beats }, index) => id === before[index].id && beats > before[index].beats + 5),
    )
    .toEqual([true, true]);
  response.end();
  await world.settle();
  expect(endpoint.requests).toHaveLength(1);
});

test('one application’s large payloads leave room for another’s', async ({ world }) => {
  const hog = await world.endpoint({ maxConcurrency: 64 });
  const before = await widenThenHang(world, hog, 64);
  for (let count = 0; count < 64; count++) await world.publish('order.created', 'x'.repeat(1_048_000));
  await expect.poll(() => hog.requests.length).toBe(before + 32);
  const other = await world.endpoint();
  await world.publish('order.created', 'x'.repeat(1_048_000));
  await other.nextRequest();
  expect(hog.requests).toHaveLength(before + 32);
});

test('a full worker passes a job’s lanes on to one with room', async ({ world }) => {
  await world.addWorker();
  const [full, other] = world.workers;
  vi.spyOn(full.lanes, 'hasRoom', 'get').mockReturnValue(false);
  const { appId, id } = await world.endpoint();
  const woken = vi.spyOn(other.lanes, 'wake');
  // Either of them may get a job.
  await vi.waitUntil(async () => {
    await world.ctx.db.sql(`select teslim_queue.add_job('wake', $1)::text`, [{ lanes: [[appId, id, 7]] }]);
    return woken.mock.calls.some(([, { marked }]) => marked);
  }, 20_000);
  expect(woken).toHaveBeenCalledWith([appId, id, 7], { live: true, marked: true });
});
