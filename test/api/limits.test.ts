import { expect } from 'vitest';
import { make } from '@/test/access/calls';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { expectInvalid } from './requests';

const atOnce = (count, call) => Promise.all(Array.from({ length: count }, (_, index) => call(index)));
const countOf = (answers, wanted) => answers.filter(({ status }) => status === wanted).length;

test('an application has at most 100 hooks, however many are added at once', async ({ world }) => {
  const { appId, id } = await world.endpoint();
  const put = (name) =>
    world.api('PUT', `/app/${appId}/hook/${name}`, { endpointId: id, kind: 'gate', failMode: 'open' });
  for (let count = 0; count < 96; count++) await put(`first-${count}`);
  const answers = await atOnce(8, (index) => put(`last-${index}`));
  expect([countOf(answers, 201), countOf(answers, 422)]).toEqual([4, 4]);
  expectInvalid(await put('another'), 'body', 'at most 100 hooks');
  expect((await put('first-0')).status).toBe(200);
});

test('an application, like the operator, has at most 20 alert channels, however many are added at once', async ({
  world,
}) => {
  const { appId, url } = await world.endpoint();
  for (const path of [`/app/${appId}/alert-channel`, '/alert-channel']) {
    const add = () => world.api('POST', path, { kind: 'slack', url });
    for (let count = 0; count < 18; count++) await add();
    const answers = await atOnce(12, add);
    expect([countOf(answers, 201), countOf(answers, 422)]).toEqual([2, 10]);
  }
});

test("an application's developers make at most 5,000 changes an hour between them", async ({ world }) => {
  const [endpoint, other] = [await world.endpoint(), await world.endpoint()];
  const app = `/app/${endpoint.appId}`;
  const { token, id: tokenId } = await make(world, `${app}/token`, { name: 'Script' });
  const member = await addPerson(world, 'developer', { app: { id: endpoint.appId } });
  const rename = () => world.api('PATCH', app, {}, { token });

  await rename();
  await world.ctx.db.prisma.rateWindow.updateMany({ where: { count: 1 }, data: { count: 4990 } });
  const answers = await atOnce(15, rename);
  expect([countOf(answers, 200), countOf(answers, 429)]).toEqual([10, 5]);

  const before = await world.succeed('GET', `${endpoint.path}/history`);
  for (const [method, path, body] of [
    ['POST', `${app}/endpoint`, { url: endpoint.url }],
    ['PATCH', endpoint.path, { paused: true }],
    ['PUT', `${endpoint.path}/headers`, { headers: { 'X-A': '1' } }],
    ['POST', `${endpoint.path}/secret/rotate`],
    ['POST', `${endpoint.path}/activate`],
    ['POST', `${endpoint.path}/recover`],
  ]) {
    const headers = { ...member.as.headers, 'idempotency-key': 'k' };
    const refused = await world.api(method, path, body, { token: null, headers });
    expect(refused.body, path).toMatchObject({ code: 'rate_limited', detail: expect.stringContaining('5000 changes') });
  }
  expect(await world.succeed('GET', `${endpoint.path}/history`)).toEqual(before);
  expect(await world.ctx.db.prisma.idempotentAnswer.count()).toBe(0);

  // Reading, shutting the script out, the operator and other applications go on.
  const neighbour = await make(world, `/app/${other.appId}/token`, { name: 'Script' });
  const allowed = [
    await world.api('GET', endpoint.path, undefined, { token }),
    await world.api('DELETE', `${app}/token/${tokenId}`, undefined, member.as),
    await world.api('POST', `${app}/token`, { name: 'New script' }, member.as),
    await world.api('PATCH', endpoint.path, { description: 'Orders' }),
    await world.api('PATCH', other.path, { description: 'Orders' }, { token: neighbour.token }),
  ];
  expect(allowed.filter(({ status }) => status >= 300)).toEqual([]);
  await world.advance('1h');
  expect((await world.api('PATCH', endpoint.path, { paused: true }, member.as)).status).toBe(200);
});
