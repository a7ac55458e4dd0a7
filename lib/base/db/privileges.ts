import { QUEUE_SCHEMA } from '@/lib/base/jobs/add-jobs';
import type { Sql } from './database';

// The histories of migrations are the owner's to write, and `teslim.publish` is for other programs.
const MISSING = `
  with own as (select oid, nspname from pg_namespace where nspname in ('teslim', '${QUEUE_SCHEMA}'))
  select format('usage on schema %I', nspname) as privilege from own where not has_schema_privilege(oid, 'usage')
  union all
  select format('%s on %I.%I', privilege, nspname, relname)
  from own join pg_class c on relnamespace = own.oid,
    unnest(case relkind when 'S' then '{usage,update}' else '{select,insert,update,delete}' end::text[]) as privilege
  where relname not like '%migrations' and case
    when relkind = 'S' then not has_sequence_privilege(c.oid, privilege)
    when relkind in ('r', 'p') then not has_table_privilege(c.oid, privilege) end
  union all
  select format('execute on %I.%I', nspname, proname) from own join pg_proc p on pronamespace = own.oid
  where not prosecdef and not has_function_privilege(p.oid, 'execute')`;

/** What this role needs in Teslim's two schemas and does not have, such as `insert on teslim.message`. */
export async function findMissingPrivileges(sql: Sql): Promise<string[]> {
  return (await sql<{ privilege: string }>(MISSING)).map(({ privilege }) => privilege);
}
