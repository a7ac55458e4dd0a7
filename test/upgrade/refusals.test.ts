import { randomBytes } from 'node:crypto';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { connect, disconnect } from '@/lib/base/db/connect';
import { SMALL_ROWS } from '@/lib/upgrade/size';
import { run } from '@/test/support/command';
import { TEST_ENV } from '@/test/support/context';
import { oldDatabase, teslimOn } from './old-database';

const STATE = `
  select (select array_agg(relname || ' ' || relnatts order by relname) from pg_class where relnamespace = 'teslim'::regnamespace),
    (select count(*) from teslim._prisma_migrations) as migrations, (select md5(string_agg(d::text, '' order by id)) from teslim.delivery d)`;

async function expectRefusal(old, text, migrate = () => old.migrate()) {
  const before = await old.query(STATE);
  await expect(migrate()).rejects.toThrow(text);
  expect(await old.query(STATE)).toEqual(before);
}

const LARGE = `
  insert into counter select (select min(id) from endpoint), to_timestamp(900 * n), '200', 1, 0, 5, 5, 1, 1, 0, 0, 0
  from generate_series(1, ${SMALL_ROWS}) as n;`;

test('it is refused while a worker of the older release reports', async ({ skip }) => {
  const old = await oldDatabase(skip, `insert into worker (id, pool_id, host) values ('w', 'p', 'old-1')`);
  await expectRefusal(old, 'still running on old-1. Stop every process');
  await old.query(`update teslim.worker set seen_at = now() - interval '31 s'`);
  expect(await old.migrate()).not.toEqual([]);
  await old.query(`update teslim.worker set seen_at = now()`);
  expect(await old.migrate()).toEqual([]);
});

test('it is refused while a web process of the older release is connected', async ({ skip }) => {
  const old = await oldDatabase(skip);
  const web = new pg.Client({ connectionString: old.url, application_name: 'teslim' });
  await web.connect();
  await expectRefusal(old, 'An older Teslim is still connected');
  await web.end();
  await expect
    .poll(() =>
      old.query(`select from pg_stat_activity where application_name = 'teslim' and datname = current_database()`),
    )
    .toEqual([]);
  await old.migrate();
});

const OF_MISSING = `app_id = (select id from application where uid = 'missing')`;
const INTO_ANOTHER = (where) =>
  `update delivery set endpoint_id = (select min(id) from endpoint where not ${OF_MISSING} and app_id <> delivery.app_id)
   where id = (select min(id) from delivery where ${where})`;

test.for([
  [
    'a delivery into another application',
    INTO_ANOTHER(`status = 'skipped'`),
    'is to an endpoint of another application',
  ],
  ['a pending one in a large database', LARGE + INTO_ANOTHER(`track = 'first'`), 'is to an endpoint of another'],
  ['an id that is no ULID', `update delivery set id = 'dlv_1' where kind = 'test'`, 'Delivery dlv_1 has an id that'],
  ["an attempt's id that is none", `update attempt set id = lower(id) where number = 2`, 'has an attempt with an id'],
  ['a view', 'create view public.report as select id from delivery', /left as it was.*view public.report depends/],
  [
    'a view on a column that goes',
    'create view public.keys as select idempotency_key from message',
    'view public.keys',
  ],
  ['a foreign key', 'create table public.note (id text references delivery)', 'note_id_fkey on table public.note'],
  [
    'a foreign key to an endpoint',
    'create table public.shop (id text references endpoint)',
    'shop_id_fkey on table public.shop',
  ],
  [
    'a view on a column that changes',
    'create view public.types as select schemas from event_type',
    /left as it was.*public.types/,
  ],
  ['a publication', 'create publication warehouse for table attempt', 'publication warehouse of attempt'],
  [
    'a trigger',
    'create trigger audit before update on delivery for each row execute function suppress_redundant_updates_trigger()',
    'trigger audit on delivery',
  ],
])('a database with %s is refused, and left as it was', async ([, more, text], { skip }) => {
  await expectRefusal(await oldDatabase(skip, more), text);
});

test('a role that does not own the tables is refused, and changes nothing', async ({ skip }) => {
  const role = `runner_${randomBytes(4).toString('hex')}`;
  const old = await oldDatabase(
    skip,
    `create role ${role} login; grant usage on schema teslim, teslim_queue to ${role};
     grant all on all tables in schema teslim, teslim_queue to ${role}`,
  );
  const connections = connect({ url: old.url.replace('teslim@', `${role}@`) }, old.ctx.log);
  onTestFinished(() => disconnect(connections));
  await expectRefusal(old, /must be owner.*Run `teslim migrate` as the role that owns/, teslimOn(connections).migrate);
});

test('a large database stops the start and names the command, which says how it goes', async ({ skip }) => {
  const old = await oldDatabase(skip, LARGE);
  const start = () => old.migrate({ whole: false });
  await expectRefusal(old, 'Run `teslim migrate`', start);
  await old.migrateUntil('keys');
  await expect(start()).rejects.toThrow('Run `teslim migrate`');
  await old.migrateUntil('ready');
  expect(await start()).toEqual([]);

  const { code, stdout } = await run(['migrate'], { env: { ...TEST_ENV, DATABASE_URL: old.url } });
  expect(stdout).toMatch(
    /^About \d+ deliveries.*MB of spare disk[^]*Teslim can be started[^]*History: [^]*has finished/,
  );
  expect(code).toBe(0);
  expect(await old.query(`select count(*)::int from teslim.counter where bucket < '2000-01-01'`)).toEqual([
    { count: SMALL_ROWS },
  ]);
});

test('a row that turns out unmovable is kept, with the rest of its message, and everything else moves', async ({
  skip,
}) => {
  const old = await oldDatabase(skip);
  const [{ count }] = await old.query('select count(*)::int from teslim.delivery');
  await old.migrateUntil('ready');
  await old.client.query(`
    update old_delivery set endpoint_id = (select max(id) from endpoint)
    where id = (select min(d.id) from old_delivery d join message m on m.id = message_id where event_id = 'late')`);
  expect((await old.call('DELETE /app/mixed/msg/late/content')).body.reason).toBe('history-moving');
  await expect(old.migrate()).rejects.toThrow('2 deliveries are kept in teslim.unmoved_delivery');
  expect(await old.query('select from teslim.unmoved_attempt')).toHaveLength(3);
  expect(await old.query('select from teslim.delivery')).toHaveLength(count - 2);
  expect(await old.migrate()).toEqual([]);
});
