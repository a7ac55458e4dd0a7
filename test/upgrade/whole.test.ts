import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openPglite } from '@/cli/embedded/pglite';
import { connect, disconnect } from '@/lib/base/db/connect';
import { newId, spellId } from '@/lib/base/ids';
import { createLog } from '@/lib/base/log';
import { packIdSql } from '@/lib/upgrade/old-ids';
import { scratchFolder } from '@/test/support/command';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';
import { startPgbouncer } from '@/test/support/pgbouncer';
import { DUMP, expectRecordedAnswers, oldDatabase, RECORDED, teslimOn } from './old-database';

const log = createLog('silent');

test('a small database upgrades at start, and answers every read as release 0.1 did, by its old ids and iterators', async ({
  skip,
}) => {
  const old = await oldDatabase(skip);
  await old.migrate({ whole: false });
  await expectRecordedAnswers(old);
  const again = await old.call('POST /msg/batch', RECORDED.batch, { 'idempotency-key': 'the-batch' });
  expect(again.body).toMatchObject(RECORDED.batchAnswer);
});

const SCHEMA = `
  select format('%s %s %s %s', table_name, column_name, udt_name, is_nullable) from information_schema.columns where table_schema = 'teslim'
  union all select pg_get_indexdef(indexrelid) || indisvalid from pg_index join pg_class c on c.oid = indrelid
    where relnamespace = 'teslim'::regnamespace
  union all select conname || pg_get_constraintdef(oid) from pg_constraint where connamespace = 'teslim'::regnamespace
  union all select oid::regprocedure::text from pg_proc where pronamespace = 'teslim'::regnamespace order by 1`;

test('it ends with the schema of a new one, also if the building of an index was cut short', async ({ skip }) => {
  const old = await oldDatabase(skip);
  await old.migrateUntil('ready');
  await expect(
    old.query('create unique index concurrently message_erase_at on teslim.message (kind)'),
  ).rejects.toThrow();
  await old.migrate();
  const fresh = await createDatabase();
  onTestFinished(fresh.drop);
  expect(await old.query(SCHEMA)).toEqual((await fresh.connections.pool.query(SCHEMA)).rows);
  expect(await old.query(`select from teslim.setting where name ~ 'upgrade|unmasked'`)).toEqual([]);
});

test('its pending work goes, each at its time', async ({ skip }) => {
  const old = await oldDatabase(skip);
  await old.migrate();
  const { to } = await old.start();
  const attemptsTo = (app) =>
    to(app)
      .filter(({ headers }) => headers['teslim-event-type'].startsWith('order'))
      .map(({ headers }) => Number(headers['teslim-attempt']));
  await old.advance('2m');
  expect(to('mixed').map(({ headers }) => headers['teslim-event-type'])).toEqual(['from.sql', 'from.sql']);
  expect(['capped', 'open', 'retrying', 'ordered'].map(attemptsTo)).toEqual([[1, 1], [], [], []]);
  await old.call('PATCH /app/ordered/endpoint/main', { paused: false });
  await old.advance('1h');
  expect(attemptsTo('retrying')).toEqual([3, 3]);
  expect(attemptsTo('open')).toHaveLength(6);
  expect(to('ordered').map(({ body }) => JSON.parse(body).data.n)).toEqual([0, 1, 2]);
  expect(await old.query(`select from teslim.pending_delivery where kind = 'message'`)).toEqual([]);
  expect((await old.get('/app/ordered/overview')).totals).toMatchObject({ delivered: 3, firstTry: 0, missed: 0 });
});

test('its counters come to count each message once, and its endpoints are confirmed by their history', async ({
  skip,
}) => {
  const old = await oldDatabase(skip);
  await old.migrate();
  const totalsOf = async (app) => (await old.get(`/app/${app}/overview`)).totals;
  expect(await totalsOf('missing')).toMatchObject({ delivered: 6, firstTry: 2, missed: 2 });
  expect(await totalsOf('capped')).toMatchObject({ delivered: 2, firstTry: 2, missed: 2 });
  expect(await totalsOf('retrying')).toMatchObject({ delivered: 0, missed: 0 });
  const confirmed = async (app) => (await old.get(`/app/${app}/endpoint/main`)).health.confirmed;
  expect(await Promise.all(['missing', 'mixed', 'open'].map(confirmed))).toEqual([false, true, false]);
  expect(await old.query(`select distinct origin::text from teslim.delivery where had_arrived`)).toEqual([
    { origin: 'redeliver' },
  ]);
  expect(
    await old.query(`select from teslim.pending_delivery where origin = 'recover' and seq is not null`),
  ).toHaveLength(3);

  const { to } = await old.start();
  await old.call('POST /app/missing/endpoint/main/recover', {});
  await old.advance('1m');
  expect(to('missing')).toHaveLength(2);
  expect(await totalsOf('missing')).toMatchObject({ delivered: 8, firstTry: 2, missed: 0 });
});

