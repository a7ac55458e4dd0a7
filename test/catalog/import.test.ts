import { Validator } from '@seriousme/openapi-schema-validator';
import { expect } from 'vitest';
import { parseSpec } from '@/lib/event-types/openapi/parse-spec';
import { readWebhooks } from '@/lib/event-types/openapi/read-webhooks';
import { writeWebhooks } from '@/lib/event-types/openapi/write-webhooks';
import { expectInvalid, SDKS, svixOf } from '@/test/api/requests';
import { test } from '@/test/support/world';

const IMPORT = '/event-type/import/openapi';

const YAML = `openapi: 3.0.3
x-common: &common {deprecated: true}
x-webhooks:
  menu.changed:
    post:
      <<: *common
      summary: The menu changed
      tags: [Menus]
      requestBody: {$ref: '#/components/requestBodies/Menu'}
components:
  requestBodies:
    Menu:
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Section'}
          examples: {first: {$ref: '#/components/examples/Menu'}}
  examples:
    Menu: {value: {id: 9007199254740993, since: 2026-01-01}}
  schemas:
    Section:
      type: object
      required: [id]
      properties:
        id: {type: integer, maximum: 9223372036854775807}
        note: {type: string, nullable: true}
        sections: {type: array, items: {$ref: '#/components/schemas/Section'}}
`;

const hook = (schema) => ({ post: { requestBody: { content: { 'application/json': { schema } } } } });
const read = (text: string) => readWebhooks(parseSpec(text)).webhooks;

test('Svix’s SDK imports YAML whose schema refers to itself, which is then enforced', async ({ world }) => {
  const { eventType } = svixOf(SDKS[1].sdk, world);
  const { data: dry } = await eventType.importOpenapi({ specRaw: YAML, dryRun: true });
  const described = { name: 'menu.changed', description: 'The menu changed', groupName: 'Menus', deprecated: true };
  expect(dry).toMatchObject({
    modified: ['menu.changed'],
    toModify: [{ ...described, schemas: { 1: { type: 'object' } } }],
  });
  expect((await eventType.list()).data).toEqual([]);

  expect((await eventType.importOpenapi({ specRaw: YAML })).data.modified).toEqual(['menu.changed']);
  expect(await eventType.get('menu.changed')).toMatchObject(described);
  const { text } = await world.api('PATCH', '/event-type/menu.changed', { validation: 'reject' });
  expect(text).toContain('"examples":[{"id":9007199254740993,"since":"2026-01-01"}]');
  const { id } = await world.app();
  const publish = (inner) =>
    world.api(
      'POST',
      `/app/${id}/msg`,
      `{"eventType":"menu.changed","payload":{"id":1,"sections":[{"id":2,"note":null,"sections":[{"id":${inner}}]}]}}`,
    );
  expect((await publish('9223372036854775807')).status).toBe(202);
  expectInvalid(await publish('9223372036854775808'), 'body.payload.sections.0.sections.0.id', '9223372036854775807');
});

test('an import keeps what the document does not speak of, archives only if asked, and changes nothing twice', async ({
  world,
}) => {
  const { eventType } = svixOf(SDKS[0].sdk, world);
  const kept = { groupName: 'Orders', priority: 'high', validation: 'warn' };
  await world.succeed('PUT', '/event-type/a', { description: '', ...kept, schemas: { 1: { type: 'array' }, 2: {} } });
  await world.succeed('PUT', '/event-type/b', { description: '', archived: true });
  await world.succeed('PUT', '/event-type/c', { description: '' });
  const spec = { openapi: '3.1.0', webhooks: { a: hook({ type: 'object' }), b: { post: {} } } };
  expect((await eventType.importOpenapi({ spec })).data.modified).toEqual(['a', 'b']);
  expect((await eventType.importOpenapi({ spec, replaceAll: true })).data.modified).toEqual(['c']);
  expect((await world.succeed('GET', '/event-type?with_content=true')).data).toMatchObject([
    { name: 'a', ...kept, schemas: { 1: { type: 'array' }, 2: { type: 'object' } } },
    { name: 'b', schemas: null },
  ]);
  const again = await world.succeed('POST', IMPORT, { spec, specRaw: null, replaceAll: true });
  expect(again.data).toMatchObject({ modified: [], unchanged: 2 });
  expect((await world.succeed('GET', '/audit?action=catalog.imported')).data).toHaveLength(2);
});

test('a webhook behind a feature flag is named and left out, and the others are imported', async ({ world }) => {
  const specRaw = `webhooks:
    a: {post: {x-svix-feature-flags: [beta]}}
    b: {post: {x-svix-feature-flag: beta}}
    c: {post: {x-svix-feature-flags: [], x-svix-feature-flag: ''}}`;
  expect((await world.succeed('POST', IMPORT, { specRaw })).data).toMatchObject({
    modified: ['c'],
    skipped: ['a', 'b'],
  });
  expect((await world.succeed('GET', '/event-type')).data).toMatchObject([{ name: 'c' }]);
});

