import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';

/** In transaction mode, with fewer backends than Teslim has connections. Returns the URL that leads through it. */
export async function startPgbouncer(program: string, directUrl: string, { backends = 3 } = {}) {
  const serverDir = new URL(directUrl).searchParams.get('host');
  const { uid, gid } = statSync(serverDir);
  const dir = mkdtempSync(join(serverDir, 'pooler-'));
  chownSync(dir, uid, gid);
  writeFileSync(
    join(dir, 'pgbouncer.ini'),
    `[databases]\n* = host=${serverDir} user=teslim\n[pgbouncer]\nunix_socket_dir = ${dir}\nlisten_port = 5432\nauth_type = any\npool_mode = transaction\ndefault_pool_size = ${backends}\n`,
  );
  const child = spawn(program, ['pgbouncer.ini'], { uid, gid, cwd: dir, stdio: 'ignore' });
  onTestFinished(async () => {
    child.kill('SIGQUIT');
    await once(child, 'exit');
    rmSync(dir, { recursive: true, force: true });
  });
  await expect.poll(() => existsSync(join(dir, '.s.PGSQL.5432'))).toBe(true);
  return directUrl.replace(serverDir, dir);
}
