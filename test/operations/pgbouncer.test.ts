import { expect, onTestFinished, test } from 'vitest';
import { CITUS_BINDIR } from '@/test/support/citus';
import { run } from '@/test/support/command';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';
import { startPgbouncer } from '@/test/support/pgbouncer';
import { addShop, startTeslim } from './installation';

test('PgBouncer in transaction mode works with a direct URL, and is named as the cause without one', async ({
  skip,
}) => {
  need('postgresql', skip);
  const program = need('pgbouncer', skip);
  const database = await createDatabase({ empty: !CITUS_BINDIR });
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
