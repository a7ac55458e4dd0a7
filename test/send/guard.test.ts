import { expect } from 'vitest';
import { test, type World } from '@/test/support/world';
import { testReceiver } from './fixture';

// Every address here is this machine's. The guard is narrowed so that loopback stands for a private network.
function allowOnly(world: World, ...networks: string[]) {
  world.ctx.settings.allowNetworks.splice(0, Infinity, ...networks);
}

/** Points an endpoint, a hook and an alert channel at one URL. The function that it returns sends by all four roads. */
async function aimAt(world: World, url: string) {
  const { id } = await world.app({ policy: 'muditapos' });
  const post = async (path: string, body?: object) => (await world.api('POST', `/app/${id}/${path}`, body)).body;
  const endpoint = await post('endpoint', { url });
  const channel = await post('alert-channel', { kind: 'slack', url });
  await world.api('PUT', `/app/${id}/hook/gate`, { endpointId: endpoint.id, kind: 'gate', failMode: 'closed' });

  return async () => {
    await world.publish('order.created', {}, { app: id });
    await world.settle();
    await post(`endpoint/${endpoint.id}/test`);
    await post('hook/gate/call', { payload: {} });
    const { data } = (await world.api('GET', `/app/${id}/delivery?limit=3`)).body;
    const errors = Object.fromEntries(data.map(({ kind, lastError }) => [kind, lastError]));
    return { ...errors, alert: (await post(`alert-channel/${channel.id}/test`)).error };
  };
}

const blocked = {
  message: 'blocked',
  test: 'blocked',
  hook: 'blocked',
  alert: expect.stringContaining('public address'),
};

test('a name whose answer changes after saving is refused to deliveries, tests, hooks and alerts', async ({
  world,
}) => {
  const answers = { status: 200, headers: { connection: 'close' }, body: { decision: 'allow' } };
  const receiver = await testReceiver({ answers });
  allowOnly(world, '127.0.0.1/32');
  world.names.set('moving.test', ['127.0.0.1']);
  const send = await aimAt(world, receiver.url.replace('127.0.0.1', 'moving.test'));
  expect(await send()).toEqual({ message: null, test: null, hook: null, alert: null });

  world.names.set('moving.test', ['::1']);
  expect(await send()).toEqual(blocked);
  expect(receiver.requests).toHaveLength(4);
});

test('so is a literal that was saved while its network was allowed', async ({ world }) => {
  const receiver = await testReceiver();
  const send = await aimAt(world, receiver.url);
  allowOnly(world);
  expect(await send()).toEqual(blocked);
  expect(receiver.requests).toEqual([]);
});

test('a literal in any spelling cannot be saved as an endpoint or a channel', async ({ world }) => {
  const { id } = await world.app();
  allowOnly(world);
  for (const host of ['127.0.0.1', '127.1', '2130706433', '0x7f.0.0.1', '0177.0.0.1', '[::1]', '[::ffff:7f00:1]']) {
    const url = `https://${host}/`;
    const refusal = { status: 422, text: expect.stringContaining('not a public address') };
    expect(await world.api('POST', `/app/${id}/endpoint`, { url })).toMatchObject(refusal);
    expect(await world.api('POST', `/app/${id}/alert-channel`, { kind: 'discord', url })).toMatchObject(refusal);
  }
});
