/**
 * Prisma returns an enum as `column::text`. PostgreSQL's own conversion is not immutable, since a label can be renamed,
 * and so Citus refuses it in RETURNING. This gives the statements that declare an immutable one for each enum that has
 * none. Only the coordinator needs it: a node gets the same `::text`, and converts in its own way.
 */
export const CASTS_WANTING = `
  select format(wanted.statement, oid::regtype) as statement from pg_type, unnest(array[
    'create or replace function teslim.label_of(value %1$s) returns text language sql immutable strict return format(''%%s'', value)',
    'create cast (%1$s as text) with function teslim.label_of(%1$s)'
  ]) with ordinality as wanted(statement, place)
  where typnamespace = 'teslim'::regnamespace and typtype = 'e'
    and not exists (select from pg_cast where castsource = pg_type.oid and casttarget = 'text'::regtype)
  order by place`;
