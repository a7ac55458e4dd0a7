import type { Sql } from '@/lib/base/db/database';
import { ERASED, foldAddress } from '@/policy/audit';

// Otherwise anyone who may erase could take their own name off what they did.
const ERASE = `
  with gone as (select $1::text as address where not exists (select from teslim.account where email = $1)),
  histories as (update teslim.history_entry set actor = $2 where actor = (select address from gone)),
  tokens as (update teslim.token set created_by = $2 where created_by = (select address from gone))
  delete from teslim.audit_address where folded = (select address from gone)`;

/**
 * Makes the audit log, endpoints' histories and tokens forget an e-mail address, unless an account still has it. They
 * stay, and say `[erased]` in its place. Text that is no address changes nothing.
 */
export async function eraseAddress(sql: Sql, address: string): Promise<void> {
  const folded = foldAddress(address);
  if (folded.includes('@')) await sql(ERASE, [folded, ERASED]);
}
