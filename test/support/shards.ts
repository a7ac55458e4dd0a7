import { shardMap } from '@/lib/base/db/shard-map';

/** One that shares its commits and rounds with `appId`, on a cluster too. */
export async function neighbourOf(world, appId) {
  const shards = await shardMap(world.ctx.db);
  for (;;) {
    const app = await world.app();
    if (shards.of(app.id) === shards.of(appId)) return app;
  }
}
