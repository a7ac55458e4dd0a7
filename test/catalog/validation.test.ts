import { expect } from 'vitest';
import { publishMessages } from '@/lib/engine/publish/publish';
import { warningsOf } from '@/lib/engine/publish/validation/warnings';
import { tidyDaily } from '@/lib/retention/daily';
import { MAX_WARNINGS } from '@/policy/schemas/limits';
import { expectInvalid } from '@/test/api/requests';
import { testContext } from '@/test/support/context';
import { test } from '@/test/support/world';

const ORDER = { required: ['id'], properties: { id: { type: 'integer' } }, additionalProperties: { type: 'string' } };

const describeType = (world, validation, schema: object = ORDER, name = 'order.created') =>
  world.succeed('PUT', `/event-type/${name}`, { description: '', validation, schemas: { 9: { not: {} }, 10: schema } });

const publish = (world, appId, payload, { headers = {}, ...fields } = {}) =>
  world.api('POST', `/app/${appId}/msg`, { eventType: 'order.created', payload, ...fields }, { headers });

async function listWarnings(world) {
  await warningsOf(world.ctx).finish();
  return (await world.succeed('GET', '/catalog/warning')).data;
}

const warned = async (world) => (await listWarnings(world)).map(({ detail, count }) => `${count} ${detail}`).sort();

test('reject refuses by the newest schema on every route, and names the field', async ({ world }) => {
  const [one, other] = [await world.endpoint({ format: 'payload' }), await world.endpoint({ format: 'payload' })];
  await describeType(world, 'reject');
  expectInvalid(
    await publish(world, one.appId, { id: '1' }),
    'body.payload.id',
    'payload.id to meet "type": "integer"',
  );
  expectInvalid(
    await publish(world, one.appId, { id: 1 }, { transformationsParams: { rawPayload: '{}' } }),
    'body.payload.id',
    'requires',
  );
  expect((await publish(world, one.appId, { id: 1 })).status).toBe(202);

  const messages = [
    { appId: one.appId, eventType: 'order.created', payload: { id: 2 } },
    { appId: other.appId, eventType: 'order.created', payload: { id: 3, '\0\ud800': 1 } },
    { appId: other.appId, eventType: 'order.other', payload: {} },
  ];
  expectInvalid(await world.api('POST', '/msg/batch', { messages }), 'body.messages.1.payload.', '"string"');
  for (let tries = 0; tries < 2; tries++) {
    const { body } = await world.api(
      'POST',
      '/msg/batch?partial=true',
      { messages },
      { headers: { 'idempotency-key': 'k' } },
    );
    expect(body.data.map(({ error }) => error?.reason)).toEqual([undefined, 'payload-breaks-rule', undefined]);
  }
  await world.settle();
  expect([one, other].map(({ requests }) => requests.map(({ body }) => body).sort())).toEqual([
    ['{"id":1}', '{"id":2}'],
    ['{}'],
  ]);
  expect(await warned(world)).toEqual(['1 The catalog has no event type "order.other".']);
});

test('a message that was accepted is still answered when it is repeated under reject', async ({ world }) => {
  const { id } = await world.app();
  const repeats = [{ eventId: 'e1' }, { headers: { 'idempotency-key': 'k' } }];
  const ids = () => Promise.all(repeats.map(async (how) => (await publish(world, id, {}, how)).body.id));
  const first = await ids();
  expect(first).toEqual([expect.any(String), expect.any(String)]);
  await describeType(world, 'reject');
  expect(await ids()).toEqual(first);
  expect((await publish(world, id, {})).status).toBe(422);
});

test('another process follows a change within five seconds, and a PUT from an SDK keeps the setting', async ({
  world,
}) => {
  const { id: app } = await world.app();
  const other = testContext(world.ctx.db, { clock: world.clock, db: world.ctx.db });
  const send = () => publishMessages(other, [{ app, eventType: 'order.created', payload: '{}' }]);
  await send();
  await describeType(world, 'reject');
  await describeType(world, undefined);
  await world.jump('5s');
  await expect(send()).rejects.toMatchObject({ reason: 'payload-lacks-field' });
  await other.sender.close();
});

test('warn, and SQL under reject, send the message and keep a warning that quotes no payload', async ({ world }) => {
  const endpoint = await world.endpoint();
  await describeType(world, 'warn');
  await describeType(world, 'reject', ORDER, 'order.paid');
  await describeType(world, 'off', ORDER, 'order.sent');
  await world.publish('order.sent', {});
  await world.publish('order.created', { id: 1 });
  await world.publish('order.created', { id: 1, 'ayse@shop.example': 1 });
  const latest = await world.publish('order.created', { id: 1, 'can@shop.example': 2 });
  for (const type of ['order.paid', 'order.piad'])
    await world.ctx.db.sql(`select teslim.publish($1, $2, '{}')`, [endpoint.appId, type]);
  await world.settle();
  expect(endpoint.requests).toHaveLength(6);
  expect(await warned(world)).toEqual([
    '1 The catalog has no event type "order.piad".',
    '1 The schema of order.paid requires payload.id.',
    '2 The schema of order.created wants payload.* to meet "type": "string".',
  ]);
  const created = (await listWarnings(world)).find(({ count }) => count === 2);
  expect(created).toMatchObject({ appId: endpoint.appId, msgId: latest.id });
  expect(JSON.stringify(await world.ctx.db.sql('select w::text from teslim.catalog_warning w'))).not.toContain(
    'shop.example',
  );

  await describeType(world, 'off', ORDER, 'order.piad');
  await describeType(world, 'reject', {}, 'order.paid');
  expect(await listWarnings(world)).toEqual([created]);
  await world.succeed('DELETE', `/catalog/warning/${created.id}`);
  expect(await listWarnings(world)).toEqual([]);
});

