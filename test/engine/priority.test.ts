import { expect } from 'vitest';
import { PRESETS } from '@/policy/presets';
import { deliveriesOf, publishMany, typesReceived, widenThenHang } from '@/test/support/deliveries';
import { test } from '@/test/support/world';

/** An endpoint, in a catalog whose types are named after their priorities. `normal` has no entry. */
async function endpointWith(world, fields) {
  for (const priority of ['high', 'low'])
    await world.succeed('PUT', `/event-type/${priority}`, { description: '', priority });
  return world.endpoint(fields);
}

async function publishInTurn(world, endpoint, types) {
  for (const type of types) await publishMany(world, endpoint, 1, type);
}

async function resume(world, endpoint, fields = {}) {
  await world.succeed('PATCH', endpoint.path, { paused: false, ...fields });
  await world.settle();
}

test('behind 5,000 others, a high delivery is the next to start', async ({ world }) => {
  const endpoint = await endpointWith(world, {});
  const before = await widenThenHang(world, endpoint);
  await publishMany(world, endpoint, 2500, 'low');
  await publishMany(world, endpoint, 2500, 'normal');
  await expect.poll(() => endpoint.requests.length).toBe(before + 16);
  await world.jump('1s');
  await world.publish('high');
  endpoint.requests[before].response.end();
  await expect.poll(() => typesReceived(endpoint).slice(before + 16)).toEqual(['high']);
});

test('lower ones move under a steady stream of high, though the lane is let go after each request', async ({
  world,
}) => {
  const endpoint = await endpointWith(world, { throttleRate: 1, paused: true });
  for (const type of ['high', 'normal', 'low']) await publishMany(world, endpoint, 5, type);
  await resume(world, endpoint);
  for (let second = 1; second < 16; second++) {
    await world.publish('high');
    await world.advance('1s');
  }
  const three = ['high', 'high', 'high'];
  expect(typesReceived(endpoint)).toEqual(['normal', 'normal', 'normal', 'low'].flatMap((type) => [...three, type]));
});

test('a retry keeps its priority', async ({ world }) => {
  const endpoint = await endpointWith(world, { policy: 'muditapos', maxConcurrency: 1, answers: [500, 200] });
  await world.publish('high');
  await world.settle();
  await world.succeed('PATCH', endpoint.path, { paused: true });
  await publishInTurn(world, endpoint, ['low', 'normal']);
  await world.advance('2m');
  await resume(world, endpoint);
  expect(typesReceived(endpoint)).toEqual(['high', 'high', 'normal', 'low']);
});

test('an endpoint that becomes ordered while priorities are mixed gets the rest in the order of publishing', async ({
  world,
}) => {
  const endpoint = await endpointWith(world, { maxConcurrency: 1, paused: true, answers: ['hang', 500, 200] });
  await publishInTurn(world, endpoint, ['low', 'normal', 'high', 'low', 'high', 'normal']);
  await world.succeed('PATCH', endpoint.path, { paused: false });
  const { response } = await endpoint.nextRequest();
  await world.succeed('PATCH', endpoint.path, { ordered: true });
  response.end();
  await world.advance('1m');
  expect(typesReceived(endpoint)).toEqual(['high', 'low', 'low', 'normal', 'low', 'high', 'normal']);
});

test('places under the cap go in the order of publishing, and priority orders each minute', async ({ world }) => {
  const cap = { maxDelay: '1m', classes: [{ name: 'all', types: ['*'], perMinute: 2 }] };
  await world.succeed('PUT', '/policy/capped', { ...PRESETS.standard, cap });
  const endpoint = await endpointWith(world, { policy: 'capped', maxConcurrency: 1 });
  await publishInTurn(world, endpoint, ['low', 'low', 'low', 'high', 'high']);
  await world.advance('59s');
  expect(typesReceived(endpoint)).toEqual(['low', 'low']);
  await world.advance('1s');
  expect(typesReceived(endpoint)).toEqual(['low', 'low', 'high', 'low']);
  expect((await deliveriesOf(world, endpoint)).at(-1)).toMatchObject({ eventType: 'high', status: 'dropped' });
});

test('the redelivery of a low message goes before high ones', async ({ world }) => {
  const endpoint = await endpointWith(world, { maxConcurrency: 1 });
  await world.publish('low');
  await world.settle();
  await world.succeed('PATCH', endpoint.path, { paused: true });
  await publishMany(world, endpoint, 2, 'high');
  const [{ id }] = await deliveriesOf(world, endpoint);
  await world.jump('1s');
  await world.succeed('POST', `/app/${endpoint.appId}/delivery/${id}/redeliver`);
  await resume(world, endpoint);
  expect(typesReceived(endpoint)).toEqual(['low', 'low', 'high', 'high']);
});

test('an older delivery that a high one has passed is not shown as in flight', async ({ world }) => {
  const endpoint = await endpointWith(world, { answers: 'hang', paused: true });
  await publishInTurn(world, endpoint, ['low', 'high']);
  await world.succeed('PATCH', endpoint.path, { paused: false });
  await endpoint.nextRequest();
  const [low] = await deliveriesOf(world, endpoint);
  expect(await world.succeed('GET', `/app/${endpoint.appId}/delivery/${low.id}`)).toMatchObject({ inFlight: false });
});
