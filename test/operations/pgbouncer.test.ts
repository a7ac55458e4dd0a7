import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { run } from '@/test/support/command';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';
import { addShop, startTeslim } from './installation';

/** In transaction mode, with fewer backends than Teslim has connections. Its socket lies beside the server's. */
async function startPgbouncer(program, directUrl) {
  const dir = new URL(directUrl).searchParams.get('host');
  const config = join(dir, 'pgbouncer.ini');
  writeFileSync(
    config,
    `[databases]\n* = host=${dir} user=teslim\n[pgbouncer]\nunix_socket_dir = ${dir}\nlisten_port = 6432\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 3\n`,
  );
  const { uid, gid } = statSync(dir);
  const child = spawn(program, [config], { uid, gid, cwd: dirname(dir), stdio: 'ignore' });
  onTestFinished(async () => {
    child.kill('SIGQUIT');
    await once(child, 'exit');
    rmSync(config);
  });
  await expect.poll(() => existsSync(join(dir, '.s.PGSQL.6432'))).toBe(true);
  return directUrl.replace(':5432/', ':6432/');
}

test('PgBouncer in transaction mode works with a direct URL, and is named as the cause without one', async ({
  skip,
}) => {
  need('postgresql', skip);
  const program = need('pgbouncer', skip);
  const database = await createDatabase({ empty: true });
  onTestFinished(database.drop);
  const DATABASE_URL = await startPgbouncer(program, database.url);

  const refused = run(['migrate'], { env: { DATABASE_URL } });
  const teslim = await startTeslim('start', { DATABASE_URL, TESLIM_DIRECT_DATABASE_URL: database.url });
  const receiver = await addShop(teslim);
  const answers = await Promise.all(Array.from({ length: 50 }, (_, n) => teslim.publish(n)));
  expect(answers.filter(({ status }) => status !== 202)).toEqual([]);
  const succeeded = async () => (await teslim.api('GET', '/app/shop/delivery?status=succeeded')).body.data;
  await expect.poll(succeeded).toHaveLength(50);
  expect(receiver.requests).toHaveLength(50);
  expect((await teslim.stop()).stdout).not.toMatch(/"level":"(warn|error)"/);

  expect(await refused).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/PgBouncer.*Set TESLIM_DIRECT_DATABASE_URL/),
  });
});