test('one bad webhook stops the whole import, and no other document is fetched', async ({ world }) => {
  const receiver = await world.endpoint();
  const spec = { webhooks: { a: hook({}), b: hook({ items: { $ref: `${receiver.url}/a.json` } }) } };
  const place = 'body.spec.webhooks.b.post.requestBody.content.application/json.schema.items.$ref';
  expectInvalid(await world.api('POST', IMPORT, { spec }), place, 'none is fetched');
  expect(receiver.requests).toEqual([]);
  expect((await world.succeed('GET', '/event-type')).data).toEqual([]);
  expectInvalid(await world.api('POST', IMPORT, { spec: null }), 'body', 'either');
  expectInvalid(await world.api('POST', IMPORT, { spec, specRaw: YAML }), 'body', 'either');
});

test('a document gives the same with a byte-order mark, with CRLF and as JSON', () => {
  expect(read(`\uFEFF${YAML.replaceAll('\n', '\r\n')}`)).toEqual(read(YAML));
  const json = JSON.stringify({ webhooks: { a: hook({ type: 'string', example: 'x' }) } }, null, '\t');
  expect(read(`\uFEFF${json}`)).toMatchObject([{ name: 'a', schema: '{"type":"string","examples":["x"]}' }]);
});

const doubling = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);

test.for([
  ['webhooks:\n  a: [\nb: 1', 'spec-unreadable', { line: 3 }],
  ['a: 1\nwebhooks: *none', 'spec-unreadable', { line: 2 }],
  ['openapi: 3.1.0\npaths: {}', 'spec-no-webhooks', {}],
  ['just words', 'spec-no-webhooks', {}],
  ['webhooks: {New order: {post: {}}}', 'spec-bad-name', { place: '#/webhooks/New order' }],
  ['webhooks: {a: {}}', 'spec-no-operation', { place: '#/webhooks/a' }],
  ["webhooks: {a: {$ref: '#/webhooks/a'}}", 'ref-loop', { place: '#/webhooks/a/$ref' }],
  [
    "webhooks: {a: {post: {requestBody: {$ref: '#/b'}}}}",
    'ref-unresolved',
    { place: '#/webhooks/a/post/requestBody/$ref' },
  ],
  [
    JSON.stringify({ webhooks: { a: hook({ $ref: '#/s' }) }, s: { minimum: '1' } }),
    'schema-invalid',
    { place: '#/s/minimum' },
  ],
  [['a0: &a0 x', ...doubling].join('\n'), 'spec-too-large', {}],
  ['a: &a [*a]', 'spec-too-large', {}],
])('a bad document is refused with its cause: %#', ([text, reason, params]) => {
  expect(() => read(text)).toThrow(expect.objectContaining({ reason, params: expect.objectContaining(params) }));
});

test('references that double at each step, and an alias used often, stay small', () => {
  const next = (n) => ({ $ref: `#/s/${n + 1}` });
  const s = [...Array.from({ length: 50 }, (_, n) => ({ properties: { a: next(n), b: next(n) } })), {}];
  expect(read(JSON.stringify({ webhooks: { a: hook(next(-1)) }, s }))[0].schema.length).toBeLessThan(5000);
  const names = Array.from({ length: 300 }, (_, n) => `  t${n}: *hook`);
  expect(read(['hook: &hook {post: {}}', 'webhooks:', ...names].join('\n'))).toHaveLength(300);
});

test('the exported document is valid, and shares only the definitions that are the same', async () => {
  const type = (name, id) => ({
    name,
    description: '',
    schemas: JSON.stringify({
      1: { properties: { id: { $ref: '#/definitions/Id' } }, definitions: { Id: { type: id } } },
    }),
  });
  const tree = { name: 'tree', description: '', schemas: '{"1":{"items":{"$ref":"#"}}}' };
  const text = writeWebhooks({
    title: 'Shop',
    types: [type('a', 'string'), type('b', 'string'), type('c', 'integer'), tree],
  });
  expect(JSON.parse(text).components.schemas).toEqual({
    Id: { type: 'string' },
    'c.Id': { type: 'integer' },
    tree: { items: { $ref: '#/components/schemas/tree' } },
  });
  expect(await new Validator().validate(JSON.parse(text))).toEqual({ valid: true });
  expect(read(text)[2].schema).toContain('"$defs":{"c.Id":{"type":"integer"}}');
});

test('the catalog is public only while the operator says so, and then without archived types or settings', async ({
  world,
}) => {
  await world.succeed('PUT', '/event-type/a', { description: 'Shown', priority: 'high' });
  await world.succeed('PUT', '/event-type/b', { description: '', archived: true });
  const paths = ['event-type', 'event-type/a', 'event-type/b', 'openapi.json'];
  const ask = () => Promise.all(paths.map((path) => world.api('GET', `/catalog/${path}`, undefined, { token: null })));
  const reasons = async () => (await ask()).map(({ body }) => body.reason);
  expect(await reasons()).toEqual(Array(4).fill('catalog-private'));
  await world.succeed('PUT', '/catalog/settings', { public: true });
  const [list, shown, archived, spec] = await ask();
  expect(shown.body).toEqual({ name: 'a', description: 'Shown', schemas: null, groupName: null, deprecated: false });
  expect([list.body.data, archived.status, Object.keys(spec.body.webhooks)]).toEqual([[shown.body], 404, ['a']]);
  await world.succeed('PATCH', '/event-type/b', { archived: false });
  expect(Object.keys((await ask())[3].body.webhooks)).toEqual(['a', 'b']);
  await world.succeed('PUT', '/catalog/settings', { public: false });
  expect(await reasons()).toEqual(Array(4).fill('catalog-private'));
});
