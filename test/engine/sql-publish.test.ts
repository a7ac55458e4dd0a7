import { runMigrations } from 'graphile-worker';
import pg from 'pg';
import { expect } from 'vitest';
import { queueLog } from '@/lib/log';
import { test as worldTest } from '@/test/support/world';

const PUBLISH = 'select teslim.publish($1, $2, $3, $4) as id';

// The database also belongs to a platform with a Prisma history and a graphile-worker of its own.
const test = worldTest.extend({
  async platform({ world }, use) {
    const client = new pg.Client(world.databaseUrl);
    await client.connect();
    await client.query(
      `create table public._prisma_migrations (migration_name text); insert into public._prisma_migrations values ('theirs')`,
    );
    await runMigrations({ pgPool: world.ctx.db.pool, logger: queueLog(world.ctx.log) });
    await client.query(`select graphile_worker.add_job('outbox')`);
    await use(client);
    expect((await client.query('select attempts from graphile_worker.jobs')).rows).toEqual([{ attempts: 0 }]);
    await client.end();
  },
});

test('a committed publish is delivered with its bytes, and a rolled-back one is not', async ({ world, platform }) => {
  const endpoint = await world.endpoint({ app: await world.app({ uid: 'lale' }), format: 'payload' });
  await platform.query('begin');
  await platform.query(PUBLISH, ['lale', 'order.created', '{"lost":true}', null]);
  await platform.query('rollback');
  const { rows } = await platform.query(PUBLISH, [
    endpoint.appId,
    'order.created',
    '{"id":9007199254740993,"price":1.10}',
    null,
  ]);
  await world.settle();
  expect(endpoint.requests.map(({ body, headers }) => [headers['webhook-id'], body])).toEqual([
    [rows[0].id, '{"id":9007199254740993,"price":1.10}'],
  ]);
  expect(rows[0].id).toMatch(/^[0-9a-f]{12}7[0-9a-f]{3}[89ab][0-9a-f]{15}$/);
});

test('a publish left open in a transaction delays no other delivery', async ({ world, platform }) => {
  const endpoint = await world.endpoint({ policy: 'restomenum' });
  await platform.query('begin');
  await platform.query(PUBLISH, [endpoint.appId, 'order.slow', '{}', null]);
  await world.publish('order.api');
  await world.ctx.db.sql(PUBLISH, [endpoint.appId, 'order.sql', '{}', null]);
  await world.settle();
  expect(endpoint.requests).toHaveLength(2);
  await platform.query('commit');
  await world.settle();
  expect(endpoint.requests[2].headers['teslim-event-type']).toBe('order.slow');
});

test('inside a Prisma transaction, an event has the id that the API gives it, and is sent once', async ({ world }) => {
  const endpoint = await world.endpoint();
  const [{ id }] = await world.ctx.db.prisma.$transaction(
    (tx) => tx.$queryRaw`select teslim.publish(${endpoint.appId}, 'order.created', ${'{"order":1}'}, 'order-1') as id`,
  );
  expect(await world.publish('order.created', { order: 1 }, { eventId: 'order-1' })).toMatchObject({ id });
  await world.settle();
  expect(endpoint.requests).toHaveLength(1);
  await expect(world.ctx.db.sql(PUBLISH, [endpoint.appId, 'order.created', '{"order":2}', 'order-1'])).rejects.toThrow(
    'another payload',
  );
});

test('what the API refuses is refused, by name', async ({ world }) => {
  const { id } = await world.app();
  const publish = (...values) => world.ctx.db.sql(PUBLISH, values);
  const nested = (depth) => `${'['.repeat(depth)}"[\\"["${']'.repeat(depth)}`;
  await expect(publish('nobody', 'a', '{}', null)).rejects.toThrow('no application "nobody"');
  await expect(publish(id, 'a b', '{}', null)).rejects.toThrow('event_type');
  await expect(publish(id, 'delivery.restored', '{}', null)).rejects.toThrow('notice');
  await expect(publish(id, 'a', '{}', 'x\ny')).rejects.toThrow('event_id');
  await expect(publish(id, 'a', '{"a":', null)).rejects.toThrow('json');
  await expect(publish(id, 'a', null, null)).rejects.toThrow('NULL');
  await expect(publish(id, 'a', `"${'x'.repeat(1024 * 1024 - 1)}"`, null)).rejects.toThrow('1 MiB');
  await expect(publish(id, 'a', nested(129), null)).rejects.toThrow('128 deep');
  await publish(id, ' a ', `\uFEFF${nested(128)}\r\n`, null);
  await world.settle();
  expect(await world.ctx.db.prisma.message.findMany()).toMatchObject([{ eventType: 'a', payload: nested(128) }]);
});

test('it is not granted to PUBLIC', async ({ world }) => {
  const granted = `select has_function_privilege('public', 'teslim.publish(text, text, text, text)', 'execute') as granted`;
  expect(await world.ctx.db.sql(granted)).toEqual([{ granted: false }]);
});
