import { expect } from 'vitest';
import { test } from '@/test/support/world';
import { expectInvalid, SDKS, svixOf } from './requests';

const EXAMPLE = '{"id":9007199254740993, "total":145.50,"2":"\\u00e7","1":1e3}';
const SCHEMAS = `{"9": {"examples": [0]}, "10": {"maximum": 18446744073709551615, "examples": [ ${EXAMPLE}, 1.10 ]}}`;

test('schemas are returned, and their examples sent, in the bytes that they came in', async ({ world }) => {
  const endpoint = await world.endpoint({ format: 'payload' });
  for (const [method, path, name] of [
    ['POST', '/event-type', 'a'],
    ['PUT', '/event-type/b', 'b'],
    ['PATCH', '/event-type/a', 'a'],
  ]) {
    const answer = await world.api(method, path, `{"name": "${name}", "description": "", "schemas": ${SCHEMAS}}`);
    expect(answer.text).toContain(`"schemas":${SCHEMAS}`);
    await world.succeed('PATCH', `/event-type/${name}`, { description: 'Changed' });
    await world.succeed('POST', `${endpoint.path}/test`, { eventType: name });
    await world.succeed('POST', `${endpoint.path}/send-example`, { eventType: name, exampleIndex: 1 });
    expect(endpoint.requests.slice(-2).map(({ body }) => body)).toEqual([EXAMPLE, '1.10']);
  }
  expect((await world.api('GET', '/event-type?with_content=true')).text).toContain(SCHEMAS);
  expect((await world.succeed('PATCH', '/event-type/a', { schemas: null })).schemas).toBeNull();
});

test('schemas of another shape are refused at their place', async ({ world }) => {
  for (const [schemas, place, reason] of [
    [[], 'body.schemas', 'an object'],
    [{ 1: true }, 'body.schemas.1', 'an object'],
    [{ 1: { examples: {} } }, 'body.schemas.1.examples', 'a list'],
  ])
    expectInvalid(await world.api('PUT', '/event-type/a', { description: '', schemas }), place, reason);
});

test('creating an archived type restores it with what is left out, unless the caller asks to be told', async ({
  world,
}) => {
  const kept = { schemas: { 1: { examples: [1] } }, highlights: [{ label: 'No', pointer: '/no' }] };
  await world.succeed('POST', '/event-type', { name: 'a', description: 'Old', ...kept });
  await world.succeed('DELETE', '/event-type/a');
  const again = { name: 'a', description: 'New', schemas: null };
  const careful = () => world.api('POST', '/event-type?restore_archived=false', again);
  expect(await careful()).toMatchObject({ status: 409, body: { reason: 'event-type-archived' } });
  expect(await world.succeed('GET', '/event-type/a')).toMatchObject({ archived: true, description: 'Old' });
  expect(await world.succeed('POST', '/event-type', again)).toMatchObject({ ...kept, archived: false });
  expect((await careful()).body.reason).toBe('event-type-exists');
});

test('a priority is normal until it is set, and outlasts a PUT from an SDK that does not know it', async ({
  world,
}) => {
  const priority = async () => (await world.succeed('GET', '/event-type/a')).priority;
  await world.succeed('POST', '/event-type', { name: 'a', description: '' });
  expect(await priority()).toBe('normal');
  await world.succeed('PATCH', '/event-type/a', { priority: ' High' });
  for (const { sdk, upsert } of SDKS) await svixOf(sdk, world).eventType[upsert]('a', { description: 'Changed' });
  expect(await priority()).toBe('high');
  await world.succeed('PUT', '/event-type/a', { description: '', priority: 'low' });
  expectInvalid(await world.api('PATCH', '/event-type/a', { priority: 'urgent' }), 'body.priority', 'high');
  expect(await priority()).toBe('low');
});
