import { expect } from 'vitest';
import { publishMany } from '@/test/support/deliveries';
import { test } from '@/test/support/world';
import { addHook, ALLOW } from './fixture';

const deliveryOf = (world, { endpoint }, { deliveryId }) =>
  world.succeed('GET', `/app/${endpoint.appId}/delivery/${deliveryId}`);

test.for(['paused', 'disabled'])(
  'a hook at an endpoint that is %s says so, as does each call',
  async (state, { world }) => {
    const hook = await addHook(world, ALLOW);
    expect((await world.succeed('GET', hook.path)).notCalled).toBeNull();
    await world.succeed('PATCH', hook.endpoint.path, { [state]: true });
    expect((await world.succeed('GET', hook.path)).notCalled).toBe(state);
    const answer = await hook.call();

    await world.succeed('PATCH', hook.endpoint.path, { [state]: false });
    await world.succeed('PATCH', hook.path, { failMode: 'open' });
    const told = { decision: 'deny', source: 'failMode', notCalled: state, probe: false };
    expect((await deliveryOf(world, hook, answer)).hookCall).toMatchObject(told);
    expect((await hook.decisions()).data).toMatchObject([told]);
  },
);

test('a call that became the probe says so, beside what its caller was told', async ({ world }) => {
  const hook = await addHook(world, 503);
  for (let calls = 0; calls < 20; calls++) await hook.call();
  expect((await world.succeed('GET', hook.path)).notCalled).toBe('open');
  const early = await hook.call();
  await world.advance('30s');
  hook.endpoint.answerWith('hang');
  const probe = await hook.call();
  const requests = await Promise.all(Array.from({ length: 21 }, () => hook.endpoint.nextRequest()));
  expect(await deliveryOf(world, hook, probe)).toMatchObject({ inFlight: true, hookCall: { probe: true } });
  requests[20].response.end(JSON.stringify(ALLOW.body));
  await world.settle();

  const told = { decision: 'deny', source: 'failMode', notCalled: 'open' };
  expect((await deliveryOf(world, hook, early)).hookCall).toMatchObject({ ...told, probe: false });
  expect(await deliveryOf(world, hook, probe)).toMatchObject({
    status: 'succeeded',
    hookCall: { ...told, probe: true },
  });
});

test('an answer that stalls in its body is a timeout, under the limit that the hook had', async ({ world }) => {
  const hook = await addHook(world, 'hang', { timeout: '1.5s' });
  const call = hook.call();
  const { response } = await hook.endpoint.nextRequest();
  await new Promise((resolve) => response.write('{"decision":', resolve));
  // A round trip through this process, by the end of which it has read those bytes.
  await hook.health();
  await world.jump('1.5s');
  const answer = await call;
  expect(answer).toMatchObject({ decision: 'deny', source: 'failMode', reason: expect.stringContaining('200 came') });

  await world.succeed('PATCH', hook.path, { timeout: '5s' });
  expect(await deliveryOf(world, hook, answer)).toMatchObject({
    lastError: 'timeout',
    hookCall: { timeoutMs: 1500, notCalled: null },
    attempts: [{ error: 'timeout', responseBody: '{"decision":' }],
  });
  expect((await hook.decisions()).data).toMatchObject([{ result: 'timeout', unreadable: false }]);
});

test('an answer that breaks off in time is unreadable', async ({ world }) => {
  const hook = await addHook(world, ({ response }) => (response.write('{', () => response.destroy()), 'hang'));
  await hook.call();
  expect((await hook.decisions()).data).toMatchObject([{ result: '200', unreadable: true }]);
});

test("a hook's decisions are found among messages of the same name, and after it is deleted", async ({ world }) => {
  const hook = await addHook(world, ALLOW);
  const calls = [];
  for (let round = 0; round < 3; round++) {
    calls.unshift((await hook.call()).deliveryId);
    await publishMany(world, hook.endpoint, 5, 'order.accept');
    await world.advance('1s');
  }
  await world.succeed('DELETE', hook.path);
  const first = await hook.decisions('?hook=order.accept&limit=2');
  const second = await hook.decisions(`?hook=order.accept&limit=2&iterator=${first.iterator}`);
  expect([...first.data, ...second.data].map(({ deliveryId }) => deliveryId)).toEqual(calls);
  expect([first.done, second.done]).toEqual([false, true]);
});