test('warnings are bounded, and go with the retention', async ({ world }) => {
  const { id: appId } = await world.app();
  await describeType(world, 'off');
  const messages = Array.from({ length: MAX_WARNINGS + 50 }, (_, n) => ({ appId, eventType: `t${n}`, payload: {} }));
  await world.succeed('POST', '/msg/batch', { messages });
  expect(await warned(world)).toHaveLength(MAX_WARNINGS);
  await world.jump('1d');
  await tidyDaily(world.ctx, new Date(world.clock.now()));
  expect(await listWarnings(world)).toEqual([]);
});

const nested = Object.fromEntries(
  Array.from({ length: 60 }, (_, n) => [n, { allOf: Array(2).fill(n < 59 ? { $ref: `#/$defs/${n + 1}` } : true) }]),
);

test.for([
  ['a pattern', { properties: { note: { pattern: '^(a+)+$' } } }, 'body.payload.note'],
  ['nested combinators', { properties: { note: { $ref: '#/$defs/0' } }, $defs: nested }, 'body.payload'],
])('%s cannot run on, and the payloads beside it and after it pass', async ([, schema, place], { world }) => {
  const [slow, quick] = [await world.app(), await world.app()];
  await describeType(world, 'reject', schema);
  const runaway = publish(world, slow.id, { note: `${'a'.repeat(60)}!` });
  expect((await publish(world, quick.id, {})).status).toBe(202);
  expectInvalid(await runaway, place, 'took too long');
  expect((await publish(world, slow.id, {})).status).toBe(202);
});

test('uniqueItems is judged for a long list', async ({ world }) => {
  const { id } = await world.app();
  await describeType(world, 'reject', { uniqueItems: true });
  const items = Array.from({ length: 20_000 }, (_, n) => ({ n }));
  expect((await publish(world, id, items)).status).toBe(202);
  expectInvalid(await publish(world, id, [...items, { n: 0 }]), 'body.payload', 'uniqueItems');
});

test('an invalid schema is refused with its place, on every route that saves one', async ({ world }) => {
  await world.succeed('PUT', '/event-type/a', { description: '' });
  for (const [schema, place, reason] of [
    [{ properties: { id: { type: 'int' } } }, 'properties.id.type', 'integer'],
    [{ properties: { id: 'string' } }, 'properties.id', 'object'],
    [{ $defs: { unused: { required: true } } }, '$defs.unused.required', 'array'],
    [{ items: [{ pattern: '(' }] }, 'items.0.pattern', 'regular expression'],
    [{ items: { $ref: '#/$defs/constructor' }, $defs: {} }, 'items.$ref', 'leads to nothing'],
    [{ $ref: 'other.json' }, '$ref', 'none is fetched'],
    [{ anyOf: [{ $ref: '#' }] }, 'anyOf.0.$ref', 'back to itself'],
  ]) {
    for (const [method, path, name] of [
      ['POST', '/event-type', 'b'],
      ['POST', '/import/event-type', 'b'],
      ['PUT', '/event-type/b', 'b'],
      ['PUT', '/event-type/a', 'a'],
      ['PATCH', '/event-type/a', 'a'],
    ])
      expectInvalid(
        await world.api(method, path, { name, description: '', schemas: { 1: schema } }),
        `body.schemas.1.${place}`,
        reason,
      );
  }
  const dry = { name: 'b', description: '', schemas: { 1: { type: 'int' } }, dryRun: true };
  expectInvalid(await world.api('POST', '/import/event-type', dry), 'body.schemas.1.type');
  expect((await world.succeed('GET', '/event-type?with_content=true')).data).toMatchObject([
    { name: 'a', schemas: null },
  ]);
});

test('an invalid schema that release 0.1 stored opens, can be edited around, and cannot be enforced', async ({
  world,
}) => {
  const old = { type: 'int' };
  await world.succeed('PUT', '/event-type/a', { description: '' });
  await world.ctx.db.prisma.eventType.updateMany({ data: { schemas: JSON.stringify({ 1: old }) } });
  expect((await world.succeed('PATCH', '/event-type/a', { description: 'Old' })).schemas).toEqual({ 1: old });
  const { webhooks } = await world.succeed('GET', '/event-type/export/openapi');
  expect(webhooks.a.post.requestBody.content['application/json'].schema).toEqual({});
  expectInvalid(await world.api('PATCH', '/event-type/a', { validation: 'warn' }), 'body.schemas.1.type');
  await world.succeed('PATCH', '/event-type/a', { validation: 'warn', schemas: { 1: old, 2: ORDER } });
});
