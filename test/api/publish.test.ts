import { describe, expect } from 'vitest';
import { OPERATOR_KEY } from '@/test/support/context';
import { test } from '@/test/support/world';
import { expectInvalid, verifies } from './requests';

const MIB = 1024 * 1024;
const bodyWith = (payload, more = '') => `{"eventType":"order.created",${more}"payload":${payload}}`;
const textOfBytes = (bytes) => `"${'ğ'.repeat((bytes - 2) >> 1)}${'x'.repeat(bytes % 2)}"`;
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const stored = (world) => world.ctx.db.prisma.message.count();

/** Sent in chunks, with no Content-Length. */
async function postStream(world, path, body) {
  const headers = { authorization: `Bearer ${OPERATOR_KEY}` };
  const response = await fetch(`${world.url}/api/v1${path}`, { method: 'POST', body, duplex: 'half', headers });
  return { status: response.status, body: await response.json() };
}

describe('payloads', () => {
  test('are sent, fed and shown in the bytes that were published', async ({ world }) => {
    const endpoint = await world.endpoint({ format: 'payload' });
    const app = `/app/${endpoint.appId}`;
    const payloads = [
      '{"id":9007199254740993,"price":1.10}',
      '{"b":1,"10":2,"a":3}',
      '{"t":"\\u003cp\\u003e İğ 😊 \\u2028"}',
      '{\r\n  "escaped": "\\u0000 \\ud800", "$&": 1E+400\r\n}',
      '[]',
      'null',
    ];
    for (const payload of payloads) {
      const published = await world.api('POST', `${app}/msg`, bodyWith(` ${payload}\n`));
      expect(published.status).toBe(202);
      const request = await endpoint.nextRequest();
      expect(request.body).toBe(payload);
      expect(verifies(world, endpoint.secret, request)).toBe(true);
      const paths = [`${app}/msg/${published.body.id}`, `${app}/msg?limit=1`, `${app}/feed`];
      const shown = await Promise.all(paths.map((path) => world.api('GET', path)));
      for (const { text } of [published, ...shown]) expect(text).toContain(`"payload":${payload},`);
    }
  });

  test('may come with a byte-order mark, or without a length', async ({ world }) => {
    const { id } = await world.app();
    const marked = await world.api('POST', `/app/${id}/msg`, `\ufeff${bodyWith('{"a":1}')}\r\n`);
    const streamed = await postStream(world, `/app/${id}/msg`, new Blob([bodyWith('{"a":1}')]).stream());
    expect([marked.body.payload, streamed.body.payload]).toEqual([{ a: 1 }, { a: 1 }]);
  });

  test('are limited to 1 MiB, counted in bytes, and to 128 levels', async ({ world }) => {
    const { id } = await world.app();
    const publish = (body) => world.api('POST', `/app/${id}/msg?with_content=false`, body);
    const raw = (text) => bodyWith('{}', `"transformationsParams":{"rawPayload":${JSON.stringify(text)}},`);
    for (const body of [bodyWith(textOfBytes(MIB)), bodyWith(nested(128)), raw(textOfBytes(MIB))])
      expect((await publish(body)).status).toBe(202);

    for (const body of [bodyWith(textOfBytes(MIB + 1)), raw(textOfBytes(MIB + 1)), bodyWith(textOfBytes(4 * MIB))])
      expect(await publish(body)).toMatchObject({ status: 413, body: { detail: expect.stringContaining('1 MiB') } });
    expectInvalid(await publish(bodyWith(nested(129))), 'body.payload', '128 deep');
    expectInvalid(await publish(bodyWith('['.repeat(2 * MIB))), 'body.payload', '128 deep');
    expectInvalid(await publish(raw(nested(129))), 'body.transformationsParams.rawPayload', '128 deep');
    expectInvalid(await publish(bodyWith('{}', `"tags":${nested(100_000)},`)), 'body.tags', '128 deep');
    expect(await stored(world)).toBe(3);
  });

  test('past the limit are refused while they still stream in', async ({ world }) => {
    const { id } = await world.app();
    let sent = 0;
    // It stalls at 4 MiB and never ends, so only a server that has stopped reading can answer.
    const endless = new ReadableStream({
      pull: (stream) => (sent++ < 64 ? stream.enqueue(Buffer.alloc(64 * 1024, ' ')) : new Promise(() => {})),
    });
    expect((await postStream(world, `/app/${id}/msg`, endless)).status).toBe(413);
  });
});

