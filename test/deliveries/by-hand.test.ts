import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished } from 'vitest';
import { startReceiver } from '@/test/support/receiver';
import { publishMany } from '@/test/support/deliveries';
import { test } from '@/test/support/world';
import { get, latest, list, minutesFromNow, publish } from './calls';

test('Redeliver sends the same message id under a new delivery id, to the current URL with the current secret', async ({
  world,
}) => {
  const endpoint = await world.endpoint({ policy: 'iletiniz', answers: 404 });
  const message = await publish(world, endpoint);
  await world.settle();
  const dead = await latest(world, endpoint);
  const moved = await startReceiver();
  onTestFinished(moved.close);
  const secret = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
  await world.succeed('PATCH', endpoint.path, { url: moved.url, secret });

  const { status, body: again } = await world.api('POST', `${dead.path}/redeliver`);
  await world.settle();

  expect(status).toBe(202);
  expect(again).toMatchObject({ msgId: message, origin: 'redeliver', sourceId: dead.id });
  expect(again.id).not.toBe(dead.id);
  expect(endpoint.requests).toHaveLength(1);
  const { headers, body } = await moved.nextRequest();
  expect(headers).toMatchObject({ 'webhook-id': message, 'teslim-delivery-id': again.id, 'teslim-attempt': '1' });
  expect(body).toBe(endpoint.requests[0]?.body);
  const signedAt = new Date(Number(headers['webhook-timestamp']) * 1000);
  expect(headers['webhook-signature']).toBe(new Webhook(secret).sign(message, signedAt, body));
  expect(await get(world, dead.path)).toMatchObject({
    status: 'dead',
    sentAgainAs: { id: again.id, status: 'succeeded' },
    related: [{ id: dead.id }, { id: again.id }],
  });
});

test('ten clicks on Redeliver make one pending delivery', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'iletiniz', answers: [404, 500] });
  await publish(world, endpoint);
  await world.settle();
  const dead = await latest(world, endpoint);

  const answers = await Promise.all(Array.from({ length: 10 }, () => world.api('POST', `${dead.path}/redeliver`)));
  await world.settle();

  expect(new Set(answers.map(({ status, body }) => `${status} ${body.id}`)).size).toBe(1);
  expect(endpoint.requests).toHaveLength(2);
});

test('Redeliver refuses a pending delivery, a test and a disabled endpoint, and says why', async ({ world }) => {
  const endpoint = await world.endpoint({ answers: 500 });
  await publish(world, endpoint);
  await world.succeed('POST', `${endpoint.path}/test`);
  await world.settle();
  const refusal = async (kind: string) => {
    const { status, body } = await world.api(
      'POST',
      `${(await latest(world, endpoint, `kind=${kind}`)).path}/redeliver`,
    );
    return `${status} ${body.detail}`;
  };

  expect(await refusal('message')).toMatch(/^409 .*still pending/);
  expect(await refusal('test')).toMatch(/^409 This is a test/);
  await world.succeed('PATCH', endpoint.path, { disabled: true });
  await world.settle();
  expect(await refusal('message')).toMatch(/^409 .*Activate it first/);
});

test('Retry now brings one attempt forward, and Give up ends the delivery', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'muditapos', answers: 500 });
  await publishMany(world, endpoint, 2);
  await world.settle();
  const { path } = await latest(world, endpoint);

  expect((await world.api('POST', `${path}/retry-now`)).status).toBe(200);
  await world.settle();
  expect((await list(world, endpoint)).map((row) => row.attemptCount)).toEqual([2, 1]);

  expect((await world.api('POST', `${path}/give-up`)).body).toMatchObject({ status: 'dead', deadReason: 'cancelled' });
  await world.advance('5m');
  expect((await list(world, endpoint)).map((row) => row.attemptCount)).toEqual([2, 3]);
  expect((await world.api('POST', `${path}/give-up`)).status).toBe(409);
  expect((await world.api('POST', `${path}/retry-now`)).status).toBe(409);
});

test("giving up the head of an ordered endpoint's line lets the rest go", async ({ world }) => {
  const endpoint = await world.endpoint({ ordered: true, answers: [500, 200] });
  await publishMany(world, endpoint, 3);
  await world.settle();

  await world.succeed('POST', `${(await latest(world, endpoint, 'status_code=500')).path}/give-up`);
  await world.settle();

  expect((await list(world, endpoint)).map((row) => row.status)).toEqual(['succeeded', 'succeeded', 'dead']);
});

test('Retry now at an endpoint sends its probe, and then all that waited', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'standard', answers: 500 });
  await publishMany(world, endpoint, 40);
  await world.settle();
  expect((await get(world, endpoint.path)).health.state).toBe('open');
  expect((await get(world, `${endpoint.path}/missed`)).waiting).toEqual({ count: 40, exact: true });

  endpoint.answerWith(200);
  await world.succeed('POST', `${endpoint.path}/retry-now`);
  await world.settle();

  expect(await list(world, endpoint, 'status=succeeded')).toHaveLength(40);
});

test('Retry now does not lift the cap', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'restomenum' });
  await publishMany(world, endpoint, 121);
  await world.settle();
  const { path } = await latest(world, endpoint, 'status=pending');

  expect((await world.api('POST', `${path}/retry-now`)).status).toBe(409);
  expect((await world.api('POST', `${endpoint.path}/retry-now`)).body).toEqual({ count: 0, waitingFor: null });
  await world.settle();

  expect((await get(world, path)).nextAttemptAt).toBe(minutesFromNow(world, 1));
  expect(endpoint.requests).toHaveLength(120);
});

test.for([[false], [true]])(
  'resend beside a waiting retry sends that copy now (ordered: %s)',
  async ([ordered], { world }) => {
    const endpoint = await world.endpoint({ policy: 'svix', answers: [500, 500, 200], ordered });
    const { id } = await world.publish('order.created');
    await world.advance('1m');
    const resent = await world.succeed('POST', `/app/${endpoint.appId}/msg/${id}/endpoint/${endpoint.id}/resend`);
    await world.settle();
    expect(await list(world, endpoint)).toMatchObject([{ id: resent.id, status: 'succeeded', attemptCount: 3 }]);
    await world.advance('1h');
    expect(endpoint.requests).toHaveLength(3);
  },
);

test('resend starts a waiting copy’s retries again, so no click shortens its life', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'muditapos', answers: 500 });
  const { id } = await world.publish('order.created');
  for (let click = 0; click < 3; click++) {
    await world.advance('1s');
    await world.succeed('POST', `/app/${endpoint.appId}/msg/${id}/endpoint/${endpoint.id}/resend`);
  }
  await world.advance('119s');
  expect(await list(world, endpoint)).toMatchObject([{ status: 'pending', attemptCount: 5, maxAttempts: 6 }]);
  await world.advance('1s');
  expect(await list(world, endpoint)).toMatchObject([{ status: 'dead', attemptCount: 6 }]);
});
