import type { Sql } from '@/lib/base/db/database';
import { ERASED, foldAddress } from '@/policy/audit';

const ERASE = `
  with tokens as (update teslim.token set created_by = $2 where created_by = $1)
  delete from teslim.audit_address where folded = $1`;

/**
 * Makes the audit log, endpoints' histories and tokens forget an e-mail address, unless an account still has it. They
 * stay, and say `[erased]` in its place. Text that is no address changes nothing.
 */
export async function eraseAddress(sql: Sql, address: string): Promise<void> {
  const folded = foldAddress(address);
  if (!folded.includes('@')) return;
  // Otherwise anyone who may erase could take their own name off what they did.
  if ((await sql('select id from teslim.account where email = $1', [folded])).length > 0) return;
  await sql('update teslim.history_entry set actor = $2 where actor = $1', [folded, ERASED]);
  await sql(ERASE, [folded, ERASED]);
}
