import { describe, expect } from 'vitest';
import { retain, tablesHolding } from '@/test/deliveries/calls';
import { test } from '@/test/support/world';

const keyed = (world, path, body, key = 'k') => world.api('POST', path, body, { headers: { 'idempotency-key': key } });
const ORDER = { eventType: 'order.created', payload: { n: 1 } };

describe('an Idempotency-Key that comes with another request', () => {
  test.for([
    ['payload', { payload: { n: 2 } }],
    ['type', { eventType: 'order.paid' }],
    ['eventId', { eventId: 'order-2' }],
    ['id', { id: 'a'.repeat(32) }],
    ['channels', { channels: ['kadikoy'] }],
    ['tags', { tags: ['vip'] }],
    ['retention', { payloadRetentionHours: 1 }],
  ])(
    'is refused for a publish with another %s, and the true repeat is still answered',
    async ([, change], { world }) => {
      const endpoint = await world.endpoint();
      const path = `/app/${endpoint.appId}/msg`;
      const first = await keyed(world, path, ORDER);
      const reused = await keyed(world, path, { ...ORDER, ...change });
      expect(reused).toMatchObject({ status: 409, body: { detail: expect.stringContaining('Idempotency-Key') } });
      expect((await keyed(world, path, '{ "payload": {"n":1}, "eventType": "order.created" }')).text).toBe(first.text);
      await world.settle();
      expect(endpoint.requests).toHaveLength(1);
    },
  );

  test('is refused for a batch that is longer, shorter or for another application', async ({ world }) => {
    const [a, b] = [
      { ...ORDER, appId: (await world.app()).id },
      { ...ORDER, appId: (await world.app()).id },
    ];
    expect((await keyed(world, '/msg/batch', { messages: [a, a] })).status).toBe(202);
    for (const messages of [[a], [a, a, a], [a, b]])
      expect((await keyed(world, '/msg/batch', { messages })).status).toBe(409);
    expect(await world.ctx.db.prisma.message.count()).toBe(2);
  });

  test('is refused where the first request only repeated an event, or its message has been erased', async ({
    world,
  }) => {
    const path = `/app/${(await world.app()).id}/msg`;
    const event = { ...ORDER, eventId: 'order-1' };
    await world.succeed('POST', path, event);
    const tagged = { ...event, tags: ['late'] };
    expect((await keyed(world, path, tagged)).status).toBe(202);
    await world.succeed('DELETE', `${path}/order-1/content`);
    expect((await keyed(world, path, ORDER)).status).toBe(409);
    expect((await keyed(world, path, tagged)).status).toBe(202);
  });

  test('is told from a true repeat also where release 0.1 stored it', async ({ world }) => {
    const appId = (await world.app()).id;
    const [event, plain] = [
      { ...ORDER, appId, eventId: 'order-1' },
      { ...ORDER, appId, payload: 2 },
    ];
    const first = await keyed(world, '/msg/batch', { messages: [event, plain] });
    await world.succeed('DELETE', `/app/${appId}/msg/order-1/content`);
    await world.ctx.db.sql('update teslim.message set erased_checksum = null');
    await world.ctx.db.sql(
      'update teslim.publish_key set digest = null, app_ids = app_ids[2:], message_ids = message_ids[2:]',
    );
    const again = await keyed(world, '/msg/batch', { messages: [event, plain] });
    expect(again.body.data).toMatchObject(first.body.data.map(({ id }) => ({ id })));
    for (const messages of [[event], [event, plain, plain], [event, { ...plain, payload: 3 }]]) {
      expect((await keyed(world, '/msg/batch', { messages })).status).toBe(409);
    }
  });

  test('lets one of several that arrive together through', async ({ world }) => {
    const path = `/app/${(await world.app()).id}/msg`;
    const answers = await Promise.all([1, 2, 3, 4].map((n) => keyed(world, path, { ...ORDER, payload: n })));
    expect(answers.map(({ status }) => status).sort()).toEqual([202, 409, 409, 409]);
    expect(await world.ctx.db.prisma.message.count()).toBe(1);
  });

  test('is free again after 12 hours', async ({ world }) => {
    const path = `/app/${(await world.app()).id}/msg`;
    await keyed(world, path, ORDER);
    await world.jump('12h');
    expect((await keyed(world, path, { ...ORDER, payload: 2 })).body.payload).toBe(2);
    await world.jump('13h');
    await retain(world);
    expect(await world.ctx.db.prisma.publishKey.count()).toBe(0);
  });

  test('never gives a gate another order’s decision, and erasure reaches the answer that it keeps', async ({
    world,
  }) => {
    const endpoint = await world.endpoint({ answers: { status: 200, body: { decision: 'allow', reason: 'Ayşe' } } });
    const hook = `/app/${endpoint.appId}/hook/checkout`;
    await world.succeed('PUT', hook, { endpointId: endpoint.id, kind: 'gate', failMode: 'closed' });
    const call = (order) => keyed(world, `${hook}/call`, { payload: { order } });
    const first = await call(1);
    expect((await call(2)).status).toBe(409);
    expect((await call(1)).text).toBe(first.text);

    const { msgId } = await world.succeed('GET', `/app/${endpoint.appId}/delivery/${first.body.deliveryId}`);
    await world.succeed('DELETE', `/app/${endpoint.appId}/msg/${msgId}/content`);
    expect(await call(1)).toMatchObject({ status: 409, body: { detail: expect.stringContaining('erased') } });
    expect(endpoint.requests).toHaveLength(1);
    expect(await tablesHolding(world, 'Ayşe')).toEqual([]);
  });

  test('never answers a request for a read-only link with a developer’s', async ({ world }) => {
    const path = `/auth/app-portal-access/${(await world.app()).id}`;
    expect((await keyed(world, path, {})).status).toBe(200);
    expect((await keyed(world, path, { readOnly: true })).status).toBe(409);
  });

  test('counts the query, but not the order of fields', async ({ world }) => {
    const first = await keyed(world, '/app', { name: 'Lale', metadata: { a: '1', b: '2' } });
    expect((await keyed(world, '/app', { metadata: { b: '2', a: '1' }, name: 'Lale' })).text).toBe(first.text);
    expect((await keyed(world, '/app?get_if_exists=true', { name: 'Lale', metadata: { a: '1', b: '2' } })).status).toBe(
      409,
    );
  });
});

