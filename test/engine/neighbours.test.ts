import { once } from 'node:events';
import { request } from 'node:http';
import { expect, onTestFinished, vi } from 'vitest';
import { serve } from '@/cli/server';
import { passwordMatches } from '@/lib/accounts/password';
import { addNotices } from '@/lib/engine/state/add-notices';
import { LiveTraffic } from '@/lib/engine/state/live-traffic';
import { OPERATOR_KEY } from '@/test/support/context';
import { waitingForLock, whileLocked } from '@/test/support/database';
import { widenThenHang } from '@/test/support/deliveries';
import { neighbourOf } from '@/test/support/shards';
import { test } from '@/test/support/world';

const LOCK_LANES = 'select from teslim.lane where app_id = $1 for no key update';

async function neighbours(world) {
  const first = await world.endpoint();
  return [first, await world.endpoint({ app: await neighbourOf(world, first.appId) })];
}

const batchOf = (appId, length, eventType = (_index) => 'order.created') => ({
  messages: Array.from({ length }, (_, index) => ({ appId, eventType: eventType(index), payload: { index } })),
});

async function expectDelivery(world, endpoint) {
  const { id } = await world.publish('order.created', {}, { app: endpoint.appId });
  expect((await endpoint.nextRequest()).headers['webhook-id']).toBe(id);
}

const storedFor = async ({ ctx }, appId) =>
  (await ctx.db.sql('select count(*)::int from teslim.message where app_id = $1', [appId]))[0].count;

test('a batch with a wide fan-out commits apart from the publishes of others', async ({ world }) => {
  const [wide, quiet] = await neighbours(world);
  // Holds the batch's statement open, without a wait for a lock that would set it apart for that.
  for (const statement of [
    'create table held as select',
    `create function hold() returns trigger language plpgsql as $$ begin
      while exists (select from held) loop perform pg_sleep(0.01); end loop; return new; end $$`,
    'create trigger hold before insert on teslim.publish_key for each row execute function hold()',
  ])
    await world.ctx.db.sql(statement);
  const batch = world.api('POST', '/msg/batch', batchOf(wide.appId, 200), { headers: { 'idempotency-key': 'held' } });
  const sleeping = `select from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()`;
  await expect.poll(() => world.ctx.db.sql(sleeping)).toHaveLength(1);
  const behind = world.publish('order.paid', {}, { app: wide.appId });

  await expectDelivery(world, quiet);
  await world.ctx.db.sql('delete from held');
  await Promise.all([batch, behind]);
  expect(await storedFor(world, wide.appId)).toBe(201);
});

test('the process goes on while a batch is matched against many patterns', async ({ world }) => {
  const { id: appId } = await world.app();
  const filterTypes = Array.from({ length: 100 }, (_, index) => `${'a*'.repeat(100)}b${index}*`);
  for (let i = 0; i < 5; i++) await world.endpoint({ app: appId, filterTypes });
  const quiet = await world.endpoint();
  // Every look at the time ends a slice, so the matching takes one turn of the event loop for each endpoint and message.
  let now = performance.now();
  const looks = vi.spyOn(performance, 'now');
  onTestFinished(() => looks.mockRestore());
  await world.stopWorkers();
  looks.mockImplementation(() => (now += 3));
  let [turns, ended] = [0, false];
  const count = () => {
    if (looks.mock.calls.length > 0) turns++;
    looks.mockClear();
    if (!ended) setImmediate(count);
  };
  count();
  await world.succeed(
    'POST',
    '/msg/batch',
    batchOf(appId, 100, (index) => `${'a'.repeat(240)}${index}`),
  );
  ended = true;
  looks.mockRestore();
  expect(turns).toBeGreaterThanOrEqual(500);
  await world.addWorker();
  await expectDelivery(world, quiet);
});

