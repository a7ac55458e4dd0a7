import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findPostgres } from '@/cli/embedded/find-postgres';
import { checkServer } from '@/lib/base/db/check-server';
import { connect, disconnect } from '@/lib/base/db/connect';
import { openDatabase } from '@/lib/base/db/database';
import { migrate } from '@/lib/base/db/migrate';
import { createLog } from '@/lib/base/log';
import { addChat, rejectingEndpoint } from '@/test/alerts/fixture';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';
import { startPgbouncer } from '@/test/support/pgbouncer';
import { createWorld } from '@/test/support/world';

const log = createLog('silent');

/** Each setting: what the database gives a session, and what Teslim's statements must run under. */
const SETTINGS = {
  TimeZone: ['Europe/Istanbul', 'UTC'],
  DateStyle: ['German, DMY', 'ISO, MDY'],
  IntervalStyle: ['sql_standard', 'postgres'],
  standard_conforming_strings: ['off', 'on'],
  bytea_output: ['escape', 'hex'],
  extra_float_digits: ['-15', '1'],
  array_nulls: ['off', 'on'],
  transform_null_equals: ['on', 'off'],
  quote_all_identifiers: ['on', 'off'],
  search_path: ['decoy, pg_catalog', 'teslim'],
  row_security: ['off', 'on'],
  exit_on_error: ['on', 'off'],
  session_replication_role: ['replica', 'origin'],
  synchronous_commit: ['off', 'on'],
  statement_timeout: ['2s', '0'],
  lock_timeout: ['1ms', '0'],
  ...(findPostgres()?.major >= 17 && { transaction_timeout: ['2s', '0'] }),
  enable_indexscan: ['off', 'on'],
  enable_indexonlyscan: ['off', 'on'],
  enable_nestloop: ['off', 'on'],
  'plpgsql.extra_errors': ['all', 'none'],
};

const DEFAULTS = {
  ...Object.fromEntries(Object.entries(SETTINGS).map(([name, [hostile]]) => [name, hostile])),
  client_encoding: 'LATIN5',
  default_transaction_isolation: 'serializable',
  default_transaction_deferrable: 'on',
  default_transaction_read_only: 'on',
  idle_in_transaction_session_timeout: '2s',
  idle_session_timeout: '1h',
};

const WANTED = {
  ...Object.fromEntries(Object.entries(SETTINGS).map(([name, [, wanted]]) => [name, wanted])),
  client_encoding: 'UTF8',
  transaction_isolation: 'read committed',
  transaction_read_only: 'off',
};

const show = (names: string[]) => `select ${names.map((name) => `current_setting('${name}') as "${name}"`).join()}`;

/** Another program's connection. */
async function withClient(url, work) {
  const client = new pg.Client(url);
  await client.connect();
  return work(client).finally(() => client.end());
}

