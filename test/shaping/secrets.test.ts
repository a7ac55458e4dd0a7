import { expect } from 'vitest';
import { createVault } from '@/lib/base/secrets/vault';
import { rekey } from '@/lib/secrets/rekey';
import { make } from '@/test/access/calls';
import { get, retain, tablesHolding } from '@/test/deliveries/calls';
import { TEST_ENV, testContext } from '@/test/support/context';
import { test } from '@/test/support/world';
import { deliver, scripted, setScript } from './fixture';

const variables = { TOKEN: 'sk-çok-gizli-4711', PIN: '77q' };

const EVERYWHERE = `const { TOKEN } = webhook.env;
  if (webhook.payload.fail) throw new Error(TOKEN + ' ' + webhook.env.PIN + ' ' + encodeURIComponent(TOKEN) + ' ' + webhook.payload.mail);
  webhook.url += '?key=' + TOKEN;
  webhook.headers['x-shop'] = encodeURIComponent(TOKEN);
  webhook.payload = { ...webhook.payload, TOKEN }`;

const echo = ({ path, headers, body }) => ({ status: 200, body: `${path} ${headers['x-shop']} ${body}` });
const stored = (world) => world.ctx.db.prisma.scriptedRequest.count();

test('a variable is in no table, error or read-only answer, wherever the script puts it', async ({ world }) => {
  const endpoint = await scripted(world, EVERYWHERE, { variables, answers: echo });
  const [sent, failed] = [await deliver(world, endpoint), await deliver(world, endpoint, '{"fail":true}')];
  expect(failed.attempts[0].errorDetail).toBe('The script threw at line 3: Error: *** *** *** undefined');
  expect(await tablesHolding(world, 'gizli')).toEqual([]);
  expect((await get(world, sent.requestPath)).body).toContain(variables.TOKEN);

  const { token } = await make(world, `/app/${endpoint.appId}/token`, { name: 'Reader', readOnly: true });
  const read = (path, method = 'GET', body?) => world.api(method, path, body, { token });
  expect((await read(sent.requestPath)).body).toMatchObject({ script: 'withheld', body: null, url: endpoint.origin });
  expect((await read(sent.path)).body).toMatchObject({ requestBody: null, attempts: [{ responseBody: '***' }] });
  const app = `/app/${endpoint.appId}`;
  for (const path of [
    endpoint.path,
    `${endpoint.path}/history`,
    `${app}/attempt/endpoint/${endpoint.id}`,
    failed.path,
    sent.path,
    sent.requestPath,
  ]) {
    const { status, text } = await read(path);
    expect([status, /gizli|x-shop/.test(text)], path).toEqual([200, false]);
  }
  expect((await read(`${endpoint.path}/transformation`)).status).toBe(403);
  expect((await read(`${endpoint.path}/preview`, 'POST', { msgId: sent.msgId })).status).toBe(403);
});

test('a masked variable that is sent back keeps its value', async ({ world }) => {
  const endpoint = await scripted(world, '', { variables });
  const path = `${endpoint.path}/transformation`;
  expect((await get(world, `${path}?with_variables=false`)).variables).toEqual({ TOKEN: '***', PIN: '***' });
  await world.succeed('PATCH', path, { variables: { TOKEN: '***', NEW: 'one' } });
  expect((await get(world, path)).variables).toEqual({ TOKEN: variables.TOKEN, NEW: 'one' });
});

test('erasure takes what a script made and said of a message, even with its request out', async ({ world }) => {
  const endpoint = await scripted(world, EVERYWHERE, { variables });
  const erase = ({ msgId, id }) => world.succeed('DELETE', `/app/${endpoint.appId}/msg/${msgId ?? id}/content`);
  const sent = await deliver(world, endpoint, '{"mail":"ayse@lale.example"}');
  const failed = await deliver(world, endpoint, '{"mail":"ayse@lale.example","fail":true}');
  expect([await stored(world), failed.attempts[0].errorDetail]).toEqual([1, expect.stringContaining('ayse@')]);
  await erase(sent);
  await erase(failed);
  expect((await get(world, failed.path)).attempts[0].errorDetail).toBe('The script threw at line 3');

  endpoint.answerWith('hang');
  await endpoint.nextRequest();
  const late = await world.publish('order.created', { mail: 'ayse@lale.example' });
  const { response } = await endpoint.nextRequest();
  await erase(late);
  response.end();
  await world.settle();
  expect([await stored(world), await tablesHolding(world, 'ayse@')]).toEqual([0, []]);
});

test('what a script made goes with the retention, its endpoint and its application', async ({ world }) => {
  const add = async () => {
    const endpoint = await scripted(world, 'webhook.payload = 1');
    await deliver(world, endpoint);
    return endpoint;
  };
  const [first, second] = [await add(), await add(), await add()];
  const counts = [await stored(world)];
  for (const path of [first.path, `/app/${second.appId}`]) {
    await world.succeed('DELETE', path);
    await world.settle();
    counts.push(await stored(world));
  }
  await world.jump('31d');
  await retain(world);
  expect([...counts, await stored(world)]).toEqual([3, 2, 1, 0]);
});

test('rekey covers the variables and what a script made', async ({ world }) => {
  const endpoint = await world.endpoint();
  await setScript(world, endpoint, 'webhook.payload = webhook.env.PIN', variables);
  await deliver(world, endpoint);
  const { db } = world.ctx;
  const env = { TESLIM_SECRET: 'n'.repeat(32), TESLIM_SECRET_PREVIOUS: TEST_ENV.TESLIM_SECRET };
  await rekey(testContext(db, { db, clock: world.clock, env }));
  const open = async (table) => createVault(env.TESLIM_SECRET).open((await db.prisma[table].findFirst()).sealed);
  expect((await open('endpoint')).transformation.variables).toEqual(variables);
  expect((await open('scriptedRequest')).payload).toBe('"77q"');
});

test('a portal link edits a script only without capabilities, or with ManageTransformations', async ({ world }) => {
  const { appId, path } = await scripted(world, '');
  const managing = ['ManageEndpoint', 'ManageEndpointSecret', 'CreateAttempts'];
  for (const [capabilities, editable] of [
    [managing, false],
    [[...managing, 'ManageTransformations'], true],
    [null, true],
  ]) {
    const { token } = await world.succeed('POST', `/auth/app-portal-access/${appId}`, { capabilities });
    const call = (method, under, body?) => world.api(method, path + under, body, { token });
    for (const change of [{ enabled: false }, { variables: { a: 'b' } }, { code: null }]) {
      const { status, body } = await call('PATCH', '/transformation', change);
      expect([status, body?.reason]).toEqual(editable ? [204, undefined] : [403, 'link-without-scripts']);
    }
    expect((await call('GET', '/transformation')).body).toMatchObject({ editable, enabled: !editable });
    expect((await call('PATCH', '', { description: 'Till' })).status).toBe(200);
  }
});
