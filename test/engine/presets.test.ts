import { Webhook } from 'standardwebhooks';
import { describe, expect, vi } from 'vitest';
import { PRESETS } from '@/policy/presets';
import { allAttempts, attemptTimesOf, deliveriesOf, healthOf, publishMany, tallyOf } from '@/test/support/deliveries';
import { test } from '@/test/support/world';

async function runOne(world, policy, answers, duration) {
  const endpoint = await world.endpoint({ policy, answers });
  await world.publish('order.created');
  await world.advance(duration);
  const [delivery] = await deliveriesOf(world, endpoint);
  return { endpoint, delivery, times: await attemptTimesOf(world, delivery) };
}

test('a message arrives once, and the stock verifier accepts it', async ({ world }) => {
  const { endpoint, delivery } = await runOne(world, 'standard', 200, 0);
  expect(delivery).toMatchObject({ status: 'succeeded', attemptCount: 1, lastResult: '200' });
  expect(endpoint.requests).toHaveLength(1);
  const [{ body, headers }] = endpoint.requests;
  expect(new Webhook(endpoint.secret).verify(body, headers)).toMatchObject({
    type: 'order.created',
    data: { order: 1 },
  });
});

test.for([204, 404])('muditapos retries a %i at 60 and 120 s, and then gives up', async (status, { world }) => {
  const { endpoint, delivery, times } = await runOne(world, 'muditapos', status, '1h');
  expect(times).toEqual([0, 60, 120]);
  expect(endpoint.requests).toHaveLength(3);
  expect(delivery).toMatchObject({ status: 'dead', reason: 'exhausted' });
});

test.for([301, 404])('iletiniz ends a %i at once', async (status, { world }) => {
  const { endpoint, delivery } = await runOne(world, 'iletiniz', { status, headers: { location: '/hook/' } }, '1h');
  expect(endpoint.requests).toHaveLength(1);
  expect(delivery).toMatchObject({ status: 'dead', reason: 'rejected' });
});

test('iletiniz tries a 500 at about 0, 1, 3, 7 and 15 s', async ({ world }) => {
  const { delivery, times } = await runOne(world, 'iletiniz', 500, '1h');
  expect(times).toHaveLength(5);
  [0, 1, 3, 7, 15].forEach((seconds, index) =>
    expect(Math.abs(times[index] - seconds)).toBeLessThanOrEqual(seconds * 0.1001),
  );
  expect(delivery).toMatchObject({ status: 'dead', reason: 'exhausted' });
});

test('iletiniz disables at the 50th dead delivery in a row, until Activate', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'iletiniz', answers: 404 });
  await publishMany(world, endpoint, 49);
  await world.settle();
  expect(await healthOf(world, endpoint)).toMatchObject({ state: 'failing', consecutiveDead: 49 });
  await world.publish('order.created');
  await world.settle();
  expect(await healthOf(world, endpoint)).toMatchObject({ state: 'disabled', disabledReason: 'consecutive-dead' });

  endpoint.answerWith(200);
  await world.publish('order.created');
  await world.succeed('POST', `${endpoint.path}/test`);
  await world.advance('1d');
  expect(await tallyOf(world, endpoint)).toEqual({ 'dead rejected': 50, 'skipped disabled': 1 });

  await world.succeed('POST', `${endpoint.path}/activate`);
  await world.publish('order.created');
  await world.settle();
  expect(await tallyOf(world, endpoint)).toEqual({ 'dead rejected': 50, 'skipped disabled': 1, succeeded: 1 });
  expect(await healthOf(world, endpoint)).toMatchObject({ state: 'healthy', consecutiveDead: 0 });
});

test.for([
  ['restomenum', 20, 41_110],
  ['restomenum-legacy', 6, 31],
])('%s makes %i attempts in %i s', async ([policy, attempts, seconds], { world }) => {
  const { endpoint, delivery, times } = await runOne(world, policy, 500, '2d');
  expect([times.length, times.at(-1), endpoint.requests.length]).toEqual([attempts, seconds, attempts]);
  expect(delivery).toMatchObject({ status: 'dead', reason: 'exhausted' });
});

describe.each(Object.keys(PRESETS))('%s', (policy) => {
  test('retries a timeout, a refused connection and a failed lookup', async ({ world }) => {
    const hanging = await world.endpoint({ policy, answers: ['hang', 200] });
    const stopped = await world.endpoint({ app: hanging.appId });
    await stopped.close();
    const unknown = await world.endpoint({ app: hanging.appId, url: 'http://nowhere.test/hook' });

    await world.publish('order.created');
    await hanging.nextRequest();
    await expect.poll(async () => (await allAttempts(world)).length).toBeGreaterThanOrEqual(2);
    await world.jump(PRESETS[policy].timeout);
    await world.advance('60s');

    const errorsOf = async (endpoint) => {
      const attempts = await allAttempts(world, endpoint);
      return attempts.slice(0, 2).map(({ error, statusCode }) => error ?? statusCode);
    };
    expect(await errorsOf(hanging)).toEqual(['timeout', 200]);
    expect(await errorsOf(stopped)).toEqual(['refused', 'refused']);
    expect(await errorsOf(unknown)).toEqual(['dns', 'dns']);
  });
});

test('a retry six minutes later has the same id and body, and a fresh signature', async ({ world, onTestFinished }) => {
  await world.succeed('PUT', '/policy/slow', { timeout: '5s', success: ['2xx'], retry: { waits: ['6m'] } });
  const { endpoint } = await runOne(world, 'slow', [500, 200], '6m');
  const [first, second] = endpoint.requests;
  expect([second.headers['webhook-id'], second.body]).toEqual([first.headers['webhook-id'], first.body]);
  expect(second.headers['webhook-timestamp'] - first.headers['webhook-timestamp']).toBe(360);

  vi.useFakeTimers({ toFake: ['Date'], now: world.clock.now() });
  onTestFinished(() => vi.useRealTimers());
  const verifier = new Webhook(endpoint.secret);
  expect(verifier.verify(second.body, second.headers)).toMatchObject({ type: 'order.created' });
  expect(() => verifier.verify(first.body, first.headers)).toThrow('too old');
});
