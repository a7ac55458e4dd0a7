import { expect } from 'vitest';
import { findApplication } from '@/lib/access/find-application';
import { scopeFor } from '@/lib/access/scope';
import { findAudiences } from '@/lib/engine/publish/find-audiences';
import { findApplicationIds } from '@/lib/engine/state/application-ids';
import { notOnCluster } from '@/test/support/needs';
import { test } from '@/test/support/world';

const FILL = `
  insert into teslim.application (id, uid, name, environment, policy, policy_since, created_at, updated_at)
  select 'app_' || n, 'shop-' || n, 'Shop', 'sandbox', 'svix', now(), now(), now() from generate_series(1, 300) n`;

const READ_SO_FAR = `
  select sum(pg_stat_get_xact_tuples_returned(oid))::int as rows from pg_class
  where oid = 'teslim.application'::regclass
    or oid in (select indexrelid from pg_index where indrelid = 'teslim.application'::regclass)`;

test('a look-up by id or uid reads no other application, before the table has statistics', async ({ world, skip }) => {
  notOnCluster(skip, 'The coordinator does not count what a node reads');
  await world.ctx.db.transaction(async ({ prisma, sql }) => {
    const ctx = { db: { prisma } };
    async function expectFew(what, lookUp) {
      const [before] = await sql(READ_SO_FAR);
      await lookUp();
      expect.soft((await sql(READ_SO_FAR))[0].rows - before.rows, what).toBeLessThan(10);
    }
    await sql(FILL);
    for (const name of ['app_7', 'shop-7']) {
      await expectFew('an upsert', () => findApplication(ctx, name));
      await expectFew('a scope', () => scopeFor(ctx, { operator: true }, name));
      await expectFew('teslim.publish', () => sql(`select teslim.publish($1, 'order.created', '{}')`, [name]));
    }
    // Off is how a cluster's nodes plan, and the engine's own transactions.
    for (const bitmaps of ['on', 'off']) {
      await sql(`select set_config('enable_bitmapscan', $1, true)`, [bitmaps]);
      await expectFew(`ids, bitmaps ${bitmaps}`, () => findApplicationIds(sql, ['app_7', 'shop-7']));
      await expectFew(`audiences, bitmaps ${bitmaps}`, () => findAudiences(sql, ['app_7']));
    }
  });
});
