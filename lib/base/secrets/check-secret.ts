import type { Sql } from '@/lib/base/db/database';
import { CommandError } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { CURRENT_KEY, standingOf } from './current-key';
import { keyIdOf } from './vault';

/** A setting of this name, followed by a key's id, says that stored values may be sealed with that key. */
export const KEY_IN_USE = 'vault-key:';
/** And of this name, that a rekey has replaced it. */
export const KEY_RETIRED = 'retired-key:';

/** Held while the keys in use are read and changed. Two first starts with different secrets must not both find none. */
export const LOCK_KEYS_IN_USE = `select pg_advisory_xact_lock(hashtext('teslim.secret'))`;

type Keys = { own: string; inUse: string[]; current?: string };

async function readUsableKeys({ settings }: Context, sql: Sql): Promise<Keys> {
  const own = keyIdOf(settings.secret);
  const previous = keyIdOf(settings.previousSecret ?? settings.secret);
  await sql(LOCK_KEYS_IN_USE);
  const rows = await sql<{ name: string; value: string }>(
    'select name, value from teslim.setting where starts_with(name, $1) or name in ($2, $3)',
    [KEY_IN_USE, KEY_RETIRED + own, CURRENT_KEY],
  );
  const inUse = rows.flatMap(({ name }) => (name.startsWith(KEY_IN_USE) ? name.slice(KEY_IN_USE.length) : []));
  if (rows.some(({ name }) => name === KEY_RETIRED + own)) {
    const cure = inUse.includes(previous)
      ? 'Its successor is in TESLIM_SECRET_PREVIOUS: are the two swapped?'
      : 'Set the new one.';
    throw new CommandError('invalid', `\`teslim admin rekey\` has retired this TESLIM_SECRET. ${cure}`);
  }
  if (inUse.some((id) => id !== own && id !== previous)) {
    throw new CommandError(
      'invalid',
      'This database was encrypted with another TESLIM_SECRET. Set that one, or keep it in TESLIM_SECRET_PREVIOUS until `teslim admin rekey` has run.',
    );
  }
  return { own, inUse, current: rows.find(({ name }) => name === CURRENT_KEY)?.value };
}

/** The setting's trigger waits for every transaction that has written a sealed value, and holds off new ones. */
async function makeCurrent(sql: Sql, keyId: string): Promise<void> {
  await sql(
    `insert into teslim.setting (name, value) values ($1, ''), ($2, $3) on conflict (name) do update set value = excluded.value`,
    [KEY_IN_USE + keyId, CURRENT_KEY, keyId],
  );
}

/** Refuses to go on unless this process can open everything that is stored. It gives a database its first key, and changes none. */
export async function checkSecret(ctx: Context): Promise<void> {
  await ctx.db.sqlTransaction(async (sql) => {
    const { own, inUse, current } = await readUsableKeys(ctx, sql);
    const first = inUse.includes(own) ? own : (inUse[0] ?? own);
    if (!current) await makeCurrent(sql, first);
    standingOf(ctx).awaitsMove = (current ?? first) !== own;
    if (inUse.some((id) => id !== own))
      ctx.log.warn('TESLIM_SECRET_PREVIOUS is still needed: run `teslim admin rekey`');
  });
}

/** Makes a new TESLIM_SECRET the current key. That retires every process with the old one, so it is the last step of a start. */
export async function adoptSecret(ctx: Context): Promise<void> {
  const standing = standingOf(ctx);
  if (!standing.awaitsMove) return;
  await ctx.db.sqlTransaction(async (sql) => {
    const { own, current } = await readUsableKeys(ctx, sql);
    if (current !== own) await makeCurrent(sql, own);
  });
  standing.awaitsMove = false;
}
