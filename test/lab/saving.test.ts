import { expect } from 'vitest';
import { test } from '@/test/support/world';

const QUICK = { timeout: '5s', success: ['2xx'], retry: { attempts: 2, first: '10s' } };

const putter =
  (world) =>
  (timeout, ifVersion = '') =>
    world.api('PUT', `/policy/mine?ifVersion=${ifVersion}`, { ...QUICK, timeout });

test('a save with a version overwrites no change and undoes no deletion, and may be repeated', async ({ world }) => {
  const put = putter(world);
  const { version } = (await put('1s')).body;
  expect((await world.succeed('GET', '/policy/mine')).version).toBe(version);
  expect((await world.succeed('GET', '/overview/policy')).data).toContainEqual(
    expect.objectContaining({ name: 'mine', version }),
  );

  const second = await put('2s', version);
  expect(second.status).toBe(200);
  expect(await put('2s', version)).toMatchObject({ status: 200, body: second.body });
  expect(await put('3s', version)).toMatchObject({ status: 409, body: { reason: 'policy-changed' } });
  expect(await put('3s', 'none')).toMatchObject({ status: 409, body: { reason: 'policy-exists' } });
  expect(await world.succeed('GET', '/policy/mine')).toEqual(second.body);

  const last = await put('4s');
  expect(last.status).toBe(200);
  await world.succeed('DELETE', '/policy/mine');
  expect(await put('5s', last.body.version)).toMatchObject({ status: 409, body: { reason: 'policy-deleted' } });
  expect((await world.api('GET', '/policy/mine')).status).toBe(404);
});

test('of several who create or replace one policy at once, one succeeds', async ({ world }) => {
  const race = async (unit, version) => {
    const answers = await Promise.all([1, 2, 3, 4].map((amount) => putter(world)(amount + unit, version)));
    const stored = await world.succeed('GET', '/policy/mine');
    expect(answers.filter(({ status }) => status !== 409).map(({ body }) => body)).toEqual([stored]);
    return stored.version;
  };
  await race('ms', await race('s', 'none'));
});

test('each mistake in a policy is answered with a reason of its own', async ({ world }) => {
  const { body } = await world.api('PUT', '/policy/mine', {
    timeout: '3m',
    success: ['ok'],
    retry: { attempts: '3' },
    breaker: { cooldown: '1m', whileOpen: 'hold' },
  });
  expect(body.detail.map(({ loc, reason, params }) => [loc.join('.'), reason, params])).toEqual([
    ['body.timeout', 'duration-out-of-range', { least: '1ms', most: '2m' }],
    ['body.success.0', 'not-status-or-class', {}],
    ['body.retry.attempts', 'number-in-quotes', {}],
    ['body.breaker.consecutiveDead', 'breaker-never-opens', {}],
  ]);
});

test("a contract's name is a policy's, in any letter case", async ({ world }) => {
  await world.succeed('PUT', '/policy/Orders', QUICK);
  await world.succeed('PUT', '/contract/Orders');
  expect((await world.api('GET', '/contract/ORDERS', undefined, { token: null })).body.name).toBe('orders');
});
