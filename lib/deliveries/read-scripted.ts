import type { Scope } from '@/lib/access/scope';
import { packId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import type { Scripted } from '@/lib/engine/send/scripts/run-script';
import type { Attempt } from './read-rows';

const READ = 'select sealed from teslim.scripted_request where app_id = $1 and delivery_id = $2 and attempt_id = $3';

/**
 * What a script did to an attempt: null if nothing, `unsent` if it failed or cancelled, and `withheld` from those who
 * may not see secrets, since it may hold the script's variables.
 */
export async function readScripted(
  ctx: Context,
  scope: Scope,
  deliveryId: string,
  { id, error }: Pick<Attempt, 'id' | 'error'>,
): Promise<Scripted | 'unsent' | 'withheld' | null> {
  if (error === 'script' || error === 'script-cancelled') return 'unsent';
  const key = [scope.app.id, packId('dlv', deliveryId), packId('atmpt', id)];
  const [row] = await ctx.db.sql<{ sealed: string }>(READ, key);
  if (!row) return null;
  return scope.readOnly ? 'withheld' : ctx.vault.open<Scripted>(row.sealed);
}
