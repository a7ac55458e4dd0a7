import { expect } from 'vitest';
import { get, latest, minutesFromNow } from '@/test/deliveries/calls';
import { addGonePolicy } from '@/test/support/gone-policy';
import { test } from '@/test/support/world';

const bodies = ({ requests }) => requests.map(({ body }) => body).sort();

test('only what matches is owed, whether it is published alone, in a batch or from SQL', async ({ world }) => {
  const ranged = await world.endpoint({ format: 'payload', payloadFilter: { total: { $gte: 10, $lt: 20 } } });
  const { appId } = ranged;
  const all = await world.endpoint({ app: appId });
  const [low] = await Promise.all([5, 15, 25].map((total) => world.publish('order.created', { total })));
  const messages = [6, 16, 26].map((total) => ({ appId, eventType: 'order.created', payload: { total } }));
  await world.succeed('POST', '/msg/batch', { messages });
  for (const total of [7, 17, 27])
    await world.ctx.db.sql(`select teslim.publish($1, 'order.created', '{"total":${total}}')`, [appId]);
  await world.settle();
  expect(bodies(ranged)).toEqual(['{"total":15}', '{"total":16}', '{"total":17}']);
  expect(all.requests).toHaveLength(9);

  const path = `/app/${appId}/msg/${low.id}`;
  const fateAt = async ({ id }) => (await get(world, `${path}/fate`)).data.find((each) => each.endpointId === id).fate;
  expect([await fateAt(ranged), await fateAt(all)]).toEqual(['filtered-payload', 'succeeded']);
  await world.succeed('POST', `${path}/endpoint/${ranged.id}/resend`);
  await world.settle();
  expect(await fateAt(ranged)).toBe('succeeded');
});

test('a filter keeps its numbers, outlasts edits that do not name it, and goes with null', async ({ world }) => {
  const endpoint = await world.endpoint({ format: 'payload' });
  const filter = '{ "id": 9007199254740993 }';
  expect((await world.api('PATCH', endpoint.path, `{"payloadFilter":${filter}}`)).text).toContain(
    `"payloadFilter":${filter}`,
  );
  expect(await world.succeed('PUT', endpoint.path, { url: endpoint.url })).toMatchObject({ payloadFilterText: filter });
  const publish = (id) =>
    world.succeed('POST', `/app/${endpoint.appId}/msg`, `{"eventType":"a","payload":{"id":${id}}}`);
  await publish('9007199254740992');
  await publish('9007199254740993');
  await world.settle();
  expect(bodies(endpoint)).toEqual(['{"id":9007199254740993}']);

  const refused = await world.api('PATCH', endpoint.path, { payloadFilter: { $or: [{ id: { $gte: null } }] } });
  expect(refused.body.detail).toMatchObject([
    { loc: ['body', 'payloadFilter', '$or', 0, 'id', '$gte'], msg: 'must be a number or a text' },
  ]);
  for (const payloadFilter of [null, {}])
    expect(await world.succeed('PATCH', endpoint.path, { payloadFilter })).toMatchObject({ payloadFilter: null });
  expect((await get(world, `${endpoint.path}/history`)).data[0].detail.changes).toEqual({
    payloadFilter: { from: filter, to: null },
  });
});

test('what a new filter turns away is no longer missed, and Recover and a replay leave it', async ({ world }) => {
  const endpoint = await world.endpoint({ format: 'payload', disabled: true });
  for (const store of [7, 8, 7]) await world.publish('order.created', { store });
  await world.settle();
  await world.succeed('PATCH', endpoint.path, { disabled: false, payloadFilter: { store: 7 } });
  expect(await get(world, `${endpoint.path}/missed`)).toMatchObject({ missed: { count: 2 }, unwanted: { count: 1 } });
  await world.succeed('POST', `${endpoint.path}/recover`, {});
  await world.settle();
  expect(bodies(endpoint)).toEqual(['{"store":7}', '{"store":7}']);
  await world.succeed('POST', `${endpoint.path}/bulk-replay`, { since: minutesFromNow(world, -1) });
  await world.settle();
  expect(bodies(endpoint)).toEqual(Array(4).fill('{"store":7}'));
});

test('a count stops early among large payloads and says so, and Recover and a replay still go through them all', async ({
  world,
}) => {
  const endpoint = await world.endpoint({ disabled: true });
  for (let n = 0; n < 20; n++) await world.publish('order.created', { n, note: 'x'.repeat(1_000_000) });
  await world.settle();
  await world.succeed('PATCH', endpoint.path, { disabled: false, payloadFilter: { n: { $in: [0, 19] } } });
  expect((await get(world, `${endpoint.path}/missed`)).missed).toMatchObject({ count: 1, exact: false });
  expect((await get(world, `${endpoint.path}/replayable`)).replayable).toEqual({ count: 1, exact: false });
  for (const kind of ['recover', 'bulk-replay']) {
    await world.succeed('POST', `${endpoint.path}/${kind}`, { since: new Date(world.clock.now() - 60_000) });
    await world.settle();
    expect(
      endpoint.requests
        .splice(0)
        .map(({ body }) => JSON.parse(body).data.n)
        .sort(),
    ).toEqual([0, 19]);
  }
});

test('a test and a notice pass any filter', async ({ world }) => {
  const endpoint = await world.endpoint({ filterTypes: ['delivery.*'], payloadFilter: { store: 7 } });
  expect(await world.succeed('POST', `${endpoint.path}/test`, {})).toMatchObject({ succeeded: true });
  await world.endpoint({ app: endpoint.appId, answers: 410, policy: await addGonePolicy(world) });
  await world.publish('order.created');
  await world.settle();
  expect(await latest(world, endpoint, 'kind=notice')).toMatchObject({ endpointId: endpoint.id, status: 'succeeded' });
});
