import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmdirSync, rmSync, statfsSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type pg from 'pg';

/** What Teslim's tables are on. `install` is called once they exist. */
export type Disk = {
  description: string;
  tablespace: string;
  install(pool: pg.Pool): Promise<void>;
  fill(pool: pg.Pool): Promise<void>;
  free(pool: pg.Pool): Promise<void>;
};

const ROOMY = 'size=8g';
// A tmpfs cannot shrink below what it holds, and that grows while it is being shrunk.
const MARGIN_BYTES = 32 * 2 ** 20;

// The switch is a sequence, so that a transaction under way sees it at once.
const ADD_SWITCH = `
  create sequence chaos.disk_full minvalue 0;
  create function chaos.refuse_if_full() returns trigger language plpgsql as $$ begin
    if (select last_value = 1 from chaos.disk_full) then raise disk_full using message = 'No space left on device'; end if;
    return null;
  end $$`;

// It commits table by table, so that it cannot deadlock with a worker.
const ADD_TRIGGERS = `
  do $$ declare name regclass; begin
    for name in select oid from pg_class where relkind in ('r', 'p') and relnamespace::regnamespace::text like 'teslim%' loop
      execute format('create trigger refuse_if_full before insert or update on %s execute function chaos.refuse_if_full()', name);
      commit;
    end loop;
  end $$`;

const SIMULATED: Disk = {
  description: 'A full disk is simulated, since no tmpfs could be mounted: a trigger raises its error at every write.',
  tablespace: 'pg_default',
  async install(pool) {
    await pool.query(ADD_SWITCH);
    await pool.query(ADD_TRIGGERS);
  },
  fill: async (pool) => void (await pool.query(`select setval('chaos.disk_full', 1)`)),
  free: async (pool) => void (await pool.query(`select setval('chaos.disk_full', 0)`)),
};

/** A tmpfs where this user may mount one. The write-ahead log stays on the machine's disk, where a lack of room is a crash. */
export async function openDisk(server: pg.Pool, dataDir: string): Promise<Disk> {
  // Not in TMPDIR, since the server's user must reach it.
  const path = mkdtempSync('/tmp/teslim-disk-');
  const options = `${ROOMY},mode=700,uid=${statSync(dataDir).uid}`;
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', options, 'tmpfs', path]).status !== 0) {
    rmdirSync(path);
    return SIMULATED;
  }
  process.on('exit', () => (execFileSync('umount', ['--lazy', path]), rmdirSync(path)));
  await server.query(`create tablespace small location '${path}'`);

  const ballast = join(path, 'ballast');
  const resize = (size: string): void => void execFileSync('mount', ['-o', `remount,${size}`, path]);
  return {
    description: 'A full disk is real: the tables are on a tmpfs, which is filled.',
    tablespace: 'small',
    install: () => Promise.resolve(),
    async fill() {
      const { blocks, bfree, bsize } = statfsSync(path);
      resize(`size=${(blocks - bfree) * bsize + MARGIN_BYTES}`);
      await writeFile(ballast, Buffer.alloc(2 * MARGIN_BYTES)).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== 'ENOSPC') throw error;
      });
    },
    free() {
      resize(ROOMY);
      return Promise.resolve(rmSync(ballast));
    },
  };
}