describe('an event that is published again', () => {
  test('is refused with other channels, and taken with the same ones in another order', async ({ world }) => {
    const { id: appId } = await world.app();
    const publish = (channels) => world.api('POST', `/app/${appId}/msg`, { ...ORDER, eventId: 'order-1', channels });
    const first = await publish(['a', 'b']);
    for (const channels of [['a'], ['a', 'b', 'c'], undefined]) {
      expect(await publish(channels)).toMatchObject({
        status: 409,
        body: { detail: expect.stringContaining('channels') },
      });
    }
    expect((await publish(['b', 'a', 'a'])).text).toBe(first.text);
    const messages = [['x'], ['y']].map((channels) => ({ ...ORDER, appId, eventId: 'order-2', channels }));
    expect((await world.api('POST', '/msg/batch', { messages })).status).toBe(409);
  });

  test('is refused under its id with another eventId, and with another payload once it is erased', async ({
    world,
  }) => {
    const path = `/app/${(await world.app()).id}/msg`;
    const event = { ...ORDER, payload: 'Şişli', id: 'a'.repeat(32), eventId: 'order-1' };
    await world.succeed('POST', path, event);
    expect((await world.api('POST', path, { ...event, eventId: 'order-2' })).status).toBe(409);
    await world.succeed('DELETE', `${path}/order-1/content`);
    await world.succeed('DELETE', `${path}/order-1/content`);
    expect((await world.api('POST', path, { ...event, payload: 2 })).status).toBe(409);
    expect((await world.api('POST', path, event)).body).toMatchObject({ id: event.id, erased: true });
  });
});
