import { runMigrations } from 'graphile-worker';
import pg from 'pg';
import { expect } from 'vitest';
import { queueLog } from '@/lib/base/log';
import { renderMetrics } from '@/lib/monitoring/render-metrics';
import { waitingForLock } from '@/test/support/database';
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

test('a second payload under one event id raises in its own transaction, before any worker has run', async ({
  world,
  platform,
}) => {
  const endpoint = await world.endpoint({ format: 'payload' });
  await world.stopWorkers();
  const publish = (payload) => platform.query(PUBLISH, [endpoint.appId, 'order.paid', payload, 'order-1']);
  await platform.query('begin');
  await publish('{"n":0}');
  await expect(publish('{"n":2}')).rejects.toMatchObject({ code: '23505' });
  await platform.query('rollback');

  const [first, repeat] = [await publish('{"n":1}'), await publish('{"n":1}')];
  expect(repeat.rows).toEqual(first.rows);
  await expect(publish('{"n":2}')).rejects.toThrow('another payload');
  const viaApi = { eventType: 'order.paid', eventId: 'order-1', payload: { n: 2 } };
  expect((await world.api('POST', `/app/${endpoint.appId}/msg`, viaApi)).status).toBe(409);
  await world.addWorker();
  await world.settle();
  expect(endpoint.requests.map(({ body }) => body)).toEqual(['{"n":1}']);
});

test.for([
  ['commit', 'another payload', '{"n":1}'],
  ['rollback', 'stored', '{"n":2}'],
])(
  'of two open transactions with one event id, the second waits for the first one’s %s',
  async ([end, outcome, sent], { world, platform }) => {
    const endpoint = await world.endpoint({ format: 'payload' });
    await platform.query('begin');
    await platform.query(PUBLISH, [endpoint.appId, 'order.paid', '{"n":1}', 'order-1']);
    const second = world.ctx.db
      .sql(PUBLISH, [endpoint.appId, 'order.paid', '{"n":2}', 'order-1'])
      .then(() => 'stored', String);
    await expect.poll(() => waitingForLock(world.ctx.db)).toBe(1);
    await platform.query(end);
    expect(await second).toContain(outcome);
    await world.settle();
    expect(endpoint.requests.map(({ body }) => body)).toEqual([sent]);
  },
);

test('an event that has channels, or was erased, is told from another too', async ({ world }) => {
  const { id } = await world.app();
  await world.publish('a', { n: 1 }, { eventId: 'for-some', channels: ['kadikoy'] });
  await expect(world.ctx.db.sql(PUBLISH, [id, 'a', '{"n":1}', 'for-some'])).rejects.toThrow('other channels');
  await world.publish('a', { city: 'İzmir' }, { eventId: 'erased' });
  await world.succeed('DELETE', `/app/${id}/msg/erased/content`);
  await world.ctx.db.sql(PUBLISH, [id, 'a', '{"city":"İzmir"}', 'erased']);
  await expect(world.ctx.db.sql(PUBLISH, [id, 'a', '{"n":2}', 'erased'])).rejects.toThrow('another payload');
  await world.settle();
  expect(await world.succeed('GET', '/overview/backlog')).toMatchObject({ unpublished: 0, unstored: 0 });
});

test('what is committed and then cannot be stored is kept, counted and shown, until the operator discards it', async ({
  world,
  platform,
}) => {
  const endpoint = await world.endpoint({ format: 'payload' });
  await platform.query('begin');
  await platform.query(PUBLISH, [endpoint.appId, 'order.paid', '{"id":9007199254740993}', 'order-1']);
  await platform.query(PUBLISH, [endpoint.appId, 'order.paid', '{"n":3}', 'order-2']);
  await world.publish('order.paid', { n: 1 }, { eventId: 'order-1' });
  await world.settle();
  await platform.query('commit');
  await world.settle();

  expect(endpoint.requests.map(({ body }) => body)).toEqual(['{"n":1}', '{"n":3}']);
  expect(await world.succeed('GET', '/overview/backlog')).toMatchObject({ unpublished: 0, unstored: 1 });
  expect(await renderMetrics(world.ctx)).toContain('teslim_unstored_messages 1');
  const { data } = await world.succeed('GET', '/unstored-message');
  expect(data).toMatchObject([
    {
      eventId: 'order-1',
      payload: '{"id":9007199254740993}',
      retrying: false,
      reason: 'other-payload',
      detail: expect.stringContaining('another payload'),
    },
  ]);
  await world.ctx.db.sql(PUBLISH, [endpoint.appId, 'order.paid', '{"n":1}', 'order-1']);
  await world.succeed('DELETE', `/unstored-message/${data[0].id}`);
  expect((await world.api('DELETE', `/unstored-message/${data[0].id}`)).status).toBe(404);
  expect((await world.succeed('GET', '/unstored-message')).data).toEqual([]);
});

test('a caller whose session reads backslashes as escapes gets the same answers', async ({ world, platform }) => {
  const { id } = await world.app();
  await platform.query('set standard_conforming_strings = off');
  await platform.query(PUBLISH, [id, 'a', JSON.stringify(`"${'['.repeat(200)}`), null]);
  await world.settle();
  expect(await world.ctx.db.prisma.message.count()).toBe(1);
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
  const granted = `select has_function_privilege('public', 'teslim.publish'::regproc, 'execute') as granted`;
  expect(await world.ctx.db.sql(granted)).toEqual([{ granted: false }]);
});

const NAMED = `select teslim.publish($1, 'a', '{}', event_id => $2, channels => $3, tags => $4, ordering_key => $5, id => $6) as id`;
const withArguments = (world, app, { eventId, channels, tags, orderingKey, id }) =>
  world.ctx.db.sql(NAMED, [app, eventId, channels, tags, orderingKey, id]);

