import { expect } from 'vitest';
import { QUEUE_SCHEMA } from '@/lib/base/jobs/add-jobs';
import { publishOutbox } from '@/lib/engine/publish/outbox';
import { test } from '@/test/support/world';

const PUBLISH = `select teslim.publish($1, 'order.created', n::text) from generate_series(1, $2) n`;
const WAKES = `select distinct (payload->>'live')::boolean as live from ${QUEUE_SCHEMA}._private_jobs where payload->>'lanes' is not null`;

test.for([
  [3, true],
  [200, false],
])('%i messages from SQL wake their one lane with live = %s', async ([count, live], { world }) => {
  const { appId } = await world.endpoint();
  await world.settle();
  await world.stopWorkers();
  await world.ctx.db.sql(PUBLISH, [appId, count]);
  await publishOutbox(world.ctx);
  expect(await world.ctx.db.sql(WAKES)).toEqual([{ live }]);
});

const LIVE_APPS = `
  select distinct lane->>0 as "appId" from ${QUEUE_SCHEMA}._private_jobs, json_array_elements(payload->'lanes') as lane
  where (payload->>'live')::boolean`;

test.for([1, 2])(
  'beside one application’s backlog, the single messages of %i others alone are live',
  async (others, { world }) => {
    const endpoints = await Promise.all(Array.from({ length: others + 1 }, () => world.endpoint()));
    const [greedy, ...modest] = endpoints.map(({ appId }) => appId);
    await world.settle();
    await world.stopWorkers();
    // Its part of the first page, and two whole ones.
    await world.ctx.db.sql(PUBLISH, [greedy, Math.floor(100 / (others + 1)) + 200]);
    for (const appId of modest) await world.ctx.db.sql(PUBLISH, [appId, 1]);
    await publishOutbox(world.ctx);
    const live = await world.ctx.db.sql(LIVE_APPS);
    expect(live.map(({ appId }) => appId).sort()).toEqual(modest.sort());
  },
);

test('applications that have only kept rows take no part of a page', async ({ world }) => {
  const { sql } = world.ctx.db;
  const [busy, ...stuck] = await Promise.all(Array.from({ length: 4 }, () => world.app()));
  await world.stopWorkers();
  for (const { id } of stuck) await sql(PUBLISH, [id, 1]);
  await sql('update teslim.outbox set refused = true');
  await sql(PUBLISH, [busy.id, 300]);
  await publishOutbox(world.ctx);
  const commits = await sql('select count(*)::int as rows from teslim.message group by xmin::text');
  expect(commits).toEqual(Array(3).fill({ rows: 100 }));
});

test('a long outbox goes in short jobs, each of which leaves the next, and keeps its order', async ({ world }) => {
  const { id } = await world.app();
  const { sql } = world.ctx.db;
  await world.stopWorkers();
  await sql(PUBLISH, [id, 1150]);
  await sql(`delete from ${QUEUE_SCHEMA}._private_jobs`);
  await publishOutbox(world.ctx);
  expect(await sql('select from teslim.outbox')).toHaveLength(150);
  expect(await sql(`select task_identifier as task from ${QUEUE_SCHEMA}.jobs`)).toEqual([{ task: 'outbox' }]);

  await publishOutbox(world.ctx);
  const stored = await sql('select payload from teslim.message order by seq');
  expect(stored.map(({ payload }) => Number(payload))).toEqual(Array.from({ length: 1150 }, (_, index) => index + 1));
});