test('a publish that waits for its application does not hold up the others in its commit', async ({ world }) => {
  const [locked, quiet] = await neighbours(world);
  await expectDelivery(world, locked);
  let waiting;
  await whileLocked(world, 'select from teslim.numbering where app_id = $1 for update', [locked.appId], async () => {
    waiting = Promise.all([1, 2, 3].map(() => world.publish('order.paid', {}, { app: locked.appId })));
    await Promise.all([expectDelivery(world, quiet), expect.poll(() => waitingForLock(world.ctx.db)).toBe(1)]);
    await expectDelivery(world, quiet);
  });
  await waiting;
  expect(await storedFor(world, locked.appId)).toBe(4);
});

test('a publish that meets the purge of a deleted endpoint is accepted', async ({ world }) => {
  const kept = await world.endpoint();
  const gone = await world.endpoint({ app: kept.appId });
  await world.settle();
  let publishing;
  await whileLocked(
    world,
    'delete from teslim.endpoint where app_id = $1 and id = $2',
    [gone.appId, gone.id],
    async (client) => {
      publishing = world.api('POST', `/app/${kept.appId}/msg`, { eventType: 'order.created', payload: {} });
      await expect.poll(() => waitingForLock(world.ctx.db, undefined, 100)).toBe(1);
      await client.query('commit');
    },
  );
  expect((await publishing).status).toBe(202);
  await kept.nextRequest();
});

test("an application's long outbox lets another's row out ahead of its first page", async ({ world }) => {
  const busy = await world.app();
  const quiet = await neighbourOf(world, busy.id);
  await world.stopWorkers();
  const publish = `select teslim.publish($1, 'order.created', json_build_object('n', n)::text) from generate_series(1, $2) n`;
  await world.ctx.db.sql(publish, [busy.id, 450]);
  await world.ctx.db.sql(publish, [quiet.id, 1]);
  await world.addWorker();
  await world.settle();
  const order = await world.ctx.db.sql(
    `select app_id, xmin::text::bigint as commit, (payload::json->>'n')::int as n from teslim.message order by app_id = $1, seq`,
    [quiet.id],
  );
  expect(order.at(-1).app_id).toBe(quiet.id);
  expect(Number(order.at(-1).commit)).toBeLessThan(Number(order[0].commit));
  expect(order.slice(0, -1).map(({ n }) => n)).toEqual(Array.from({ length: 450 }, (_, index) => index + 1));
});

test('the outbox is emptied for more applications than a page holds', async ({ world }) => {
  const ids = [];
  while (ids.length < 105) ids.push((await world.app()).id);
  await world.ctx.db.sql(
    `select teslim.publish(id, 'order.created', '{}') from unnest($1::text[]) as id, generate_series(1, 2)`,
    [ids],
  );
  await world.settle();
  expect(await world.ctx.db.sql('select count(*)::int from teslim.message')).toEqual([{ count: 210 }]);
});

test("a notice that waits for its lanes holds up no other application's outbox, and goes once they are free", async ({
  world,
}) => {
  const [locked, quiet] = await neighbours(world);
  const { sql } = world.ctx.db;
  await whileLocked(world, LOCK_LANES, [locked.appId], async () => {
    const notice = { appId: locked.appId, type: 'delivery.degraded', subjectId: locked.id, data: {} };
    await addNotices(sql, [notice], world.clock.now());
    await sql(`select teslim.publish($1, 'order.created', '{}')`, [quiet.appId]);
    await quiet.nextRequest();
    expect(await sql('select app_id from teslim.outbox')).toEqual([{ app_id: locked.appId }]);
  });
  await expect.poll(() => sql('select from teslim.outbox')).toEqual([]);
});

