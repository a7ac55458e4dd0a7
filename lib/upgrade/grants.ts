import type { Sql } from '@/lib/base/db/database';

// Default privileges cover new tables only where an operator has set them, and only for the role that they name.

const RELATIONS = `pg_class c where relnamespace = 'teslim'::regnamespace and relkind in ('r', 'v', 'S')`;

export async function listRelations(sql: Sql): Promise<number[]> {
  return (await sql<{ oid: number }>(`select oid from ${RELATIONS}`)).map(({ oid }) => oid);
}

// A role gets on a new table what it had on all of those whose contents that table holds.
const STATEMENTS = `
  with added as (
    select oid, relkind, case
      when relkind = 'S' then '{outbox_id_seq}'
      when relname in ('delivery', 'pending_delivery') then '{old_delivery}'
      when relname in ('attempt', 'separate_attempt', 'request_template') then '{old_attempt}'
      when relname = 'finished_delivery' then '{old_delivery,old_attempt}'
      when relname = 'counter' then '{old_counter}'
      else '{old_delivery,old_attempt,message,setting}' end::name[] as sources
    from ${RELATIONS} and oid <> all($1::oid[])
  ), given as (
    select relname, null::name as attname, relowner, (aclexplode(relacl)).* from ${RELATIONS}
    union all
    select relname, attname, relowner, (aclexplode(attacl)).* from pg_attribute, ${RELATIONS} and attrelid = c.oid
  ), owner as (
    select relowner::regrole as role from pg_class where oid = 'teslim.message'::regclass
  )
  select format('alter table %s owner to %s', oid::regclass, role) as statement from added, owner where relkind <> 'S'
  union all
  select format('alter %s owner to %s', (select type || ' ' || identity from pg_identify_object(catalog, oid, 0)), role)
  from owner, (
    select tableoid, oid from pg_proc where pronamespace = 'teslim'::regnamespace and proowner = current_user::regrole and not prosecdef
    union all
    select tableoid, oid from pg_type where typnamespace = 'teslim'::regnamespace and typowner = current_user::regrole and typtype = 'e'
  ) as made (catalog, oid)
  union all
  select format('grant %s %s on %s to %s %s', privilege_type, '(' || quote_ident(attname) || ')', added.oid::regclass,
    case grantee when 0 then 'public' else grantee::regrole::text end, case when bool_and(is_grantable) then 'with grant option' end)
  from added join given on relname = any(sources)
  where grantee <> relowner
    and (attname is null or attname in (select attname from pg_attribute where attrelid = added.oid))
  group by added.oid, sources, privilege_type, attname, grantee having count(distinct relname) = cardinality(sources)`;

/** Gives what has been added since `listRelations` the owner of the old tables, and their grants. */
export async function handOverGrants(sql: Sql, before: number[]): Promise<void> {
  for (const { statement } of await sql<{ statement: string }>(STATEMENTS, [before])) await sql(statement);
}
