import { expect } from 'vitest';
import { publishMessages } from '@/lib/engine/publish/publish';
import { storeDrafts } from '@/lib/engine/publish/store-drafts';
import { whileLocked } from '@/test/support/database';
import { publishMany, tallyOf } from '@/test/support/deliveries';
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