test("recoveries at many endpoints take one connection and no job's slot, and another application's goes ahead", async ({
  world,
}) => {
  const { id: appId } = await world.app();
  for (let i = 0; i < 30; i++) await world.endpoint({ app: appId });
  const quiet = await world.endpoint();
  const { sql } = world.ctx.db;
  await world.stopWorkers();
  for (const { id } of await sql('select id from teslim.endpoint where app_id = $1', [appId])) {
    await world.succeed('POST', `/app/${appId}/endpoint/${id}/recover`, { since: new Date(0).toISOString() });
  }
  const unfinished = async () => (await sql('select from teslim.recovery where filter is not null')).length;
  await whileLocked(world, LOCK_LANES, [appId], async () => {
    await world.addWorker();
    await expect.poll(() => waitingForLock(world.ctx.db)).toBe(1);
    await world.succeed('POST', `${quiet.path}/recover`, { since: new Date(0).toISOString() });
    await expectDelivery(world, quiet);
    await expect.poll(unfinished).toBe(30);
    expect(await waitingForLock(world.ctx.db)).toBe(1);
  });
  await world.settle();
  expect(await unfinished()).toBe(0);
});

test("one application's slow calls leave connections for the others", async ({ world }) => {
  const [slow, quiet] = await neighbours(world);
  let calls;
  await whileLocked(world, LOCK_LANES, [slow.appId], async () => {
    calls = Promise.all(Array.from({ length: 40 }, () => world.api('POST', `${slow.path}/activate`)));
    await expect.poll(() => waitingForLock(world.ctx.db)).toBeGreaterThan(1);
    await world.succeed('GET', `/app/${quiet.appId}/delivery`);
    await expectDelivery(world, quiet);
    expect(await waitingForLock(world.ctx.db)).toBeLessThanOrEqual(world.ctx.db.pool.options.max / 2);
  });
  expect((await calls).filter(({ status }) => status >= 300)).toEqual([]);
});

function startUpload({ url }, path, bytes, headers = {}) {
  const upload = request(`${url}/api/v1${path}`, { method: 'POST', headers: { 'content-length': bytes, ...headers } });
  upload.on('error', () => {});
  onTestFinished(() => void upload.destroy());
  return upload;
}

test("a caller's unfinished batches are read only as far as its share, and others publish beside them", async ({
  world,
}) => {
  const quiet = await world.endpoint();
  const almostAll = Buffer.alloc(15 * 1024 * 1024 - 1, ' ');
  let taken = 0;
  const uploads = Array.from({ length: 8 }, () =>
    startUpload(world, '/msg/batch', almostAll.length + 1, { authorization: `Bearer ${OPERATOR_KEY}` }),
  );
  for (const upload of uploads) upload.write(almostAll, () => taken++);
  await expect.poll(() => taken).toBe(3);
  await expectDelivery(world, quiet);
  expect(taken).toBe(3);

  // Those that are cut off give their share back.
  for (const upload of uploads) upload.destroy();
  await world.succeed('POST', '/msg/batch', JSON.stringify(batchOf(quiet.appId, 1)).padEnd(almostAll.length));
});

test('a large body without credentials is refused before it is sent', async ({ world }) => {
  const upload = startUpload(world, '/auth/link', 1024 * 1024);
  upload.flushHeaders();
  const [response] = await once(upload, 'response');
  expect(response.statusCode).toBe(413);
});

test("the large bodies of a crowd without credentials are not read to their end, as a lone stranger's is", async ({
  world,
}) => {
  const server = await serve(world.ctx, { port: 0, host: '127.0.0.1' });
  onTestFinished(server.close);
  const now = vi.spyOn(performance, 'now').mockReturnValue(performance.now());
  onTestFinished(() => now.mockRestore());
  async function connectionAfter(bytes) {
    const upload = startUpload(server, '/msg/batch', bytes);
    upload.flushHeaders();
    const [response] = await once(upload, 'response');
    expect(response.statusCode).toBe(401);
    return response.headers.connection;
  }

  expect(await connectionAfter(1024 * 1024)).toBe('keep-alive');
  await Promise.all(Array.from({ length: 20 }, () => connectionAfter(0)));
  expect(await connectionAfter(1024 * 1024)).toBe('close');
  expect(await connectionAfter(0)).toBe('keep-alive');
});

test("one client's guesses do not keep another's password waiting", async () => {
  const ended = [];
  const guess = (client) => passwordMatches('wrong password', null, client).then(() => ended.push(client));
  await Promise.all([...Array.from({ length: 8 }, () => guess('guesser')), guess('owner')]);
  expect(ended.indexOf('owner')).toBeLessThan(4);
});

