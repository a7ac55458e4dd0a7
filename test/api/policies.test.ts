import { expect } from 'vitest';
import { PUBLISHED_PRESETS as presets } from '@/test/cases/presets';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { expectInvalid } from './requests';

const QUICK = { timeout: '5s', success: ['2xx'], retry: { attempts: 2, first: '10s' } };

test('the presets are listed as they are published, and cannot be changed', async ({ world }) => {
  const { body } = await world.api('GET', '/policy');
  expect(Object.fromEntries(body.data.map(({ name, document }) => [name, document]))).toEqual(presets);
  expect((await world.api('PUT', '/policy/standard', QUICK)).status).toBe(409);
  expect((await world.api('DELETE', '/policy/standard')).status).toBe(409);
  for (const [name, document] of Object.entries(presets))
    expect(await world.api('PUT', `/policy/my-${name}`, document)).toMatchObject({
      status: 201,
      body: { preset: false, document },
    });
});

test('a bad policy is refused with its path and the reason, and nothing is stored', async ({ world }) => {
  const put = (changes) => world.api('PUT', '/policy/mine', { ...QUICK, ...changes });
  expectInvalid(await put({ timeout: '5 weeks' }), 'body.timeout', 'a number and a unit');
  expectInvalid(await put({ retry: { attempts: 3, frist: '1s' } }), 'body.retry.frist', 'not a field');
  expectInvalid(await put({ retry: { attempts: 3 } }), 'body.retry.first', 'the wait after the first attempt');
  expectInvalid(await put({ success: ['2xx', 'ok'] }), 'body.success.1', 'status code');
  expectInvalid(await put({ disable: { openFor: '1h' } }), 'body.disable.openFor', 'needs a "breaker"');
  expectInvalid(await world.api('PUT', '/policy/my%20policy', QUICK), 'path.name', 'letters');
  expectInvalid(await world.api('POST', '/app', { name: 'Shop', policy: 'mine' }), 'body.policy', 'no policy "mine"');
  expectInvalid(await world.api('POST', '/app', { name: 'Shop', policy: 'constructor' }), 'body.policy', 'no policy');
  expect((await world.api('GET', '/policy/mine')).status).toBe(404);
  expect((await world.api('GET', '/app')).body.data.filter(({ name }) => name === 'Shop')).toEqual([]);
});

test('an edited policy applies from the next decision, and one in use cannot be deleted', async ({ world }) => {
  await world.api('PUT', '/policy/mine', QUICK);
  const endpoint = await world.endpoint({ policy: 'mine', answers: 500 });
  await world.publish('a');
  await world.settle();
  expect((await world.api('PUT', '/policy/mine', { ...QUICK, retry: { waits: ['10s', '1s', '1s'] } })).status).toBe(
    200,
  );
  await world.advance('1m');
  expect(endpoint.requests).toHaveLength(4);

  expect(await world.api('DELETE', '/policy/mine')).toMatchObject({
    status: 409,
    body: { detail: expect.stringContaining('applications: 1') },
  });
  await world.api('PATCH', `/app/${endpoint.appId}`, { policy: 'svix' });
  expect((await world.api('DELETE', '/policy/mine')).status).toBe(204);
});

test('putting a policy again unchanged does not put off the 72-hour stop', async ({ world }) => {
  const breaker = { consecutiveDead: 1, cooldown: '1h', whileOpen: 'hold' };
  const document = { ...QUICK, retry: { attempts: 1 }, breaker, disable: { openFor: '72h' } };
  await world.api('PUT', '/policy/mine', document);
  const endpoint = await world.endpoint({ policy: 'mine', answers: 500 });
  await world.publish('a');
  await world.settle();
  const disablesAt = new Date(world.ctx.clock.now() + 72 * 3_600_000).toISOString();
  await world.advance('1m');
  await world.api('PUT', '/policy/mine', document);
  expect((await world.api('GET', endpoint.path)).body.health).toMatchObject({ state: 'open', disablesAt });
});

test('a developer sees the policies that they are under, and can change no policy, rate or environment', async ({
  world,
}) => {
  for (const name of ['ours', 'theirs']) await world.api('PUT', `/policy/${name}`, QUICK);
  const app = await world.app({ policy: 'ours' });
  const endpoint = await world.endpoint({ app });
  const { as } = await addPerson(world, 'developer', { app });
  const status = async (method, path, body) => (await world.api(method, path, body, as)).status;

  const listed = (await world.api('GET', '/policy', undefined, as)).body.data;
  expect(listed.filter(({ preset }) => !preset).map(({ name }) => name)).toEqual(['ours']);
  expect(await status('GET', '/policy/theirs')).toBe(404);

  for (const patch of [{ policy: 'svix' }, { environment: 'production' }, { throttleRate: 9 }, { uid: 'mine' }])
    expect(await status('PATCH', `/app/${app.id}`, patch)).toBe(403);
  expect(await status('PATCH', endpoint.path, { policy: 'svix' })).toBe(403);
  expect(await status('PUT', endpoint.path, { url: endpoint.url, policy: 'svix' })).toBe(403);
  expect(await status('POST', `/app/${app.id}/endpoint`, { url: endpoint.url, policy: 'svix' })).toBe(403);
  expect(await status('PATCH', `/app/${app.id}`, { name: 'Renamed', policy: 'ours' })).toBe(200);
});

test("a new endpoint starts with its policy's format", async ({ world }) => {
  const { id } = await world.app({ policy: 'muditapos' });
  const formatOf = async (fields) =>
    (await world.api('POST', `/app/${id}/endpoint`, { url: 'https://example.com', ...fields })).body.format;
  expect([await formatOf({}), await formatOf({ policy: 'standard' }), await formatOf({ format: 'svix' })]).toEqual([
    'payload',
    'envelope',
    'svix',
  ]);
});
