import type { Sql } from '@/lib/base/db/database';
import { foldAddress } from '@/policy/audit';

// Otherwise anyone who may erase could take their own name off what they did.
const ERASE = `
  delete from teslim.audit_address where folded = $1 and not exists (select from teslim.account where email = $1)`;

/**
 * Makes the audit log forget an e-mail address, unless an account still has it. Its entries stay, and say `[erased]`
 * in its place. Text that is no address in the log changes nothing.
 */
export async function eraseAddress(sql: Sql, address: string): Promise<void> {
  await sql(ERASE, [foldAddress(address)]);
}
