import type pg from 'pg';
import { QUEUE_SCHEMA } from '@/lib/base/jobs/add-jobs';

// Each query gives the statements that are wanting. They go by the catalog, so that nothing added later is forgotten.
const WANTING = [
  // A function is open to everyone until that is revoked, and a restore may leave privileges out.
  `select format('revoke all on function %s from public', oid::regprocedure) as statement from pg_proc
   where pronamespace = 'teslim'::regnamespace and prosecdef and has_function_privilege('public', oid, 'execute')`,

  // graphile-worker turns row-level security on and gives no policy, which shuts out all but the owner. Grants decide.
  `select format('create policy by_grants on %s using (true)', oid::regclass) from pg_class
   where relnamespace = '${QUEUE_SCHEMA}'::regnamespace and relrowsecurity
     and not exists (select from pg_policy where polrelid = pg_class.oid and polname = 'by_grants')`,

  `select format('create trigger require_current_key before insert or update of sealed on %s
     for each row when (new.sealed is not null) execute function teslim.require_current_key()', pg_class.oid::regclass)
   from pg_class join pg_attribute on attrelid = pg_class.oid and attname = 'sealed'
   where relnamespace = 'teslim'::regnamespace and relkind = 'r'
     and not exists (select from pg_trigger where tgrelid = pg_class.oid and tgname = 'require_current_key')`,
].join(' union all ');

/** Puts back what keeps the schema safe, and returns what is still wanting: PostgreSQL only warns of a `revoke` that it refuses. */
export async function restoreSafeguards(client: pg.PoolClient): Promise<string[]> {
  const findWanting = async (): Promise<string[]> =>
    (await client.query<{ statement: string }>(WANTING)).rows.map(({ statement }) => statement);
  const wanting = await findWanting();
  for (const statement of wanting) await client.query(statement);
  return wanting.length > 0 ? findWanting() : [];
}
