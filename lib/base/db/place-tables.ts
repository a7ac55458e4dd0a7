import type pg from 'pg';
import { CASTS_WANTING } from './enum-casts';
import type { Placement, Placements } from './placement';
import { HAS_CITUS } from './planning';

/** Citus cannot know that a trigger stays within its row's shard. Ours do. */
export const ALLOW_TRIGGERS = 'set local citus.enable_unsafe_triggers = on';

// The first table to be distributed. The others take its shards.
const FIRST = 'endpoint';

export async function hasCitus(client: pg.ClientBase | pg.Pool): Promise<boolean> {
  return (await client.query(HAS_CITUS)).rows.length > 0;
}

export async function isDistributed(client: pg.ClientBase | pg.Pool): Promise<boolean> {
  const found = `select from pg_dist_partition where logicalrelid = to_regclass('teslim.${FIRST}') and partmethod = 'h'`;
  return (await hasCitus(client)) && (await client.query(found)).rows.length > 0;
}

const WIDEN_TO_DATABASE = `
  create or replace function teslim.in_shard(app_id text, app_ids text[]) returns boolean language sql immutable parallel safe
  return true;
  drop function teslim.is_node`;

/** A cluster's dump restores as tables of one server, but with the cluster's `in_shard`, which would hide rows there. */
export async function undoNarrowing(client: pg.ClientBase): Promise<void> {
  const { rows } = await client.query(`select where to_regproc('teslim.is_node') is not null`);
  if (rows.length > 0) await client.query(WIDEN_TO_DATABASE);
}

// A new table with a foreign key to a reference table is `autoconverted` to a local one, whatever it is meant to be.
const UNPLACED = `
  select name from unnest($1::text[]) with ordinality as wanted (name, place)
  where to_regclass('teslim.' || name) is not null and not exists (
    select from pg_dist_partition where logicalrelid = to_regclass('teslim.' || name) and not autoconverted)
  order by place`;

// With its foreign keys, each table would be copied again for every one that it refers to. Triggers would count its rows again.
const IN_THE_WAY = `
  select format('alter table %s drop constraint %I', conrelid::regclass, conname) as remove,
    format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) as restore
  from pg_constraint where contype = 'f' and conrelid = any($1::regclass[])
  union all
  select format('drop trigger %I on %s', tgname, tgrelid::regclass), pg_get_triggerdef(oid)
  from pg_trigger where not tgisinternal and tgrelid = any($1::regclass[])`;

// Citus copies a function that an index or a trigger names, but not one that is only called.
const FUNCTIONS_WANTING = `
  with own as (select * from pg_proc where pronamespace = 'teslim'::regnamespace and not prosecdef)
  select format('select create_distributed_function(%L)', oid::regprocedure) as statement from own
  where oid not in (select objid from pg_dist_object where classid = 'pg_proc'::regclass)
  union all
  select format('alter function %s set citus.allow_nested_distributed_execution = on', oid::regprocedure) from own
  where provolatile = 'v' and ('citus.allow_nested_distributed_execution=on' = any(proconfig)) is not true`;

const FREE_LOCAL_ROWS = 'select truncate_local_data_after_distributing_table($1)';

function statementsFor(placement: Placement, name: string): string[] {
  if (placement === 'local') return ['select citus_add_local_table_to_metadata($1)'];
  if (placement === 'reference') return ['select create_reference_table($1)', FREE_LOCAL_ROWS];
  const colocated = name === FIRST ? 'none' : `teslim.${FIRST}`;
  return [`select create_distributed_table($1, 'app_id', colocate_with => '${colocated}')`, FREE_LOCAL_ROWS];
}

/** Puts each table that is not yet in its place there, with its rows. The caller's transaction has `ALLOW_TRIGGERS`. */
export async function placeTables(
  client: pg.ClientBase,
  placements: Placements,
  onTable: (name: string) => void = () => {},
): Promise<void> {
  for (const wanting of [CASTS_WANTING, FUNCTIONS_WANTING])
    for (const { statement } of (await client.query<{ statement: string }>(wanting)).rows)
      await client.query(statement);

  const unplaced: { placement: Placement; name: string }[] = [];
  for (const placement of ['reference', 'local', 'distributed'] as const) {
    const { rows } = await client.query<{ name: string }>(UNPLACED, [placements[placement]]);
    unplaced.push(...rows.map(({ name }) => ({ placement, name })));
  }
  const tables = unplaced.map(({ name }) => `teslim.${name}`);
  const { rows: inTheWay } = await client.query<{ remove: string; restore: string }>(IN_THE_WAY, [tables]);
  for (const { remove } of inTheWay) await client.query(remove);
  for (const { placement, name } of unplaced) {
    onTable(name);
    for (const statement of statementsFor(placement, name)) await client.query(statement, [`teslim.${name}`]);
  }
  for (const { restore } of inTheWay) await client.query(restore);
}