test('a first try that succeeded takes one row, and attempts share their templates', async ({ skip }) => {
  const old = await oldDatabase(skip);
  await old.migrate();
  expect(await old.query('select from teslim.separate_attempt where number = 1 and succeeded')).toEqual([]);
  expect(
    await old.query(`select from teslim.attempt where header_values !~ '^(v1,[\\w+/=]{44} ?)+(\\ntrue)?$'`),
  ).toEqual([]);
  const ofMissing = `select from teslim.request_template t join teslim.application a on a.id = app_id where uid = 'missing'`;
  expect(await old.query(ofMissing)).toHaveLength(1);
});

test('SQL packs an id as the application does', async ({ skip }) => {
  const { query } = await oldDatabase(skip);
  const ids = [...'0123456789ABCDEFGHJKMNPQRSTVWXYZ'].map((digit, n) => `dlv_${n % 8}${digit.repeat(25)}`);
  ids.push(...Array.from({ length: 50 }, (_, n) => newId('dlv', 2 ** (n % 48))));
  const pack = `select ${packIdSql('dlv', 'id', 'textsend(id)')} as packed from unnest($1::text[]) as id`;
  expect((await query(pack, [ids])).map(({ packed }) => spellId('dlv', packed))).toEqual(ids);
  for (const id of [`dlv_8${'0'.repeat(25)}`, `dlv_${'U'.repeat(26)}`, 'dlv_1', '0'.repeat(32)])
    await expect(query(pack, [[id]])).rejects.toThrow(`no id: ${id}`);
});

const TIMES = `
  select id, created_at, expires_at from teslim.token union all select id, created_at, expires_at from teslim.link union all
  select id, created_at, policy_since from teslim.endpoint union all select id, created_at, policy_since from teslim.application union all
  select message_id || endpoint_id || origin || status, created_at, due_at from teslim.delivery order by 1, 2`;

test.for(['5 hours', '-3 hours', '-5 hours -45 minutes'])(
  'times that 0.1 stored off by %s are put right, and no others change',
  async (shift, { skip }) => {
    const now = Date.now();
    const [token, link, delivery] = ['key', 'link', 'dlv'].map((prefix) => newId(prefix, now));
    const stored = `(timestamptz '${new Date(now).toISOString()}' + interval '${shift}')`;
    const { query, migrate } = await oldDatabase(
      skip,
      `insert into token (id, kind, name, created_at, expires_at) values ('${token}', 'portal', '', ${stored}, ${stored} + '1 hour');
       insert into link (id, hash, purpose, created_at, expires_at) values ('${link}', '', 'reset', ${stored}, ${stored} + '1 hour');
       insert into delivery (id, app_id, endpoint_id, message_id, kind, event_type, origin, status, track, due_at, created_at)
       select '${delivery}', app_id, endpoint_id, message_id, kind, event_type, 'redeliver', 'pending', 'bypass', ${stored}, ${stored}
       from delivery where status = 'succeeded' limit 1;
       insert into alert_channel (id, kind, sealed, language, pace, due_at, created_at) values ('c', 'slack', '', 'en', '{}', ${stored}, now());
       insert into waiting_alert (channel_id, app_id, trigger, facts, raised_at) values ('c', '', 'dead', '{}', ${stored});`,
    );
    const mended = (row, ends) => ({ id: row.id, created_at: new Date(now), expires_at: new Date(ends) });
    const expected = (await query(TIMES)).map((row) =>
      [token, link].includes(row.id)
        ? mended(row, now + 3_600_000)
        : row.id.endsWith('redeliverpending')
          ? mended(row, now)
          : row,
    );
    await migrate();
    expect(await query(TIMES)).toEqual(expected);
    const early =
      'select from teslim.alert_channel, teslim.waiting_alert where greatest(due_at, raised_at) > now() + $1';
    expect(await query(early, ['1 ms'])).toEqual([]);
  },
);

