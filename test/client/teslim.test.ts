import { inspect } from 'node:util';
import pg from 'pg';
import { expect, onTestFinished } from 'vitest';
import { ApiError, publishIn, RawJson, Teslim } from '@/client/index';
import { OPERATOR_KEY } from '@/test/support/context';
import { startReceiver } from '@/test/support/receiver';
import { test } from '@/test/support/world';

const clientOf = (world, options = {}) => new Teslim({ url: world.url, key: OPERATOR_KEY, ...options });
const order = { appId: 'lale', eventType: 'order.created', payload: { id: 1 } };
const openShop = async (world) =>
  world.endpoint({ app: await world.app({ uid: 'lale' }), format: 'payload', ordered: true });

test('a publisher sets a customer up, publishes, and reads back by any route', async ({ world }) => {
  const teslim = clientOf(world, { url: ` ${world.url}/api/v1/`, key: `${OPERATOR_KEY}\n` });
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const app = await teslim.putApplication('lale', { name: 'Lale', environment: 'sandbox' });
  await teslim.putEndpoint('lale', 'pos', { url: receiver.url, format: 'payload' });
  const payload = { at: new Date(0), big: 9007199254740993n, raw: new RawJson('1.10'), list: Array(1), no: () => {} };
  const message = await teslim.publish({ ...order, payload, orderingKey: 'table-7' });

  const sent = '{"at":"1970-01-01T00:00:00.000Z","big":9007199254740993,"raw":1.10,"list":[null]}';
  expect(await receiver.nextRequest()).toMatchObject({ body: sent, headers: { 'webhook-id': message.id } });
  expect(message).not.toHaveProperty('payload');
  const params = { app_id: app.id, msg_id: message.id };
  expect(await teslim.call('GET /app/{app_id}/msg/{msg_id}', { params })).toMatchObject(message);
  expect(await teslim.callText('GET /app/{app_id}/msg/{msg_id}', { params })).toContain(sent);
  expect((await teslim.portalLink('lale')).url).toContain(world.url);
  expect(await teslim.call('GET /health')).toBeUndefined();
  expect(inspect(teslim, { depth: null })).not.toContain(OPERATOR_KEY);
});

test('a batch is all or none, unless it is partial', async ({ world }) => {
  await openShop(world);
  const rows = [order, { ...order, appId: 'nobody' }];
  const refused = await clientOf(world)
    .publishBatch(rows)
    .catch((error) => error);
  expect(refused).toBeInstanceOf(ApiError);
  expect(refused).toMatchObject({
    status: 404,
    reason: 'no-application',
    causes: [{ field: ['messages', 1, 'appId'] }],
  });
  expect(await clientOf(world).publishBatch(rows, { partial: true })).toMatchObject([
    { eventType: 'order.created' },
    { error: { code: 'not_found' } },
  ]);
  expect((await world.succeed('GET', '/app/lale/msg')).data).toHaveLength(1);
});

test('a publish whose answer is lost is tried again and stored once, and the next call is a new one', async ({
  world,
}) => {
  const endpoint = await openShop(world);
  const message = structuredClone(order);
  let tries = 0;
  const teslim = clientOf(world, {
    async fetch(url, init) {
      const response = await fetch(url, init);
      if (++tries > 1) return response;
      message.payload.id = 2;
      throw new TypeError('fetch failed');
    },
  });
  await teslim.publish(message);
  expect(tries).toBe(2);
  await teslim.publish(order);
  const ids = [
    await teslim.publish(order, { idempotencyKey: 'mine' }),
    await teslim.publish(order, { idempotencyKey: 'mine' }),
  ];
  expect(ids[0]).toEqual(ids[1]);
  await world.settle();
  expect(endpoint.requests.map(({ body }) => body)).toEqual(Array(3).fill('{"id":1}'));
});

test('a server that hangs is given up on, by the timeout or by the caller', async () => {
  const server = await startReceiver({ answers: 'hang' });
  onTestFinished(server.close);
  const ending = new AbortController();
  const call = new Teslim({ url: server.origin, key: 'k' }).publish(order, { signal: ending.signal });
  await server.nextRequest();
  ending.abort(new Error('mine'));
  await expect(call).rejects.toThrow('mine');
  const hasty = new Teslim({ url: server.origin, key: 'k', timeoutMs: 1, retries: 0 });
  await expect(hasty.publish(order)).rejects.toMatchObject({ status: null, reason: 'no-answer' });
});

test('a Retry-After that is too far off ends the call at once', async () => {
  const server = await startReceiver({ answers: [{ status: 503, headers: { 'retry-after': '3600' } }, 202] });
  onTestFinished(server.close);
  await expect(new Teslim({ url: server.origin, key: 'k' }).publish(order)).rejects.toMatchObject({ status: 503 });
  expect(server.requests).toHaveLength(1);
});

test('bad options and ids are refused by name, before any request', async ({ world }) => {
  for (const options of [
    { url: undefined },
    { url: 'localhost:3000' },
    { key: undefined },
    { key: 'a\nb' },
    { retries: -1 },
    { timeoutMs: NaN },
  ])
    expect(() => clientOf(world, options)).toThrow(`${Object.keys(options)} must be`);
  const { appId } = await world.endpoint();
  for (const id of ['..', '.', '', undefined]) {
    const call = clientOf(world).call('DELETE /app/{app_id}/endpoint/{endpoint_id}', {
      params: { app_id: appId, endpoint_id: id },
    });
    await expect(call).rejects.toThrow('endpoint_id is missing');
  }
  await world.succeed('GET', `/app/${appId}`);
});

async function inPg(world, work) {
  const client = new pg.Client(world.databaseUrl);
  await client.connect();
  try {
    await client.query('begin');
    const result = await work(client);
    await client.query('commit');
    return result;
  } finally {
    await client.end();
  }
}

test.for([
  ['Prisma', (world, work) => world.ctx.db.prisma.$transaction(work)],
  ['pg', inPg],
])('publishIn sends what a %s transaction commits, and nothing else', async ([, transaction], { world }) => {
  const endpoint = await openShop(world);
  const lost = transaction(world, async (tx) => {
    await publishIn(tx, order);
    throw new Error('out of stock');
  });
  await expect(lost).rejects.toThrow('out of stock');

  const fields = { eventId: '2026-01-01', id: '1'.repeat(32), tags: ['NULL', 'a'], orderingKey: '7' };
  const ids = await transaction(world, async (tx) => [
    await publishIn(tx, { ...order, ...fields, channels: [], payload: new RawJson('{ "n": 1.10 }') }),
    await clientOf(world).publishIn(tx, { ...order, appId: 'nobody', ifExists: true }),
    await publishIn(tx, { ...order, payload: null }),
  ]);
  expect(ids).toEqual([fields.id, null, expect.any(String)]);
  await world.settle();
  expect(endpoint.requests.map(({ body }) => body)).toEqual(['{ "n": 1.10 }', 'null']);
  expect(await world.succeed('GET', `/app/lale/msg/${fields.id}`)).toMatchObject(fields);

  for (const [change, words] of [
    [{ appId: 'nobody' }, 'no application'],
    [{ payload: undefined }, 'payload must'],
    [{ payloadRetentionHours: 1 }, 'does not take payloadRetentionHours'],
  ])
    await expect(transaction(world, (tx) => publishIn(tx, { ...order, ...change }))).rejects.toThrow(words);
});
