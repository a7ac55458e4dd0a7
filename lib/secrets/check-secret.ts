import type { Context } from '@/lib/context';
import { Refusal } from '@/lib/errors';
import { keyIdOf } from './vault';

/** A setting of this name, followed by a key's id, says that stored values may be sealed with that key. */
export const KEY_IN_USE = 'vault-key:';

/** Refuses to go on unless this process can open everything that is stored. Notes that its own key is now in use. */
export async function checkSecret(ctx: Context): Promise<void> {
  const { secret, previousSecret = secret } = ctx.settings;
  const [current, previous] = [secret, previousSecret].map((each) => KEY_IN_USE + keyIdOf(each));
  const others = await ctx.db.sqlTransaction(async (sql) => {
    // Two first starts with different secrets must not both find the table empty.
    await sql(`select pg_advisory_xact_lock(hashtext('teslim.secret'))`);
    const found = await sql<{ name: string }>(
      'select name from teslim.setting where starts_with(name, $1) and name <> $2',
      [KEY_IN_USE, current],
    );
    if (found.some(({ name }) => name !== previous)) {
      throw new Refusal(
        'invalid',
        'This database was encrypted with another TESLIM_SECRET. Set that one, or keep it in TESLIM_SECRET_PREVIOUS until `teslim admin rekey` has run.',
      );
    }
    await sql(`insert into teslim.setting (name, value) values ($1, '') on conflict do nothing`, [current]);
    return found;
  });
  if (others.length > 0) ctx.log.warn('TESLIM_SECRET_PREVIOUS is still needed: run `teslim admin rekey`');
}