test('what roles were granted on the old tables holds on the new ones, whoever migrates', async ({ skip }) => {
  const [owner, runner, reader, shop] = ['owner', 'runner', 'reader', 'shop'].map(
    (name) => `${name}_${randomBytes(4).toString('hex')}`,
  );
  const old = await oldDatabase(
    skip,
    `create role ${owner}; create role ${runner} login; create role ${reader}; create role ${shop};
     do $$ declare name text; begin for name in select tablename from pg_tables where schemaname = 'teslim' loop
       execute format('alter table %I owner to ${owner}', name); end loop; end $$;
     grant usage on schema teslim, teslim_queue to public;
     grant select, insert, update, delete on all tables in schema teslim, teslim_queue to ${runner};
     grant usage, update on all sequences in schema teslim, teslim_queue to ${runner};
     grant select on delivery, counter to ${reader}; grant select (status_code, url) on attempt to ${reader};
     grant execute on function publish to ${shop}`,
  );
  await old.migrateUntil('ready');
  const as = (role, text) => old.client.query(`set local role ${role}; ${text}`);
  await as(reader, 'select * from delivery, counter; select status_code from attempt');
  for (const table of ['attempt', 'finished_delivery', 'publish_key'])
    await expect(as(reader, `select * from ${table}`)).rejects.toThrow('permission denied');
  await as(shop, `select publish('mixed', 'order.created', '{}')`);
  expect(await old.query(`select distinct tableowner from pg_tables where schemaname = 'teslim'`)).toEqual([
    { tableowner: owner },
  ]);

  // The second role moves the history, and leaves the rest to the owner.
  const connections = connect({ url: old.url.replace('teslim@', `${runner}@`) }, log);
  onTestFinished(() => disconnect(connections));
  const second = teslimOn(connections, { TESLIM_LOG_LEVEL: 'silent' });
  const warnings = [];
  second.ctx.log.warn = (text) => warnings.push(text);
  await second.migrate({ whole: false });
  await second.start();
  await second.advance('0s');
  expect((await second.call('GET /ready')).status).toBe(204);
  expect((await second.call('POST /app', { name: 'Moda' })).status).toBe(201);
  expect((await second.get('/app/missing/endpoint/main/missed')).missed).toMatchObject({ count: 2, exact: true });
  expect(warnings).toEqual([expect.stringContaining('run `teslim migrate` as the owner')]);
  await expect(second.migrate()).rejects.toThrow('may not drop the old tables');
  await old.migrate();
  expect(await old.query(`select from pg_tables where tablename like 'old_%'`)).toEqual([]);
});

test('it upgrades behind PgBouncer, and brings over what a request names', async ({ skip }) => {
  const program = need('pgbouncer', skip);
  const { url: directUrl } = await oldDatabase(skip);
  const connections = connect({ url: await startPgbouncer(program, directUrl), directUrl }, log);
  onTestFinished(() => disconnect(connections));
  const pooled = teslimOn(connections);
  await pooled.migrateUntil('ready');
  await expectRecordedAnswers(pooled, /mixed\/delivery\/dlv/);
  await pooled.start();
  await pooled.advance('0s');
  await expectRecordedAnswers(pooled, /(missing|ordered)\/(attempt|endpoint\/main\/(stats|recovery))/);
  expect(await pooled.query(`select from pg_tables where tablename like 'old_%'`)).toEqual([]);
});

test('it upgrades on PGlite', async () => {
  const { connections, close } = await openPglite(join(scratchFolder(), 'pglite'), log);
  onTestFinished(() => disconnect(connections).then(close));
  await connections.pool.query(`${DUMP}; set search_path = teslim; set row_security = on`);
  const embedded = teslimOn(connections);
  await embedded.migrate({ whole: false });
  await expectRecordedAnswers(embedded, /delivery\?|attempt/);
  expect(await embedded.query(`select from pg_indexes where indexname = 'message_erase_at'`)).toHaveLength(1);
});
