import { openDatabase } from '@/lib/base/db/database';
import { createDatabase } from './database';

// Every change of the schema writes a row to one of these.
const CATALOGS = ['pg_namespace', 'pg_class', 'pg_attribute', 'pg_constraint', 'pg_trigger', 'pg_proc'];

const INSPECT = `
  select (select max(xmin::text::bigint) from (${CATALOGS.map((name) => `select xmin from ${name}`).join(' union all ')}) as _) as schema,
    (select count(*)::int from pg_stat_activity where datname = current_database()
      and backend_type = 'client backend' and application_name not like 'citus%') as connections,
    (select max(pg_relation_size(oid))::int from pg_class where relkind = 'r' and relnamespace::regnamespace::text like 'teslim%') as bytes`;

// The queue's own tables, but for its jobs, hold only its version and the names of the tasks.
const EMPTY = `
  do $$ declare name text; begin
    set local session_replication_role = replica;
    for name in select tablename from pg_tables where schemaname = 'teslim' and tablename not like '%migration%' loop
      execute format('delete from teslim.%I', name);
    end loop;
    perform setval(oid, 1, false) from pg_class where relkind = 'S' and relnamespace = 'teslim'::regnamespace;
    delete from teslim_queue._private_jobs;
  end $$`;

// Deleted rows stay in a table's file, and would slow the tests that follow.
const MOST_BYTES = 256 * 1024;

async function open() {
  const database = await createDatabase();
  const db = openDatabase(database.connections);
  const [{ schema }] = await db.sql(INSPECT);
  return { ...database, db, schema };
}

const spares: Awaited<ReturnType<typeof open>>[] = [];

/**
 * An empty, migrated database that nobody else uses. New connections and a new Prisma client cost more than most tests,
 * so one that comes back is emptied and lent again, unless its schema has changed or something is still connected to it.
 */
export async function borrowDatabase() {
  const database = spares.pop() ?? (await open());
  const { url, db } = database;
  return {
    url,
    db,
    async giveBack() {
      const [{ schema, connections, bytes }] = await db.sql(INSPECT);
      const own = db.pool.idleCount + db.directPool.idleCount;
      if (schema !== database.schema || connections !== own || bytes > MOST_BYTES) return database.drop();
      await db.sql(EMPTY);
      spares.push(database);
    },
  };
}
