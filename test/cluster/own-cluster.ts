import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { connect, disconnect } from '@/lib/base/db/connect';
import { openDatabase } from '@/lib/base/db/database';
import { distribute } from '@/lib/base/db/distribute';
import { migrate } from '@/lib/base/db/migrate';
import { createLog } from '@/lib/base/log';
import { startCluster } from '@/test/support/citus';
import { needCitus } from '@/test/support/needs';
import { createWorld } from '@/test/support/world';

/** A world on a coordinator and two nodes that no other test uses, so that one of them can be stopped. `atEnd` takes what closes it. */
export async function worldOnOwnCluster(skip, config = {}, atEnd = onTestFinished) {
  needCitus(skip);
  const log = createLog('silent');
  const folder = mkdtempSync(join(tmpdir(), 'teslim-cluster-'));
  atEnd(() => rmSync(folder, { recursive: true, force: true }));
  const citus = await startCluster(folder, 2, { fsync: 'off', ...config });
  atEnd(citus.close);
  const { url } = citus.coordinator;
  const db = openDatabase(connect({ url }, log));
  await migrate(db.directPool, log);
  await distribute(db.directPool, log, { shards: 4 });
  const world = await createWorld({ url, db, giveBack: () => disconnect(db) });
  atEnd(() => world.close());
  return { citus, db, world };
}
