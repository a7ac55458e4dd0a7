import { Validator } from '@seriousme/openapi-schema-validator';
import { describe, expect } from 'vitest';
import { createApi } from '@/api/app';
import { timeIn } from '@/api/schemas/common';
import { OPERATOR_KEY } from '@/test/support/context';
import { checkResponse } from '@/test/support/openapi';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { expectInvalid } from './requests';

async function operationsOf(world) {
  const { paths } = (await world.api('GET', '/openapi.json', undefined, { token: null })).body;
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );
}

describe('the OpenAPI document', () => {
  test('passes a standard validator, and covers every route that is served', async ({ world }) => {
    const validator = new Validator();
    expect(await validator.validate((await world.api('GET', '/openapi.json')).body)).toEqual({ valid: true });
    expect(() => validator.resolveRefs()).not.toThrow();

    const operations = await operationsOf(world);
    // A browser's preflight is no operation.
    const served = createApi(world.ctx)
      .routes.filter(({ method }) => method !== 'OPTIONS')
      .map(({ method, path }) => `${method} ${path.replace(/:(\w+)/g, '{$1}')}`);
    expect(operations.map(({ method, path }) => `${method} ${path}`).sort()).toEqual(served.sort());
    expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
  });

  test('catches an answer that departs from it', () => {
    expect(() => checkResponse('GET', '/app/a', 200, '{"id":"a"}')).toThrow("required property 'uid'");
    expect(() => checkResponse('GET', '/app/a', 201, '{}')).toThrow('does not list');
    expect(() => checkResponse('DELETE', '/app/a', 204, '{}')).toThrow('has none');
    expect(() => checkResponse('GET', '/app/a', 404, '{"error":"gone"}')).toThrow("required property 'code'");
    expect(() => checkResponse('GET', '/nowhere', 200, '{}')).toThrow('no such route');
  });
});

test('an unknown route answers JSON, and a slash at the end does no harm', async ({ world }) => {
  for (const [method, path] of [
    ['GET', '/nowhere'],
    ['DELETE', '/app'],
    ['GET', ''],
  ])
    expect(await world.api(method, path)).toMatchObject({ status: 404, body: { code: 'not_found' } });
  expect((await world.api('GET', '/app/')).status).toBe(200);
  expect((await world.api('GET', '/health', undefined, { token: null })).status).toBe(204);
});

test('text that Postgres cannot store is refused by name in every path, query and body', async ({ world }) => {
  const { id } = await world.app();
  for (const { method, path: template, parameters, requestBody } of await operationsOf(world)) {
    const pathWith = (bad) =>
      template
        .replace('/api/v1', '')
        .replace(/\{(\w+)\}/g, (_, name) => (name === bad ? 'a%00' : name === 'app_id' ? id : 'x'));
    for (const { name, in: part } of parameters) {
      if (part === 'header') continue;
      const path = part === 'path' ? pathWith(name) : `${pathWith()}?${name}=a%00`;
      expectInvalid(await world.api(method, path), `${part}.${name}`, 'NUL');
    }
    if (requestBody) expectInvalid(await world.api(method, pathWith(), '{"name":"\\u0000"}'), 'body.name', 'NUL');
  }
  const create = (fields) => world.api('POST', '/app', { name: 'Shop', ...fields });
  expectInvalid(await create({ name: 'a\ud800' }), 'body.name', 'surrogate');
  expectInvalid(await create({ metadata: { note: '\udc00' } }), 'body.metadata.note', 'surrogate');
  expectInvalid(await create({ metadata: { 'a\0': 'b' } }), 'body.metadata', 'NUL');
  expect((await world.api('GET', '/app/%ED%A0%80%FF')).status).toBe(404);
});

test('a query is checked as a body is', async ({ world }) => {
  const messages = `/app/${(await world.app()).id}/msg`;
  const get = (query) => world.api('GET', `${messages}?${query}`);
  expect((await get('limit=250&iterator=&after=2026-01-01T03:00:00%2B03:00')).status).toBe(200);
  for (const limit of ['251', '0', '1.5', 'many'])
    expectInvalid(await get(`limit=${limit}`), 'query.limit', 'from 1 to 250');
  for (const iterator of ['junk', 'next_x', `next_${'9'.repeat(30)}`])
    expectInvalid(await get(`iterator=${iterator}`), 'query.iterator', 'this list');
  for (const time of ['yesterday', '2026-01-01T00:00:00', '0000-01-01T00:00:00Z'])
    expectInvalid(await get(`after=${time}`), 'query.after');
  expectInvalid(await get('eventTypes=a'), 'query.eventTypes', 'not a parameter');
});

test('a word, a policy or a time means the same in any case, and with stray spaces', async ({ world }) => {
  const { document } = await world.succeed('GET', '/policy/MuditaPOS');
  expect(await world.succeed('PUT', '/policy/Gold', document)).toMatchObject({ name: 'gold' });
  expect((await world.api('PUT', '/policy/Standard', document)).status).toBe(409);
  const app = await world.app({ policy: ' GOLD ', environment: 'Sandbox' });
  expect(app).toMatchObject({ policy: 'gold', environment: 'sandbox' });
  const { id, url } = await world.endpoint({ app });
  const answers = [
    ['PATCH', `endpoint/${id}`, { policy: 'Iletiniz', format: 'Payload ' }, { policy: 'iletiniz', format: 'payload' }],
    ['PUT', 'hook/h', { endpointId: id, kind: 'Gate', failMode: 'OPEN' }, { kind: 'gate', failMode: 'open' }],
    [
      'POST',
      'alert-channel',
      { kind: 'Slack', url, language: 'TR', triggers: ['Dead'] },
      { kind: 'slack', language: 'tr', triggers: ['dead'] },
    ],
  ];
  for (const [method, path, body, kept] of answers)
    expect(await world.succeed(method, `/app/${app.id}/${path}`, body)).toMatchObject(kept);

  for (const time of ['2026-01-01T03:00:00 03:00', '2026-01-01 03:00+03:00', ' 2026-01-01t00:00z '])
    expect(timeIn.parse(time)).toEqual(new Date('2026-01-01T00:00:00Z'));
  expect(timeIn.safeParse('2026-01-01 03:00').success).toBe(false);
});

