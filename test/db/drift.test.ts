import { expect, test } from 'vitest';
import { schemaDiff } from '@/scripts/schema-diff';
import { createDatabase } from '@/test/support/database';
import { need, notOnCluster } from '@/test/support/needs';

test('the migrations make what prisma/schema describes', async ({ skip, onTestFinished }) => {
  need('postgresql', skip);
  notOnCluster(skip, 'migrations are written against plain PostgreSQL');
  const { url, connections, drop } = await createDatabase();
  onTestFinished(drop);
  expect(await schemaDiff(url), 'write the missing migration with `npm run migration`').toBeNull();

  await connections.pool.query('alter table teslim.worker drop column host');
  expect(await schemaDiff(url)).toMatch(/ALTER TABLE "worker" ADD COLUMN\s+"host"/);
});
