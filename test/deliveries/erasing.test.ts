import { expect } from 'vitest';
import { test } from '@/test/support/world';
import { get, latest, retain, tablesHolding } from './calls';

test('erasing by an eventId reaches every type that has it, and one that is still on its way from SQL', async ({
  world,
}) => {
  const [other, app] = [await world.app(), await world.app()];
  await world.publish('user.created', { kept: 'another-tenant' }, { eventId: 'user-7', app: other.id });
  await world.publish('user.created', { id: 'tckn-1' }, { eventId: 'user-7' });
  await world.publish('user.updated', { id: 'tckn-2' }, { eventId: 'user-7' });
  await world.stopWorkers();
  await world.ctx.db.sql(`select teslim.publish($1, 'user.moved', '{"id":"tckn-3"}', 'user-7')`, [app.id]);

  await world.succeed('DELETE', `/app/${app.id}/msg/user-7/content`);
  expect(await tablesHolding(world, 'tckn-')).toEqual([]);
  expect(await tablesHolding(world, 'another-tenant')).toEqual(['teslim.message']);
  expect((await world.api('DELETE', `/app/${app.id}/msg/user-8/content`)).status).toBe(404);
});

test('an event that was erased on its way from SQL is not sent when it is published again', async ({ world }) => {
  const endpoint = await world.endpoint();
  await world.stopWorkers();
  const publish = () =>
    world.ctx.db.sql(`select teslim.publish($1, 'a', '"tckn-1"', 'user-7') as id`, [endpoint.appId]);
  const [{ id }] = await publish();
  await world.succeed('DELETE', `/app/${endpoint.appId}/msg/user-7/content`);
  await publish();
  await world.addWorker();
  await world.settle();
  expect(await get(world, `/app/${endpoint.appId}/msg/${id}`)).toMatchObject({ erased: true });
  expect([endpoint.requests, await tablesHolding(world, 'tckn-1')]).toEqual([[], []]);
});

test('a message erased on its way from SQL keeps its channels, tags and ordering key', async ({ world }) => {
  const app = await world.app();
  await world.stopWorkers();
  const publish = (key) =>
    world.ctx.db.sql(
      `select teslim.publish($1, 'a', '"tckn-1"', 'user-7', channels => '{eu}', tags => '{web,app}', ordering_key => $2)`,
      [app.id, key],
    );
  await publish('table-7');
  await world.succeed('DELETE', `/app/${app.id}/msg/user-7/content`);
  expect(await get(world, `/app/${app.id}/msg/user-7`)).toMatchObject({
    erased: true,
    channels: ['eu'],
    tags: ['web', 'app'],
    orderingKey: 'table-7',
  });
  await publish('table-7');
  await expect(publish('table-8')).rejects.toThrow('another ordering key');
});

test('erasing by a name that is one message’s id and another’s eventId reaches both', async ({ world }) => {
  const [app, name] = [await world.app(), 'a'.repeat(32)];
  await world.publish('a', 'tckn-1', { id: name });
  await world.publish('b', 'tckn-2', { eventId: name });
  await world.succeed('DELETE', `/app/${app.id}/msg/${name}/content`);
  expect(await tablesHolding(world, 'tckn-')).toEqual([]);
});

test('a repeat may shorten a payload’s retention, and never lengthens it', async ({ world }) => {
  await world.app();
  for (const payloadRetentionHours of [undefined, 1, 5])
    await world.publish('a', 'tckn-1', { eventId: 'e', payloadRetentionHours });
  await world.jump('1h');
  await retain(world);
  expect(await tablesHolding(world, 'tckn-1')).toEqual([]);
});

test('Svix’s routes stand in for a payload that is left out or erased, and a field says which', async ({ world }) => {
  const endpoint = await world.endpoint();
  const app = `/app/${endpoint.appId}`;
  const created = await world.succeed('POST', `${app}/msg?with_content=false`, { eventType: 'a', payload: { n: 1 } });
  expect([created.payload, created.erased]).toEqual([{}, false]);
  await world.settle();
  const everywhere = async (query) =>
    [
      await get(world, `${app}/msg/${created.id}?${query}`),
      (await get(world, `${app}/msg?${query}`)).data[0],
      (await get(world, `${endpoint.path}/msg?${query}`)).data[0],
      (await get(world, `${app}/attempt/msg/${created.id}?with_msg=true&${query}`)).data[0].msg,
    ].map(({ payload, erased }) => [payload, erased]);

  expect(await everywhere('with_content=false')).toEqual(Array(4).fill([{}, false]));
  await world.succeed('DELETE', `${app}/msg/${created.id}/content`);
  expect(await everywhere('')).toEqual(Array(4).fill([{ expired: true }, true]));
  expect(await everywhere('with_content=false')).toEqual(Array(4).fill([{}, true]));
  expect((await get(world, `${app}/feed`)).data).toMatchObject([{ payload: null, erased: true }]);
});

test.for([
  [{ payloadRetentionPeriod: 5 }, 5 * 24],
  [{ payloadRetentionHours: 2 }, 2],
  [{ payloadRetentionPeriod: 90, payloadRetentionHours: 3 }, 3],
])('%o erases the content by then, and no sooner', async ([fields, hours], { world }) => {
  await world.endpoint({ answers: ({ body }) => ({ status: 200, body }) });
  await world.publish('a', { id: 'tckn-1' }, fields);
  await world.publish('a', { id: 'ordinary' });
  await world.settle();
  await world.jump(`${hours * 60 - 2}m`);
  await retain(world);
  expect(await tablesHolding(world, 'tckn-1')).toEqual(['teslim.finished_delivery', 'teslim.message']);
  await world.jump('2m');
  await retain(world);
  expect(await tablesHolding(world, 'tckn-1')).toEqual([]);
  expect(await tablesHolding(world, 'ordinary')).toEqual(['teslim.finished_delivery', 'teslim.message']);
});

test('a payload’s own retention waits for its pending deliveries, and counts where it was missed', async ({
  world,
}) => {
  const paused = await world.endpoint({ paused: true });
  const disabled = await world.endpoint({ app: paused.appId, disabled: true });
  await world.publish('a', { id: 'tckn-1' }, { payloadRetentionHours: 1 });
  await world.advance('2h');
  await retain(world);
  await world.succeed('PATCH', paused.path, { paused: false });
  await world.settle();
  expect(paused.requests[0].body).toContain('tckn-1');
  await retain(world);
  expect(await latest(world, paused)).toMatchObject({ erased: true });
  expect((await get(world, `${disabled.path}/missed`)).missed).toEqual({ count: 0, exact: true, expired: 1 });
  await world.jump('31d');
  await retain(world);
  expect((await get(world, `${disabled.path}/missed`)).missed.expired).toBe(1);
  expect((await get(world, `${paused.path}/missed`)).missed.expired).toBe(0);
});