describe('a publish', () => {
  test('that is wrong is refused by name, and stores nothing', async ({ world }) => {
    const { id } = await world.app();
    const publish = (body) => world.api('POST', `/app/${id}/msg`, body);
    const misspelt = await publish('{"eventType":"order.created","paylod":{"a":1}}');
    expectInvalid(misspelt, 'body.paylod', 'not a field');
    expectInvalid(misspelt, 'body.payload', 'is required');
    expectInvalid(await publish(bodyWith('{"a":1,}')), 'body', 'not valid JSON: .* line 1, column 47');
    expectInvalid(await publish(Buffer.from(bodyWith('"\xfe"'), 'latin1')), 'body', 'not UTF-8');
    expectInvalid(await publish('[]'), 'body', 'must be an object');
    expectInvalid(await publish(''), 'body.eventType', 'is required');
    expectInvalid(await publish('{"eventType":"order created","payload":1}'), 'body.eventType', 'letters');
    expectInvalid(await publish('{"eventType":"delivery.disabled","payload":1}'), 'body.eventType', 'notice');
    expectInvalid(await publish(bodyWith('1', '"id":"msg_1",')), 'body.id', '32 hexadecimal');
    expectInvalid(
      await publish(bodyWith('1', '"deliverAt":"2030-01-01T00:00:00Z",')),
      'body.deliverAt',
      'not supported',
    );
    expect((await world.api('POST', '/app/nobody/msg', bodyWith('1'))).body).toEqual({
      code: 'not_found',
      detail: 'There is no application "nobody".',
      reason: 'no-application',
      params: { app: 'nobody' },
    });
    expect(await stored(world)).toBe(0);
  });

  test('made ten times at once, with one eventId or one Idempotency-Key, is one message', async ({ world }) => {
    const endpoint = await world.endpoint();
    const path = `/app/${endpoint.appId}/msg`;
    const ways = [
      () => world.api('POST', path, bodyWith('1', '"eventId":"order-7",')),
      () => world.api('POST', path, bodyWith('2'), { headers: { 'idempotency-key': 'once' } }),
    ];
    for (const publish of ways) {
      const answers = await Promise.all(Array.from({ length: 10 }, publish));
      expect(new Set(answers.map(({ status, body }) => `${status} ${body.id}`))).toEqual(
        new Set([`202 ${answers[0].body.id}`]),
      );
    }
    await world.settle();
    expect(endpoint.requests).toHaveLength(2);

    const other = await world.api('POST', path, bodyWith('3', '"eventId":"order-7",'));
    expect(other).toMatchObject({
      status: 409,
      body: { detail: expect.stringMatching(/^body.eventId: .*another payload/) },
    });
  });

  test('keeps an id that the publisher gives, and is found by its newest eventId', async ({ world }) => {
    const app = `/app/${(await world.app()).id}`;
    const own = await world.api('POST', `${app}/msg`, { eventType: 'a', payload: 1, id: 'AB'.repeat(16) });
    expect(own.body.id).toBe('ab'.repeat(16));
    for (const eventType of ['z', 'b']) await world.api('POST', `${app}/msg`, { eventType, payload: 1, eventId: 'e1' });
    expect((await world.api('GET', `${app}/msg/e1`)).body.eventType).toBe('b');
  });
});

describe('a batch', () => {
  const batchOf = (appId, payloads) =>
    `{"messages":[${payloads.map((each) => bodyWith(each, `"appId":"${appId}",`))}]}`;

  test('answers in order, across applications, and the same again for its Idempotency-Key', async ({ world }) => {
    const [first, second] = [await world.app(), await world.app({ uid: 'second' })];
    const body = `{"messages":[${bodyWith('1.10', '"appId":"second",')},${bodyWith('2.20', `"appId":"${first.id}",`)}]}`;
    const answer = await world.api('POST', '/msg/batch', body, { headers: { 'idempotency-key': 'k' } });
    expect(answer.status).toBe(202);
    expect(answer.text).toMatch(/"payload":1\.10,.*"payload":2\.20,/);
    expect((await world.api('GET', `/app/${second.id}/msg`)).body.data).toEqual([answer.body.data[0]]);
    expect((await world.api('POST', '/msg/batch', body, { headers: { 'idempotency-key': 'k' } })).text).toBe(
      answer.text,
    );
    expect(await stored(world)).toBe(2);
  });

  test('keeps each payload’s bytes when it is large enough to be read in slices', async ({ world }) => {
    const { id } = await world.app();
    const payloads = [1, 2, 3, 4].map((n) => `{"n": ${n}.0,"text":"${'ş😀\\"'.repeat(80_000 + n)}"}`);
    await world.succeed('POST', '/msg/batch?with_content=false', batchOf(id, payloads));
    const rows = await world.ctx.db.sql('select payload from teslim.message order by seq');
    expect(rows.map(({ payload }, index) => payload === payloads[index])).toEqual([true, true, true, true]);
  });

  test('is all or nothing, names its bad message, and keeps to 1,000 messages and 16 MiB', async ({ world }) => {
    const { id } = await world.app();
    const send = (body) => world.api('POST', '/msg/batch?with_content=false', body);
    const good = { appId: id, eventType: 'a', payload: 1 };
    const lost = await send(JSON.stringify({ messages: [good, { ...good, appId: 'nobody' }] }));
    expect(lost).toMatchObject({ status: 404, body: { detail: expect.stringContaining('messages.1.appId') } });
    expectInvalid(await send(batchOf(id, ['1', nested(129)])), 'body.messages.1.payload', '128 deep');
    expect((await send(batchOf(id, ['1', textOfBytes(MIB + 1)]))).body.detail).toMatch(/messages.1.payload: .*1 MiB/);
    expectInvalid(
      await send(batchOf(id, [`"${'x'.repeat(MIB - 2)}"`, '[1,]'])),
      'body.messages.1.payload',
      'line 1, column 4',
    );
    expectInvalid(await send(batchOf(id, Array(1001).fill('1'))), 'body.messages', '1000 messages');
    expect((await send(batchOf(id, Array(16).fill(textOfBytes(MIB))))).body.detail).toContain('16 MiB');
    expect((await send(`{"messages":[${'[],'.repeat(MIB)}[]]}`)).status).toBe(413);
    expect(await stored(world)).toBe(0);

    const labels = [...'abcdefghij'];
    const full = (n) => ({ ...good, id: null, eventId: `e${n}`, channels: labels, tags: labels });
    const messages = Array.from({ length: 1000 }, (_, n) => full(n));
    expect((await send(JSON.stringify({ messages }))).body.data).toHaveLength(1000);
  });
});
