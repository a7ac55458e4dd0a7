import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { migrate } from '@/lib/base/db/migrate';
import { createLog } from '@/lib/base/log';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';

test('an upgrade from 0.1 leaves one teslim.publish, with the owner and the grants that it had', async ({ skip }) => {
  need('postgresql', skip);
  const { url, connections, drop } = await createDatabase({ empty: true });
  onTestFinished(drop);
  const client = new pg.Client(url);
  await client.connect();
  onTestFinished(() => client.end());
  // Roles belong to the server, which the tests share.
  const suffix = randomBytes(4).toString('hex');
  const [owner, shop, deputy, stranger] = ['owner', 'The Shop', 'deputy', 'stranger'].map(
    (name) => `"${name} ${suffix}"`,
  );
  await client.query(`${readFileSync('test/release/fixtures/0.1.0.sql', 'utf8')};
    create role ${owner} superuser; create role ${shop}; create role ${deputy}; create role ${stranger};
    grant usage on schema teslim to public;
    alter function teslim.publish owner to ${owner};
    grant execute on function teslim.publish to ${shop}, public;
    grant execute on function teslim.publish to ${deputy} with grant option;
    alter default privileges in schema teslim grant execute on functions to ${stranger}`);
  await migrate(connections.directPool, createLog('silent'));

  const { rows } = await client.query(
    `select proowner::regrole::text as owner, has_function_privilege('public', oid, 'execute') as open,
       has_function_privilege($1::regrole, oid, 'execute with grant option') as "deputyGrants",
       has_function_privilege($2::regrole, oid, 'execute with grant option') as "shopGrants"
     from pg_proc where proname = 'publish'`,
    [deputy, shop],
  );
  expect(rows).toEqual([{ owner, open: false, deputyGrants: true, shopGrants: false }]);

  const [app] = (await client.query('select id from teslim.application where deleted_at is null')).rows;
  const publishAs = (role, more) =>
    client.query(`set local role ${role}; select teslim.publish('${app.id}', 'upgraded', '{}'${more})`);
  await publishAs(shop, `, 'as-in-0.1'`);
  await publishAs(shop, `, channels => '{moda}'`);
  await expect(publishAs(stranger, '')).rejects.toThrow('permission denied for function publish');
  expect((await client.query(`select from teslim.outbox where event_type = 'upgraded'`)).rowCount).toBe(2);
});