test('one hash after another uses the same thread', async () => {
  await passwordMatches('wrong password', null, 'first');
  const started = vi.fn();
  process.on('worker', started);
  onTestFinished(() => void process.off('worker', started));
  for (const client of ['second', 'third']) expect(await passwordMatches('wrong password', null, client)).toBe(false);
  expect(started).not.toHaveBeenCalled();
});

test.for([
  { beside: true, inLastTurn: 1 },
  { beside: false, inLastTurn: 4 },
])(
  'a turn starts $inLastTurn of 4 large payloads (live traffic: $beside)',
  async ({ beside, inLastTurn }, { world }) => {
    const endpoint = await world.endpoint();
    const before = await widenThenHang(world, endpoint, 16);
    const present = vi.spyOn(LiveTraffic.prototype, 'present', 'get').mockReturnValue(beside);
    onTestFinished(() => present.mockRestore());
    const message = { appId: endpoint.appId, eventType: 'order.created', payload: 'x'.repeat(599_998) };
    await world.succeed('POST', '/msg/batch?with_content=false', { messages: Array(4).fill(message) });

    await expect.poll(() => endpoint.requests.length).toBe(before + 4);
    const { lastStarted } = world.workers[0].lanes.lanes.get(endpoint.id);
    for (const { response } of endpoint.requests.slice(before)) response.end();
    expect(lastStarted.bytes).toBe(inLastTurn * 600_000);
  },
);

test('a worker that stops hands each lane on without waiting for the slow receiver of another', async ({ world }) => {
  const [slow, quick] = [await world.endpoint({ answers: 'hang' }), await world.endpoint({ answers: ['hang', 200] })];
  for (const { appId } of [slow, quick]) await world.publish('order.created', {}, { app: appId });
  await Promise.all([slow.nextRequest(), quick.nextRequest()]);
  const [first] = world.workers;
  let stopped = false;
  const stopping = first.stop(100_000).then(() => (stopped = true));
  await world.addWorker();
  await world.publish('order.paid', {}, { app: quick.appId });
  quick.requests[0].response.end();
  await expect.poll(() => quick.requests.map(({ headers }) => headers['teslim-event-type'])).toContain('order.paid');
  expect(stopped).toBe(false);
  slow.requests[0].response.end();
  await stopping;
});

test('a batch for two applications that waits for one does not hold up the other', async ({ world }) => {
  const [locked, quiet] = (await neighbours(world)).sort((a, b) => (a.appId < b.appId ? -1 : 1));
  await expectDelivery(world, locked);
  let waiting;
  await whileLocked(world, 'select from teslim.numbering where app_id = $1 for update', [locked.appId], async () => {
    const messages = [locked, quiet].flatMap(({ appId }) => batchOf(appId, 1).messages);
    waiting = world.succeed('POST', '/msg/batch', { messages });
    await expect.poll(() => waitingForLock(world.ctx.db, undefined, 100)).toBe(1);
    await expectDelivery(world, quiet);
  });
  await waiting;
  expect(await storedFor(world, quiet.appId)).toBe(2);
});

test("a capped application's lanes wait for its cap on one connection", async ({ world }) => {
  const capped = await world.endpoint({ policy: 'restomenum' });
  for (let i = 0; i < 15; i++) await world.endpoint({ app: capped.appId });
  const quiet = await world.endpoint();
  await world.publish('order.created', {}, { app: capped.appId });
  await world.settle();
  await whileLocked(world, 'select from teslim.cap where app_id = $1 for update', [capped.appId], async () => {
    await world.publish('order.paid', {}, { app: capped.appId });
    await expect.poll(() => waitingForLock(world.ctx.db)).toBeGreaterThan(0);
    await expectDelivery(world, quiet);
    expect(await waitingForLock(world.ctx.db)).toBe(1);
  });
  await world.settle();
  expect(capped.requests).toHaveLength(2);
});
