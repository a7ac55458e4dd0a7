import { readFileSync } from 'node:fs';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { migrate } from '@/lib/base/db/migrate';
import { newId } from '@/lib/base/ids';
import { createLog } from '@/lib/base/log';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';

const DUMP = readFileSync('test/release/fixtures/0.1.0.sql', 'utf8');

/** A database of release 0.1, with `more` done to it. */
async function oldDatabase(skip, more = '') {
  need('postgresql', skip);
  const { url, connections, drop } = await createDatabase({ empty: true });
  onTestFinished(drop);
  const client = new pg.Client(url);
  await client.connect();
  await client.query(`${DUMP}; set search_path = teslim; ${more}`).finally(() => client.end());
  return {
    query: async (text) => (await connections.pool.query(text)).rows,
    upgrade: () => migrate(connections.directPool, createLog('silent')),
  };
}

test('migrating is refused while a worker of the older release reports, and changes nothing', async ({ skip }) => {
  const { query, upgrade } = await oldDatabase(
    skip,
    `insert into worker (id, pool_id, host) values ('w', 'p', 'old-1')`,
  );
  await expect(upgrade()).rejects.toThrow('still running on old-1. Stop every process');
  expect(await query('select from _prisma_migrations')).toHaveLength(1);
  await query(`update worker set seen_at = now() - interval '31 s'`);
  expect(await upgrade()).toContain('0002_nothing_lost');
  await query(`update worker set seen_at = now()`);
  expect(await upgrade()).toEqual([]);
});

const TIMES = `
  select id, created_at, expires_at from token union all
  select id, created_at, expires_at from link union all
  select id, created_at, due_at from delivery union all
  select id, created_at, policy_since from endpoint union all
  select id, created_at, policy_since from application order by 1`;

test.for(['5 hours', '-3 hours', '-5 hours -45 minutes'])(
  'times that 0.1 stored off by %s are put right, and no others change',
  async (shift, { skip }) => {
    const now = Date.now();
    const [token, link, delivery] = ['key', 'link', 'dlv'].map((prefix) => newId(prefix, now));
    const stored = `(timestamptz '${new Date(now).toISOString()}' + interval '${shift}')`;
    const { query, upgrade } = await oldDatabase(
      skip,
      `insert into token (id, kind, name, created_at, expires_at) values ('${token}', 'portal', '', ${stored}, ${stored} + '1 hour');
       insert into link (id, hash, purpose, created_at, expires_at) values ('${link}', '', 'reset', ${stored}, ${stored} + '1 hour');
       insert into delivery (id, app_id, endpoint_id, message_id, kind, event_type, origin, status, track, due_at, created_at)
       select '${delivery}', app_id, endpoint_id, message_id, kind, event_type, 'redeliver', 'pending', 'bypass', ${stored}, ${stored}
       from delivery limit 1;
       insert into alert_channel (id, kind, sealed, language, pace, due_at, created_at) values ('c', 'slack', '', 'en', '{}', ${stored}, now());
       insert into waiting_alert (channel_id, app_id, trigger, facts, raised_at) values ('c', '', 'dead', '{}', ${stored});`,
    );
    const ends = { [token]: now + 3_600_000, [link]: now + 3_600_000, [delivery]: now };
    const expected = (await query(TIMES)).map((row) =>
      row.id in ends ? { id: row.id, created_at: new Date(now), expires_at: new Date(ends[row.id]) } : row,
    );
    await upgrade();
    expect(await query(TIMES)).toEqual(expected);
    expect(await query('select from alert_channel, waiting_alert where greatest(due_at, raised_at) > now()')).toEqual(
      [],
    );
  },
);