test('JSON that is kept as data may be as deep as any body', async ({ world }) => {
  const example = JSON.parse('['.repeat(124) + ']'.repeat(124));
  const schemas = { 1: { examples: [example], toJSON: 'a keyword like any other', $type: 'DateTime', value: 'x' } };
  const created = await world.api('POST', '/event-type', JSON.stringify({ name: 'deep', description: '', schemas }));
  expect(created.body.schemas).toEqual(schemas);
  const metadata = { $type: 'DateTime', value: 'soon', toJSON: 'x', constructor: 'y' };
  expect((await world.api('POST', '/app', { name: 'Shop', metadata })).body.metadata).toEqual(metadata);
});

test('an upsert makes one row, however many ask at once, and a uid cannot pose as an id', async ({ world }) => {
  for (const [path, body] of [
    ['/app/shop', { name: 'Shop' }],
    ['/app/shop/endpoint/main', { url: 'https://example.com/h' }],
    ['/event-type/order.created', { description: '' }],
  ]) {
    const answers = await Promise.all(Array.from({ length: 4 }, () => world.api('PUT', path, body)));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 200, 201]);
    expect((await world.api('GET', path)).body).toMatchObject({ ...body, createdAt: answers[0].body.createdAt });
  }
  const { id } = (await world.api('GET', '/app/shop')).body;
  expectInvalid(await world.api('POST', '/app', { name: 'Impostor', uid: id }), 'body.uid', 'own ids');
  await world.api('DELETE', '/app/shop');
  expect((await world.api('PUT', `/app/${id}`, { name: 'Shop' })).status).toBe(404);
});

describe('an Idempotency-Key', () => {
  const keyed = (key, as = {}) => ({ ...as, headers: { ...as.headers, 'idempotency-key': key } });

  test('gives ten parallel requests one result, for 12 hours', async ({ world }) => {
    const create = () => world.api('POST', '/app', { name: 'Once' }, keyed('k'));
    const answers = await Promise.all(Array.from({ length: 10 }, create));
    expect(new Set(answers.map(({ status, text }) => `${status} ${text}`))).toEqual(
      new Set([`201 ${answers[0].text}`]),
    );
    await world.advance('719m');
    expect((await create()).body.id).toBe(answers[0].body.id);
    await world.advance('1m');
    expect((await create()).body.id).not.toBe(answers[0].body.id);
  });

  test('is scoped by caller and path, and is not spent by a refusal', async ({ world }) => {
    const [app, other] = [await world.app(), await world.app()];
    const { as } = await addPerson(world, 'developer', { app });
    const add = ({ id }, url, caller) => world.api('POST', `/app/${id}/endpoint`, { url }, keyed('k', caller));
    expect((await add(app, 'no-url')).status).toBe(422);
    const url = 'https://example.com/h';
    const answers = [await add(app, url), await add(app, url, as), await add(other, url)];
    expect(answers.map(({ status }) => status)).toEqual([201, 201, 201]);
    expect(new Set(answers.map(({ body }) => body.id)).size).toBe(3);
  });

  test('keeps its answer encrypted', async ({ world }) => {
    const { id } = await world.app();
    const link = () => world.api('POST', `/auth/app-portal-access/${id}`, {}, keyed('k'));
    const { token } = (await link()).body;
    expect((await link()).body.token).toBe(token);
    const rows = await world.ctx.db.prisma.idempotentAnswer.findMany();
    expect(rows).toHaveLength(1);
    expect(JSON.stringify(rows)).not.toContain(token);
  });
});

test('a fault of our own is a 500 that gives nothing away', async ({ world }) => {
  const log = world.ctx.log.child({}, { level: 'silent' });
  const clock = { ...world.ctx.clock, now: () => JSON.parse('a detail for the log') };
  const response = await createApi({ ...world.ctx, log, clock }).request('/api/v1/app', {
    headers: { authorization: `Bearer ${OPERATOR_KEY}` },
  });
  expect([response.status, await response.json()]).toEqual([
    500,
    { code: 'internal_error', detail: 'Teslim failed. Its log has the cause.', reason: 'internal', params: {} },
  ]);
});

test('a route that takes no body refuses a field, and does nothing', async ({ world }) => {
  const endpoint = await world.endpoint({ disabled: true });
  expectInvalid(await world.api('POST', `${endpoint.path}/activate`, { resend: true }), 'body.resend');
  expectInvalid(await world.api('DELETE', endpoint.path, { keep: true }), 'body.keep');
  expect(await world.succeed('GET', endpoint.path)).toMatchObject({ disabled: true });
  await world.succeed('POST', `${endpoint.path}/activate`, {});
});
