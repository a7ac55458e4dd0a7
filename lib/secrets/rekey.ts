import type { Sql } from '@/lib/base/db/database';
import { PLACEMENTS } from '@/lib/base/db/placement';
import { everyShard, inShard } from '@/lib/base/db/shards';
import { adoptSecret, KEY_IN_USE, KEY_RETIRED, LOCK_KEYS_IN_USE } from '@/lib/base/secrets/check-secret';
import { CURRENT_KEY, outdatedKey } from '@/lib/base/secrets/current-key';
import { keyIdOf } from '@/lib/base/secrets/vault';
import type { Context } from '@/lib/context';
import { findProcessesWithOtherKey, type Process } from '@/lib/monitoring/processes';

const PAGE_SIZE = 1000;
const PAGE_BYTES = 4 * 1024 * 1024;

// From the catalog, so that a table added later cannot be forgotten.
const SEALED_TABLES = `
  select quote_ident(table_name) as name from information_schema.columns
  where table_schema = 'teslim' and column_name = 'sealed'`;

const RETIRE_OTHERS = `update teslim.setting set name = replace(name, $1, $3) where starts_with(name, $1) and name <> $1 || $2`;

type Sealed = { appId: string; place: string; sealed: string };

/**
 * A row that changes meanwhile is left for the next page. One that is locked is waited for, holding no other lock.
 * `appIds` lead to a shard, and are null for a table that has none.
 */
async function resealPage(ctx: Context, name: string, appIds: string[] | null, keyId: string): Promise<number> {
  const table = `teslim.${name}`;
  const [owner, own] = appIds ? ['app_id', inShard('$1')] : [`''`, '$1::text[] is not null'];
  const rows = await ctx.db.sql<Sealed>(
    `select "appId", place, sealed from (
      select *, sum(octet_length(sealed)) over (rows unbounded preceding) - octet_length(sealed) as before from (
        select ${owner} as "appId", ctid::text as place, sealed from ${table} where ${own} and not starts_with(sealed, $2) limit ${PAGE_SIZE}
      ) as page
    ) as sized where before < ${PAGE_BYTES}`,
    [appIds ?? [], `${keyId}.`],
  );
  if (rows.length === 0) return 0;
  const renewed = rows.map((row) => ({ ...row, next: ctx.vault.seal(ctx.vault.open(row.sealed)) }));
  // What scripts made is a row for each attempt, too many for a commit each.
  const free = await ctx.db.sql<{ place: string }>(
    `update ${table} t set sealed = given.next from unnest($2::tid[], $3::text[], $4::text[]) as given(place, sealed, next)
    where ${own} and t.ctid = any(array(select ctid from ${table} where ${own} and ctid = any($2::tid[]) for no key update skip locked))
      and t.ctid = given.place and t.sealed = given.sealed returning given.place`,
    (['appId', 'place', 'sealed', 'next'] as const).map((column) => renewed.map((row) => row[column])),
  );
  const done = new Set(free.map(({ place }) => place));
  const waitForOne = `update ${table} set sealed = $4 where ${own} and ctid = $2::tid and sealed = $3`;
  for (const { appId, place, sealed, next } of renewed.filter((row) => !done.has(row.place)))
    await ctx.db.sql(waitForOne, [[appId], place, sealed, next]);
  return rows.length;
}

/** Differs each time that the current key has been changed, to whichever key. */
async function versionOfKey(sql: Sql, keyId: string): Promise<string | undefined> {
  const [current] = await sql<{ value: string; version: string }>(
    'select value, xmin::text as version from teslim.setting where name = $1',
    [CURRENT_KEY],
  );
  if (current && current.value !== keyId) throw outdatedKey();
  return current?.version;
}

/**
 * Seals every stored value with TESLIM_SECRET, beside live traffic. It may be interrupted and run again.
 * Returns how many there were, and the processes that still run with another secret.
 */
export async function rekey(ctx: Context): Promise<{ resealed: number; outdated: Process[] }> {
  const keyId = keyIdOf(ctx.settings.secret);
  await adoptSecret(ctx);
  const version = await versionOfKey(ctx.db.sql, keyId);
  let resealed = 0;
  async function resealAll(name: string, appIds: string[] | null): Promise<void> {
    for (let count; (count = await resealPage(ctx, name, appIds, keyId)) > 0;) resealed += count;
  }
  for (const { name } of await ctx.db.sql<{ name: string }>(SEALED_TABLES)) {
    if (PLACEMENTS.distributed.includes(name)) await everyShard(ctx.db, (appIds) => resealAll(name, appIds));
    else await resealAll(name, null);
  }
  await ctx.db.sqlTransaction(async (sql) => {
    await sql(LOCK_KEYS_IN_USE);
    if ((await versionOfKey(sql, keyId)) !== version) throw outdatedKey();
    await sql(RETIRE_OTHERS, [KEY_IN_USE, keyId, KEY_RETIRED]);
  });
  return { resealed, outdated: await findProcessesWithOtherKey(ctx) };
}
