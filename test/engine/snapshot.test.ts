import { expect } from 'vitest';
import { QUEUE_SCHEMA } from '@/lib/base/jobs/add-jobs';
import { HeldLane } from '@/lib/engine/lanes/held-lane';
import { readLanes } from '@/lib/engine/lanes/read-lanes';
import { publishMessages } from '@/lib/engine/publish/publish';
import { storeDrafts } from '@/lib/engine/publish/store-drafts';
import { whileLocked } from '@/test/support/database';
import { publishMany, tallyOf } from '@/test/support/deliveries';
import { seedDeliveries } from '@/test/support/seed';
import { test } from '@/test/support/world';

const HOLD_SNAPSHOT = 'set transaction isolation level repeatable read; select from teslim.setting';

test('a delivery that commits behind where its lane has read is sent at once, by either worker', async ({ world }) => {
  await world.addWorker();
  const endpoint = await world.endpoint();
  const late = world.ctx.clock.now();
  await world.advance('5s');
  await publishMany(world, endpoint, 3);
  await world.settle();

  const draft = { app: endpoint.appId, eventType: 'order.created', payload: '{}' };
  await storeDrafts(world.ctx.db.sql, [{ drafts: [draft] }], late);
  await world.settle();
  expect(await tallyOf(world, endpoint)).toEqual({ succeeded: 4 });
});

test('one whose wake is lost too goes as soon as its paused endpoint is resumed', async ({ world }) => {
  const endpoint = await world.endpoint({ paused: true });
  const late = world.ctx.clock.now();
  await world.advance('5s');
  await publishMany(world, endpoint, 1);
  await world.settle();
  await world.stopWorkers();

  const draft = { app: endpoint.appId, eventType: 'order.created', payload: '{}' };
  await storeDrafts(world.ctx.db.sql, [{ drafts: [draft] }], late);
  await world.ctx.db.sql(`delete from ${QUEUE_SCHEMA}._private_jobs`);
  await (await world.addWorker()).sweep();
  await world.settle();
  await world.succeed('PATCH', endpoint.path, { paused: false });
  await world.settle();
  expect(await tallyOf(world, endpoint)).toEqual({ succeeded: 2 });
});

test('many changes leave one lane, one numbering and one counter, with few old versions under each key', async ({
  world,
}) => {
  const endpoint = await world.endpoint();
  const { sql } = world.ctx.db;
  await whileLocked(world, HOLD_SNAPSHOT, undefined, async () => {
    for (let n = 0; n < 150; n++) {
      const draft = { app: endpoint.appId, eventType: 'order.created', payload: '{}' };
      await Promise.all([draft, draft].map((each) => publishMessages(world.ctx, [each])));
      await world.settle();
    }
  });
  expect(await sql('select last_seq::int, generation > 1 as moved from teslim.numbering')).toEqual([
    { last_seq: 300, moved: true },
  ]);
  expect(await sql('select succeeded, generation > 1 as moved from teslim.counter')).toEqual([
    { succeeded: 300, moved: true },
  ]);
  expect(await sql('select generation > 1 as moved from teslim.lane')).toEqual([{ moved: true }]);
});

test('a lane’s read fetches its first few deliveries, and not its backlog', async ({ world }) => {
  await world.stopWorkers();
  const { db, clock } = world.ctx;
  const endpoints = [];
  for (let n = 0; n < 10; n++) endpoints.push(await world.endpoint());
  for (const endpoint of endpoints)
    await seedDeliveries(db.sql, endpoint, { count: 400, from: clock.now(), dueAt: clock.now() });
  await db.sql('analyze teslim.pending_delivery');

  let plan = '';
  const directSql = async (text, [asked, , appIds]) => {
    const answers = await db.directPool.query(
      `prepare lanes as ${text}; explain (analyze, costs off) execute lanes('${asked}', now(), '{${appIds}}'); deallocate lanes`,
    );
    plan = answers[1].rows.map(Object.values).join('\n');
    return [];
  };
  const lane = Object.assign(new HeldLane(endpoints[0].appId, endpoints[0].id), { readFrom: 0 });
  await readLanes({ ...world.ctx, db: { ...db, directSql } }, [lane]);
  const [, rows, loops] = /pending_due\w* on pending_delivery.*rows=([\d.]+) loops=(\d+)/.exec(plan);
  expect(rows * loops).toBeLessThan(40);
  expect(plan).not.toContain('Sort');
});
