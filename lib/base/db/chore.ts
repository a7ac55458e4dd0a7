import type { Visit } from './across-shards';
import type { Sql } from './database';
import type { Shard } from './shard-map';
import { everyShard } from './shards';
import type { Context } from '@/lib/context';

/**
 * Does a piece of some upkeep in each shard, and says whether none has more for now. A node that is down is left to a
 * later run, so whatever notes how far the work has come must do so for each shard by itself.
 */
export async function upkeepShards({ db, log }: Context, work: Visit<boolean | void>): Promise<boolean> {
  const done = await everyShard(db, work, (err) => log.warn({ err }, 'Upkeep has passed over a node'));
  return !done.includes(false);
}

/** A shard that has been split starts afresh, so a chore must do no harm when it is repeated. */
export type Chore = { name: 'tidied-on' | 'warned-up-to' | 'messages-seen-up-to'; shard: Shard };

// A row's lock would end before a node has shown what its holder wrote there.
const TAKE_TURN = `select from pg_advisory_xact_lock(hashtext('teslim.chore ' || $1), $2)`;

const READ = 'select value from teslim.chore where name = $1 and hash_from = $2 and hash_to = $3';

const SAVE = `
  insert into teslim.chore (name, hash_from, hash_to, value) values ($1, $2, $3, $4)
  on conflict (name, hash_from, hash_to) do update set value = excluded.value`;

/** How far it has come. */
export async function readChore(sql: Sql, { name, shard }: Chore): Promise<string | undefined> {
  return (await sql<{ value: string }>(READ, [name, shard.from, shard.to]))[0]?.value;
}

/** The same, once no other transaction has it. */
export async function lockChore(sql: Sql, chore: Chore): Promise<string | undefined> {
  await sql(TAKE_TURN, [chore.name, chore.shard.from]);
  return readChore(sql, chore);
}

export async function saveChore(sql: Sql, { name, shard }: Chore, value: string): Promise<void> {
  await sql(SAVE, [name, shard.from, shard.to, value]);
}