describe.for(['directly', 'through PgBouncer'])('a database whose every default is hostile, %s', (way) => {
  async function openHostile(skip, defaults = {}, pooling = {}) {
    need('postgresql', skip);
    const { url: directUrl, drop } = await createDatabase({ empty: true });
    onTestFinished(drop);
    await withClient(directUrl, async (client) => {
      await client.query(
        `create schema decoy; create function decoy.now() returns timestamptz return 'epoch'::timestamptz`,
      );
      for (const [name, value] of Object.entries({ ...DEFAULTS, ...defaults })) {
        const literal = name === 'search_path' ? value : `'${value}'`;
        await client.query(`alter database ${client.database} set ${name} = ${literal}`);
      }
    });
    const addresses =
      way === 'directly'
        ? { url: directUrl, directUrl: undefined }
        : { url: await startPgbouncer(need('pgbouncer', skip), directUrl, pooling), directUrl };
    await checkServer(addresses.url, addresses.directUrl, log);
    const db = openDatabase(connect(addresses, log));
    onTestFinished(() => disconnect(db));
    return { url: addresses.url, db };
  }

  test('every kind of query runs under the settings that Teslim relies on, and leaves none for others', async ({
    skip,
  }) => {
    const { url, db } = await openHostile(skip, {}, { backends: 1 });
    const query = show(Object.keys(WANTED));
    const seen = {
      sql: await db.sql(query),
      directSql: await db.directSql(query),
      prisma: await db.prisma.$queryRawUnsafe(query),
      transaction: await db.transaction(({ sql }) => sql(query)),
      sqlTransaction: await db.sqlTransaction((sql) => sql(query)),
      batch: (await db.prisma.$transaction([db.prisma.$queryRawUnsafe(query)]))[0],
      afterAnError: await db.sqlTransaction((sql) => sql('select 1/0')).catch(() => db.sql(query)),
    };
    for (const [kind, rows] of Object.entries(seen)) expect(rows, kind).toEqual([WANTED]);
    expect(await db.directSql(show(['idle_session_timeout', 'idle_in_transaction_session_timeout']))).toEqual([
      { idle_session_timeout: '0', idle_in_transaction_session_timeout: '0' },
    ]);

    // With one backend, this is the very one that Teslim used. The encoding is the client's own choice.
    const { rows } = await withClient(url, (client) => client.query(show(Object.keys(DEFAULTS))));
    expect(rows).toEqual([{ ...DEFAULTS, client_encoding: 'UTF8' }]);
  });

  test('even a very short statement_timeout ends nothing', async ({ skip }) => {
    // PgBouncer sends a SET of its own first, and drops the connection if that fails. So it needs time for one.
    const [limitMs, count] = way === 'directly' ? [1, 30] : [250, 4];
    // With exit_on_error on as well, the limit would close the connection, and there would be no second try.
    const { db } = await openHostile(skip, { statement_timeout: `${limitMs}ms`, exit_on_error: 'off' });
    await Promise.all(Array.from({ length: count }, () => db.sql(`select pg_sleep(${limitMs + 5} / 1000.0)::text`)));
    expect(await migrate(db.directPool, log)).toContain('0001_init');
  });

  test('a stronger synchronous_commit stays', async ({ skip }) => {
    const { db } = await openHostile(skip, { synchronous_commit: 'remote_apply' });
    expect(await db.sql(show(['synchronous_commit']))).toEqual([{ synchronous_commit: 'remote_apply' }]);
  });

  test.for(['Europe/Istanbul', 'America/New_York'])('the main path works in %s', async (TimeZone, { skip }) => {
    const { url, db } = await openHostile(skip, { TimeZone });
    await migrate(db.directPool, log);
    const world = await createWorld({ url, db, giveBack: async () => {} });
    onTestFinished(() => world.close());
    const iso = (ms = 0) => new Date(world.clock.now() + ms).toISOString();

    // Publishing, the bytes of a response, and a retry's timer.
    const page = 'Geçersiz \\x00 \\\\ sipariş';
    const shop = await world.endpoint({
      policy: 'muditapos',
      format: 'envelope',
      answers: [{ status: 500, body: page }, 200],
    });
    const app = `/app/${shop.appId}`;
    const payload = { note: 'İğne \\ "[" 🍕', total: 145.5 };
    const publishedAt = iso();
    const message = await world.publish('order.created', payload, { tags: ['NULL'] });
    await world.advance('59s');
    expect(shop.requests.map(({ body }) => JSON.parse(body).data)).toEqual([payload]);
    await world.advance('1s');
    expect((await world.succeed('GET', `${app}/attempt/msg/${message.id}`)).data).toMatchObject([
      { responseStatusCode: 200, timestamp: iso() },
      { responseStatusCode: 500, timestamp: publishedAt, response: page },
    ]);

    // Times, and the filters on them.
    const listed = async (path) => (await world.succeed('GET', `${app}/${path}`)).data;
    expect(await listed('msg')).toMatchObject([{ timestamp: publishedAt, payload, tags: ['NULL'], eventId: null }]);
    for (const list of ['msg', 'delivery']) {
      expect(await listed(`${list}?after=${iso(-61_000)}&before=${iso(-59_000)}`), list).toHaveLength(1);
      expect(await listed(`${list}?after=${iso(-59_000)}`), list).toEqual([]);
    }

    await world.succeed('POST', `${app}/msg/${message.id}/endpoint/${shop.id}/resend`);
    await world.settle();
    expect(shop.requests).toHaveLength(3);

    // The publisher's own session keeps the database's defaults.
    await withClient(url, async (client) => {
      await client.query('begin read write');
      await client.query(`select teslim.publish($1, 'order.paid', $2)`, [shop.appId, JSON.stringify(payload)]);
      await client.query('commit');
    });
    await world.settle();
    expect(JSON.parse(shop.requests[3].body)).toMatchObject({ type: 'order.paid', data: payload });

    const together = await Promise.all(Array.from({ length: 20 }, (_, n) => world.publish('order.created', { n })));
    await world.settle();
    expect(shop.requests).toHaveLength(4 + together.length);

    // An alert's timer.
    const rejecting = await rejectingEndpoint(world);
    const chat = await addChat(world, rejecting.appId, 'slack');
    chat.answerFirst({ status: 429, headers: { 'retry-after': '30' }, body: 'rate_limited' });
    await rejecting.kill();
    await world.advance('29s');
    expect(chat.requests).toHaveLength(1);
    await world.advance('1s');
    expect(chat.requests).toHaveLength(2);

    // A token's expiry.
    const { token } = await world.succeed('POST', `/auth/app-portal-access/${shop.appId}`, { expiry: 3600 });
    await world.advance('3599s');
    expect((await world.api('GET', '/me', undefined, { token })).status).toBe(200);
    await world.advance('1s');
    expect((await world.api('GET', '/me', undefined, { token })).status).toBe(401);
  });
});
