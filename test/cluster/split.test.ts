import { expect, test } from 'vitest';
import { readShardMap } from '@/lib/base/db/shard-map';
import { HeldLane } from '@/lib/engine/lanes/held-lane';
import { readLanes } from '@/lib/engine/lanes/read-lanes';
import { neighbourOf } from '@/test/support/shards';
import { worldOnOwnCluster } from './own-cluster';

const ISOLATE = `select isolate_tenant_to_new_shard('teslim.lane', $1::text, 'CASCADE', 'block_writes')`;

test('a round whose shard has just been split is refused, and not read in part', async ({ skip }) => {
  const { db, world } = await worldOnOwnCluster(skip);
  const first = await world.endpoint();
  const second = await world.endpoint({ app: await neighbourOf(world, first.appId) });
  await world.stopWorkers();
  const lanes = [first, second].map(({ appId, id }) => new HeldLane(appId, id));
  expect((await readLanes(world.ctx, lanes)).size).toBe(2);

  await db.directSql(ISOLATE, [first.appId]);
  await expect(readLanes(world.ctx, lanes)).rejects.toMatchObject({ code: '0A000' });
  for (const own of (await readShardMap(db)).split(lanes, ({ appId }) => appId))
    expect([...(await readLanes(world.ctx, own)).keys()]).toEqual([own[0].endpointId]);
}, 120_000);
