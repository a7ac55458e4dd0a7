import { expect } from 'vitest';
import { MAX_PAYLOAD_BYTES } from '@/lib/engine/publish/limits';
import { test } from '@/test/support/world';

const row = (fields = {}) => ({ appId: 'lale', eventType: 'order.created', payload: {}, ...fields });
const textOf = (each) => (each?.text ? each.text : JSON.stringify(each));
const withPayload = (text) => ({ text: `{"appId":"lale","eventType":"a","payload":${text}}` });

function send(world, rows, key?, query = '?partial=true') {
  const body = `{"messages": [ ${rows.map(textOf).join(' ,\n')} ]}`;
  return world.api('POST', `/msg/batch${query}`, body, { headers: key && { 'idempotency-key': key } });
}

const openShop = async (world) =>
  world.endpoint({ app: await world.app({ uid: 'lale' }), format: 'payload', ordered: true });

/** Each with its code, its reason, and its place within the row. */
const BAD_ROWS = [
  [7, 'validation_error', 'not-object'],
  [null, 'validation_error', 'not-object'],
  ['a, "row"]', 'validation_error', 'not-object'],
  [[row()], 'validation_error', 'not-object'],
  [row({ eventType: 'a b' }), 'validation_error', 'not-identifier', 'eventType'],
  [row({ appId: undefined }), 'validation_error', 'required', 'appId'],
  [row({ payload: undefined }), 'validation_error', 'required', 'payload'],
  [row({ colour: 'red' }), 'validation_error', 'unknown-field', 'colour'],
  [row({ appId: 'a\0' }), 'validation_error', 'has-nul', 'appId'],
  [row({ tags: ['\ud83d'] }), 'validation_error', 'has-half-pair', 'tags', 0],
  [row({ eventType: 'delivery.restored' }), 'validation_error', 'notice-type', 'eventType'],
  [withPayload('{"total":NaN}'), 'validation_error', 'bad-json-at'],
  [withPayload(`${'['.repeat(129)}${']'.repeat(129)}`), 'validation_error', 'too-deep', 'payload'],
  [row({ payload: 'x'.repeat(MAX_PAYLOAD_BYTES) }), 'payload_too_large', 'payload-too-large', 'payload'],
  [row({ appId: 'nobody' }), 'not_found', 'no-application', 'appId'],
  [row({ eventId: 'earlier', payload: 2 }), 'conflict', 'other-payload', 'eventId'],
  [row({ eventId: 'earlier', orderingKey: 'k' }), 'conflict', 'other-ordering-key', 'eventId'],
  [
    row({ appId: 'new', application: { name: 'N', uid: 'other' } }),
    'validation_error',
    'uid-not-app-id',
    'application',
    'uid',
  ],
  [
    row({ appId: 'new', application: { name: 'N', uid: 'new', throttleRate: 1, rateLimit: 2 } }),
    'validation_error',
    'alias-differs',
    'application',
    'rateLimit',
  ],
];

test.for(['its Idempotency-Key', 'eventId'])(
  'a partial batch names each bad row and stores the good ones once, also when retried by %s',
  async (by, { world }) => {
    const endpoint = await openShop(world);
    await world.publish('order.created', {}, { eventId: 'earlier' });
    const good = (n) => row({ payload: n, eventId: by === 'eventId' ? `e${n}` : undefined });
    const rows = BAD_ROWS.flatMap(([bad], n) => [bad, good(n)]);
    const key = by === 'eventId' ? undefined : 'k';

    const [first, beside] = await Promise.all([send(world, rows, key), send(world, rows, key)]);
    expect(first.status).toBe(202);
    expect(first.body.data).toMatchObject(
      BAD_ROWS.flatMap(([, code, reason, ...path], n) => {
        const loc = ['body', 'messages', 2 * n, ...path];
        return [
          { error: { code, reason, loc, detail: expect.stringContaining(`${loc.join('.')}: `) } },
          { payload: n },
        ];
      }),
    );
    await world.advance('1m');
    expect([beside.body, (await send(world, rows, key)).body]).toEqual([first.body, first.body]);
    await world.settle();
    expect(endpoint.requests.map(({ body }) => body)).toEqual(['{}', ...BAD_ROWS.map((_, n) => String(n))]);
  },
);

