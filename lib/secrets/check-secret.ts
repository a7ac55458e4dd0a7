import type { Context } from '@/lib/context';
import type { Sql } from '@/lib/db/database';
import { CommandError } from '@/lib/errors';
import { CURRENT_KEY, LOCK_CURRENT_KEY } from './current-key';
import { keyIdOf } from './vault';

/** A setting of this name, followed by a key's id, says that stored values may be sealed with that key. */
export const KEY_IN_USE = 'vault-key:';

/** Held while the keys in use are read and changed. Two first starts with different secrets must not both find none. */
export const LOCK_KEYS_IN_USE = `select pg_advisory_xact_lock(hashtext('teslim.secret'))`;

async function makeCurrent(sql: Sql, keyId: string): Promise<void> {
  const setting = [CURRENT_KEY, keyId];
  if ((await sql('select from teslim.setting where name = $1 and value = $2', setting)).length > 0) return;
  await sql(LOCK_CURRENT_KEY);
  await sql(
    'insert into teslim.setting (name, value) values ($1, $2) on conflict (name) do update set value = $2',
    setting,
  );
}

/** Refuses to go on unless this process can open everything that is stored. Its own key becomes the current one. */
export async function checkSecret(ctx: Context): Promise<void> {
  const { secret, previousSecret = secret } = ctx.settings;
  const [current, previous] = [secret, previousSecret].map((each) => KEY_IN_USE + keyIdOf(each));
  const others = await ctx.db.sqlTransaction(async (sql) => {
    await sql(LOCK_KEYS_IN_USE);
    const found = await sql<{ name: string }>(
      'select name from teslim.setting where starts_with(name, $1) and name <> $2',
      [KEY_IN_USE, current],
    );
    if (found.some(({ name }) => name !== previous)) {
      throw new CommandError(
        'invalid',
        'This database was encrypted with another TESLIM_SECRET. Set that one, or keep it in TESLIM_SECRET_PREVIOUS until `teslim admin rekey` has run.',
      );
    }
    await sql(`insert into teslim.setting (name, value) values ($1, '') on conflict do nothing`, [current]);
    await makeCurrent(sql, keyIdOf(secret));
    return found;
  });
  if (others.length > 0) ctx.log.warn('TESLIM_SECRET_PREVIOUS is still needed: run `teslim admin rekey`');
}
