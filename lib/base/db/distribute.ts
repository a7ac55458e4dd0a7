import type pg from 'pg';
import type { Logger } from 'pino';
import { LOCK_SCHEMA } from './migrate';
import { setUpNodes } from './node-settings';
import { ALLOW_TRIGGERS, placeTables } from './place-tables';
import { PLACEMENTS } from './placement';

export async function distribute(directPool: pg.Pool, log: Logger, { shards }: { shards: number }): Promise<void> {
  const client = await directPool.connect();
  try {
    await client.query(`begin; ${LOCK_SCHEMA}; ${ALLOW_TRIGGERS}; set local citus.shard_count = ${shards}`);
    await placeTables(client, PLACEMENTS);
    await client.query('commit');
    await setUpNodes(client, log);
  } finally {
    client.release(true);
  }
}
