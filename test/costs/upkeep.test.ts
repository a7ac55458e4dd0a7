import { expect } from 'vitest';
import { findNeglectedLanes } from '@/lib/engine/lanes/sweeper';
import { upkeepShards } from '@/lib/base/db/chore';
import { expireSome } from '@/lib/retention/expire';
import { purgeSome } from '@/lib/retention/purge';
import { DAY_MS } from '@/policy/time';
import { latest } from '@/test/deliveries/calls';
import { whileLocked } from '@/test/support/database';
import { notOnCluster } from '@/test/support/needs';
import { seedDeliveries } from '@/test/support/seed';
import { test } from '@/test/support/world';

test('two purges at once leave nothing to the cascade', async ({ world, skip }) => {
  notOnCluster(skip, 'Citus allows no trigger that reads one table from another');
  const endpoint = await world.endpoint();
  await world.stopWorkers();
  const { sql, prisma } = world.ctx.db;
  await seedDeliveries(sql, endpoint, { count: 9000, from: world.clock.now() - DAY_MS });
  await sql(`create function public.refuse_cascade() returns trigger language plpgsql as $$ begin
    if exists (select from teslim.finished_delivery) or tg_table_name = 'application' and exists (select from teslim.message)
      then raise 'a cascade'; end if;
    return old;
  end $$`);
  for (const table of ['endpoint', 'application'])
    await sql(
      `create trigger refuse before delete on teslim.${table} for each row execute function public.refuse_cascade()`,
    );
  await world.succeed('DELETE', `/app/${endpoint.appId}`);
  expect(await Promise.all([purgeSome(world.ctx), purgeSome(world.ctx)])).toEqual([true, true]);
  expect(await prisma.application.count()).toBe(0);
});

test('a message that the retention had to keep goes once its delivery has expired or been purged, though it was locked', async ({
  world,
}) => {
  const expiring = await world.endpoint();
  const purged = await world.endpoint({ app: expiring.appId });
  await world.stopWorkers();
  const { sql, prisma } = world.ctx.db;
  const now = world.clock.now();
  await seedDeliveries(sql, purged, { count: 2, from: now - 50 * DAY_MS, dueAt: now });
  await seedDeliveries(sql, expiring, { count: 3, from: now - 40 * DAY_MS });
  await sql('update teslim.finished_delivery set finished_at = $1', [new Date(now - 20 * DAY_MS)]);
  const leftAfter = async (days) => {
    expect(
      await upkeepShards(world.ctx, (appIds, shard) =>
        expireSome(world.ctx, appIds, shard, new Date(now - days * DAY_MS)),
      ),
    ).toBe(true);
    return prisma.message.count();
  };
  expect(await leftAfter(30)).toBe(5);
  await whileLocked(
    world,
    'select from teslim.message where app_id = $1 order by created_at desc limit 1 for key share',
    [expiring.appId],
    async () => {
      expect(await leftAfter(10)).toBe(3);
    },
  );
  expect(await leftAfter(10)).toBe(2);
  await world.succeed('DELETE', purged.path);
  await purgeSome(world.ctx);
  expect(await leftAfter(10)).toBe(0);
});

test('the sweep after a lost wake finds its lane without looking at all of them', async ({ world }) => {
  const [timed, byHand] = [await world.endpoint({ policy: 'muditapos', answers: 500 }), await world.endpoint()];
  const [published, orphaned, unseen] = [await world.endpoint(), await world.endpoint(), await world.endpoint()];
  for (const { appId } of [timed, byHand]) await world.publish('order.created', {}, { app: appId });
  await world.settle();
  await world.stopWorkers();
  const { sql } = world.ctx.db;
  async function sweep() {
    await world.jump('10s');
    const { keys, again } = await findNeglectedLanes(world.ctx, 'a worker');
    return [...new Set(keys.map(([, endpointId]) => endpointId)), ...(again ? ['again'] : [])];
  }
  await sweep();
  // Nothing in the product leaves such a row. Only a look at every lane would find it.
  await seedDeliveries(sql, unseen, { count: 1, from: world.clock.now() - DAY_MS, dueAt: world.clock.now() });
  expect(await sweep()).toEqual([]);

  await world.succeed('POST', `${(await latest(world, byHand)).path}/redeliver`);
  expect(await sweep()).toEqual([byHand.id]);
  await world.publish('order.created', {}, { app: published.appId });
  expect(await sweep()).toEqual([published.id]);
  await sweep();
  expect(await sweep()).toEqual([timed.id]);

  await sql(`update teslim.lane set worker_id = 'dead' where endpoint_id = $1`, [orphaned.id]);
  await world.publish('order.created', {}, { app: orphaned.appId });
  expect(await sweep()).toContain('again');
  expect(await sweep()).toEqual(expect.arrayContaining([orphaned.id, unseen.id]));
});
