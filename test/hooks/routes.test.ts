import { expect } from 'vitest';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { addHook, ALLOW } from './fixture';

test('a hook is made, replaced, listed and deleted', async ({ world }) => {
  const { path, endpoint } = await addHook(world, ALLOW, { decisionPointer: '/ok', allowValue: false });
  expect((await world.api('GET', path)).body).toMatchObject({
    timeout: '3s',
    decisionPointer: '/ok',
    allowValue: false,
  });

  const fields = { endpointId: endpoint.id, kind: 'action', failMode: 'open' };
  const replaced = await world.api('PUT', path, { ...fields, timeout: ' 250MS ' });
  expect(replaced).toMatchObject({
    status: 200,
    body: { ...fields, name: 'order.accept', endpointUrl: endpoint.url, timeout: '0.25s', allowValue: null },
  });
  expect((await world.api('GET', `/app/${endpoint.appId}/hook`)).body.data).toEqual([replaced.body]);

  expect((await world.api('DELETE', path)).status).toBe(204);
  expect((await world.api('GET', path)).status).toBe(404);
  expect((await world.api('POST', `${path}/call`, { payload: {} })).status).toBe(404);
});

test('a senseless hook is refused by its field, and changes nothing', async ({ world }) => {
  const { path, endpoint } = await addHook(world, ALLOW);
  const before = (await world.api('GET', path)).body;
  const sound = { endpointId: endpoint.id, kind: 'gate', failMode: 'open' };
  for (const change of [
    { timeout: '10.001s' },
    { timeout: '0s' },
    { timeout: 3 },
    { failMode: undefined },
    { decisionPointer: 'result.ok' },
    { allowValue: { ok: true } },
    { decisionPointer: '/ok', kind: 'action' },
  ]) {
    const refusal = { status: 422, body: { detail: [{ loc: ['body', Object.keys(change)[0]] }] } };
    expect(await world.api('PUT', path, { ...sound, ...change })).toMatchObject(refusal);
  }
  expect((await world.api('PUT', `${path}%0A1`, sound)).status).toBe(422);
  const foreign = await world.endpoint({ app: (await world.app()).id });
  expect((await world.api('PUT', path, { ...sound, endpointId: foreign.id })).status).toBe(404);
  expect((await world.api('GET', path)).body).toEqual(before);
});

test('only the operator calls a hook, and a repeated key asks the receiver once', async ({ world }) => {
  const { path, endpoint } = await addHook(world, ALLOW);
  const call = (options: object) => world.api('POST', `${path}/call`, { payload: {} }, options);
  const developer = await addPerson(world, 'developer', { app: { id: endpoint.appId } });
  expect((await call(developer.as)).status).toBe(403);
  const keyed = { headers: { 'idempotency-key': 'k' } };
  expect((await call(keyed)).body).toEqual((await call(keyed)).body);
  expect(endpoint.requests).toHaveLength(1);
});

test('the decisions list says what each caller was told, and by whom', async ({ world }) => {
  const hook = await addHook(world, [200, ALLOW, 204]);
  await world.publish('order.accept', {}, { app: hook.endpoint.appId });
  await world.settle();
  const calls = [await hook.call(), await hook.call()];
  await world.api('PATCH', hook.endpoint.path, { paused: true });
  calls.push(await hook.call());

  const { data } = await hook.decisions();
  expect(data).toMatchObject([
    { deliveryId: calls[2].deliveryId, decision: 'deny', source: 'failMode', result: null, unreadable: false },
    { deliveryId: calls[1].deliveryId, decision: 'deny', source: 'failMode', result: '204', unreadable: true },
    { deliveryId: calls[0].deliveryId, decision: 'allow', source: 'receiver', result: '200', hook: 'order.accept' },
  ]);
  expect((await hook.decisions('?hook=order.accept')).data).toEqual(data);
  expect((await hook.decisions('?hook=another')).data).toEqual([]);
  const first = await hook.decisions('?limit=2');
  expect((await hook.decisions(`?iterator=${first.iterator}`)).data).toEqual(data.slice(2));
});