test('named arguments give the message that the API gives, and its channels choose the endpoints', async ({
  world,
}) => {
  const app = await world.app();
  const [near, far] = [
    await world.endpoint({ app, channels: ['kadikoy'] }),
    await world.endpoint({ app, channels: ['moda'] }),
  ];
  const fields = { channels: [' kadikoy\n'], tags: ['b', 'a:1'], orderingKey: '\ttable-7 ', id: ` ${'AB'.repeat(16)}` };
  expect(await withArguments(world, app.id, fields)).toEqual([{ id: 'ab'.repeat(16) }]);
  await world.settle();
  const stored = await world.succeed('GET', `/app/${app.id}/msg/${'ab'.repeat(16)}`);
  expect(stored).toMatchObject({ channels: ['kadikoy'], tags: ['b', 'a:1'], orderingKey: 'table-7' });
  expect(await world.publish('a', {}, fields)).toEqual(stored);
  expect((await world.succeed('GET', `/app/${app.id}/feed`)).data).toEqual([stored]);
  await world.settle();
  expect([near.requests.length, far.requests.length]).toEqual([1, 0]);
});

test('SQL and the API take and refuse the same arguments', async ({ world }) => {
  const app = await world.app();
  const labels = ['', ' ', 'a b', 'ş', 'a\nb', 'a,b', 'x'.repeat(129), 'x'.repeat(128), '_.:#@/+=-', 'a\n', '\u00a0a'];
  const lists = [...labels.map((label) => [label]), [null], [], Array(10).fill('a'), Array(11).fill('a'), [['a']]];
  for (const fields of [
    ...lists.flatMap((list) => [{ channels: list }, { tags: list }]),
    ...labels.map((orderingKey) => ({ orderingKey })),
    ...['', 'a'.repeat(31), 'a'.repeat(33), 'g'.repeat(32), 'A'.repeat(32)].map((id) => ({ id })),
  ]) {
    const { status } = await world.api('POST', `/app/${app.id}/msg`, { eventType: 'a', payload: {}, ...fields });
    const name = Object.keys(fields)[0].replace('Key', '_key');
    const fromSql = await withArguments(world, app.id, fields).then(
      () => 202,
      ({ code, message }) => (code === '22023' && message.includes(`${name} must`) ? 422 : message),
    );
    expect(fromSql, JSON.stringify(fields)).toBe(status);
  }
});

test.for(['waiting', 'stored'])(
  'a repeat that differs from a %s message is refused both ways',
  async (state, { world }) => {
    const app = await world.app();
    if (state === 'waiting') await world.stopWorkers();
    const first = { id: 'c'.repeat(32), eventId: 'e', channels: ['x', 'y'], tags: ['first'], orderingKey: 'k' };
    await withArguments(world, app.id, first);
    if (state === 'stored') await world.settle();
    for (const [change, reason, words] of [
      [{ eventId: 'f' }, 'other-event-id', 'another event_id'],
      [{ channels: ['x'] }, 'other-channels', 'other channels'],
      [{ orderingKey: 'l' }, 'other-ordering-key', 'another ordering key'],
      [{ orderingKey: null }, 'other-ordering-key', 'another ordering key'],
    ]) {
      const again = { ...first, ...change };
      await expect(withArguments(world, app.id, again)).rejects.toMatchObject({
        code: '23505',
        message: expect.stringContaining(words),
      });
      const answer = await world.api('POST', `/app/${app.id}/msg`, { eventType: 'a', payload: {}, ...again });
      expect(answer).toMatchObject({ status: 409, body: { reason } });
    }
    await expect(
      world.ctx.db.sql(`select teslim.publish($1, 'b', '{}', id => $2)`, [app.id, first.id]),
    ).rejects.toThrow('another event type');

    const same = { ...first, eventId: null, channels: ['y', 'x'], tags: ['second'] };
    await withArguments(world, app.id, same);
    expect(await world.publish('a', {}, same)).toMatchObject({ eventId: 'e', tags: ['first'] });
    if (state === 'waiting') await world.addWorker();
    await world.settle();
    expect(await world.succeed('GET', '/overview/backlog')).toMatchObject({ unpublished: 0, unstored: 0 });
  },
);

test('with if_exists an unknown application gives null and leaves the transaction whole', async ({
  world,
  platform,
}) => {
  const [endpoint, gone] = [await world.endpoint(), await world.app()];
  await world.succeed('DELETE', `/app/${gone.id}`);
  const publish = async (app, payload = '{}') =>
    (await platform.query(`select teslim.publish($1, 'a', $2, if_exists => true) as id`, [app, payload])).rows[0].id;
  await platform.query('begin');
  expect([await publish('nobody'), await publish(gone.id)]).toEqual([null, null]);
  const id = await publish(endpoint.appId);
  await platform.query('commit');
  expect((await endpoint.nextRequest()).headers['webhook-id']).toBe(id);
  await expect(publish('nobody', '{')).rejects.toThrow('json');
});

test('a transaction adds one job however much it publishes, also after a rollback to a savepoint', async ({
  world,
  platform,
}) => {
  await world.endpoint({ app: await world.app({ uid: 'lale' }) });
  await world.stopWorkers();
  const jobs = async () =>
    (await platform.query(`select from teslim_queue.jobs where task_identifier = 'outbox' and key is null`)).rowCount;
  const publishThree = `select teslim.publish('lale', 'order.created', '{}') from generate_series(1, 3)`;
  await platform.query(
    `begin; savepoint first; ${publishThree}; rollback to first; ${publishThree}; ${publishThree}; commit`,
  );
  expect(await jobs()).toBe(1);
  await platform.query(publishThree);
  expect(await jobs()).toBe(2);
});
