import type pg from 'pg';
import { DISK_FULL, isFromNode, READ_ONLY_SERVER, sqlStateOf } from '@/lib/base/db/faults';
import { Refusal } from '@/lib/base/errors';
import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { SECOND_MS } from '@/policy/time';

export const WRITE_FAULTS = { [READ_ONLY_SERVER]: 'database-read-only', [DISK_FULL]: 'disk-full' } as const;

type Cause = (typeof WRITE_FAULTS)[keyof typeof WRITE_FAULTS];

const RETRY_MS = 2 * SECOND_MS;
const PROBE_MS = 10 * SECOND_MS;

// The rows do not fit into that memory, so they go to a new file beside the tables. That needs no grant, and leaves nothing.
const SPILL = `
  select count(*) from generate_series(1, (
    select 10000 from set_config('work_mem', '64kB', true) as memory, set_config('temp_tablespaces', '', true) as place))`;

// On a full disk a small row still fits into some page. These 256 KB do not compress, and so need new ones.
const TAKE_ROOM = `
  insert into teslim.setting (name, value)
  select gen_random_uuid(), string_agg(gen_random_uuid()::text, '') from generate_series(1, 7000)`;

/** Why the database refuses this process's writes, for as long as it does. */
export const writeFault = perContext((): { cause: Cause | null } => ({ cause: null }));

/** An idle process writes nothing that needs a new page, so it has to ask. Any other fault is for its own work to find. */
export function isDiskFull({ db }: Context): Promise<boolean> {
  return db.sql(SPILL).then(
    () => false,
    (error: unknown) => sqlStateOf(error) === DISK_FULL,
  );
}

async function hasRoom(ctx: Context): Promise<boolean> {
  if (await isDiskFull(ctx)) return false;
  const undo = new Error('It fitted.');
  const error: unknown = await ctx.db
    .sqlTransaction((sql) => sql(TAKE_ROOM).then(() => Promise.reject(undo)))
    .catch((thrown: unknown) => thrown);
  return error === undo;
}

function hearErrors(pool: pg.Pool, hear: (error: pg.DatabaseError) => void): void {
  const heard = new WeakSet<pg.Connection>();
  function listen({ connection }: pg.Client | pg.PoolClient): void {
    if (!heard.has(connection)) heard.add(connection.on('errorMessage', hear));
  }
  pool.on('acquire', listen);
  // A pool tells of no connection that the server has refused.
  const maker = pool as pg.Pool & { Client: typeof pg.Client };
  maker.Client = class extends maker.Client {
    constructor(config?: string | pg.ClientConfig) {
      super(config);
      listen(this);
    }
  };
}

/** Hears what the server says to any statement, and tells when a fault begins and ends. Returns the function that stops it. */
export function watchWrites(ctx: Context): () => void {
  const { db, log, metrics } = ctx;
  const fault = writeFault(ctx);
  let heardAt = 0;
  let [trying, probedAt] = [false, performance.now()];

  function enter(cause: Cause | null): void {
    fault.cause = cause;
    for (const each of Object.values(WRITE_FAULTS)) metrics.writeFault.set({ cause: each }, Number(each === cause));
  }

  function hear(error: pg.DatabaseError): void {
    const code = sqlStateOf(error) ?? '';
    // A node that takes no writes stops its own applications alone.
    if (!Object.hasOwn(WRITE_FAULTS, code) || isFromNode(error)) return;
    heardAt = performance.now();
    const cause = WRITE_FAULTS[code as keyof typeof WRITE_FAULTS];
    if (cause === fault.cause) return;
    enter(cause);
    log.error({ cause }, `${new Refusal(cause).message} Nothing is stored or delivered until that is mended.`);
  }

  async function look(): Promise<void> {
    if (trying) return;
    trying = true;
    const quietSince = performance.now() - RETRY_MS;
    if (!fault.cause && performance.now() - probedAt >= PROBE_MS) {
      probedAt = performance.now();
      // `hear` gets the refusal.
      await isDiskFull(ctx);
    } else if (fault.cause && heardAt < quietSince && (await hasRoom(ctx)) && heardAt < quietSince) {
      enter(null);
      log.info('The database takes writes again');
    }
    trying = false;
  }

  enter(null);
  for (const pool of [db.pool, db.directPool]) hearErrors(pool, hear);
  const timer = setInterval(() => void look(), RETRY_MS).unref();
  return () => clearInterval(timer);
}
