import { expect } from 'vitest';
import { COMMAND_NAME } from '@/policy/access';
import { run } from '@/test/support/command';
import { test } from '@/test/support/world';

test('a key that `admin create-key` makes with no TESLIM_API_KEY says that the command made it', async ({ world }) => {
  const env = { DATABASE_URL: world.databaseUrl, TESLIM_SECRET: world.ctx.settings.secret };
  const { stdout, stderr } = await run(['admin', 'create-key', 'Backend'], { env });
  const { body } = await world.api('GET', '/key', undefined, { token: stdout.trim() });
  expect(body.data, stderr).toMatchObject([{ name: 'Backend', createdBy: COMMAND_NAME, stopped: false }]);
});