test('a retry gets the first answer after a cause has gone, and its key serves no other batch', async ({ world }) => {
  const endpoint = await openShop(world);
  const rows = [row({ appId: 'late' }), row(), row({ eventType: '' })];
  const first = await send(world, rows, 'k');
  await world.app({ uid: 'late' });
  expect((await send(world, rows, 'k')).body).toEqual(first.body);
  for (const answer of [
    await send(world, rows.slice(1), 'k'),
    await send(world, [rows[0], rows[1], row()], 'k'),
    await send(world, rows.slice(0, 2), 'k', ''),
    await send(world, [7], 'k'),
  ])
    expect(answer).toMatchObject({ status: 409, body: { reason: 'key-reused' } });
  await world.settle();
  expect(endpoint.requests).toHaveLength(1);
  expect((await world.succeed('GET', '/app/late/msg')).data).toEqual([]);
});

test('a batch with no good row answers 202, and leaves its key unused', async ({ world }) => {
  const rows = [row(), 7];
  expect(await send(world, rows, 'k')).toMatchObject({ status: 202, body: { data: [{ error: {} }, { error: {} }] } });
  await world.app({ uid: 'lale' });
  expect((await send(world, rows, 'k')).body.data[0]).toMatchObject({ eventType: 'order.created' });
});

test('rows keep their bytes, and meet the rows before them as separate publishes would', async ({ world }) => {
  const endpoint = await openShop(world);
  const exact = '{ "id": 9007199254740993, "note": "]},\\u0000" }';
  const event = row({ eventId: 'e', payload: 1 });
  const { body } = await send(world, [withPayload(exact), event, { ...event, payload: 2 }, event]);
  expect(body.data.slice(2)).toMatchObject([{ error: { reason: 'other-payload' } }, { id: body.data[1].id }]);
  await world.settle();
  expect(endpoint.requests.map((request) => request.body)).toEqual([exact, '1']);
});

test('what is wrong with the batch itself refuses all of it', async ({ world }) => {
  await openShop(world);
  const good = JSON.stringify(row());
  for (const [body, reason] of [
    ['{"messages":[ ]}', 'no-message-given'],
    [`{"messages":${good}}`, 'not-list'],
    [`{"messages":[${good}],"more":1}`, 'unknown-field'],
    [`{"messages":[${good},]}`, 'bad-json'],
    [`{"messages":[${'['.repeat(1e5)}${']'.repeat(1e5)},]}`, 'bad-json'],
    [`{"messages":[,${good}]}`, 'bad-json'],
    [`{"messages":[${good},{"appId":"la`, 'bad-json'],
    [`{"messages":[${Array(1001).fill(good)}]}`, 'batch-too-long'],
    [
      JSON.stringify({ messages: [row(), ...Array(3).fill(row({ tags: Array(20_000).fill('a') }))] }),
      'too-many-values',
    ],
  ]) {
    const answer = await world.api('POST', '/msg/batch?partial=true', body);
    expect(answer.body.reason ?? answer.body.detail?.[0].reason, body.slice(0, 80)).toBe(reason);
  }
  expect((await world.succeed('GET', '/app/lale/msg')).data).toEqual([]);
});

test.for(['', '?partial=true'])(
  'a row brings its application along, which is made once (%s)',
  async (query, { world }) => {
    const bringing = (uid, name) => row({ appId: uid, application: { uid, name } });
    const rows = [row({ appId: 'a' }), bringing('a', 'First'), bringing('a', 'Second'), bringing('b', 'Other')];
    for (const { body } of await Promise.all([send(world, rows, 'k', query), send(world, rows, 'k', query)]))
      expect(body.data.map(({ eventType }) => eventType)).toEqual(Array(4).fill('order.created'));
    expect((await world.succeed('GET', '/app')).data.map(({ name }) => name).sort()).toEqual(['First', 'Other']);
    expect((await world.succeed('GET', '/app/a/msg')).data).toHaveLength(3);
  },
);

test('without partial, an application that cannot be made refuses the batch at its row', async ({ world }) => {
  await openShop(world);
  const { body } = await send(world, [row(), row({ appId: 'a', application: { uid: 'b', name: 'B' } })], undefined, '');
  expect(body.detail).toMatchObject([{ loc: ['body', 'messages', 1, 'application', 'uid'], reason: 'uid-not-app-id' }]);
  expect((await world.succeed('GET', '/app/lale/msg')).data).toEqual([]);
});
