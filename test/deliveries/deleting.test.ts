import { expect } from 'vitest';
import { DAY_MS } from '@/policy/time';
import { seedDeliveries } from '@/test/support/seed';
import { publishMany } from '@/test/support/deliveries';
import { test } from '@/test/support/world';
import { get, latest, list, publish, retain, tablesHolding } from './calls';

test('erasure leaves no copy of a payload in any table, and cancels what was pending', async ({ world }) => {
  const app = await world.app({ policy: 'muditapos' });
  const echo =
    (status: number) =>
    ({ body }: { body: string }) => ({ status, body, headers: { 'x-echo': body } });
  const retrying = await world.endpoint({ app: app.id, answers: echo(500) });
  await world.endpoint({ app: app.id, policy: 'iletiniz', answers: echo(400) });
  await world.succeed('POST', '/event-type', {
    name: 'user.created',
    description: '',
    highlights: [{ label: 'Id', pointer: '/id' }],
  });
  const draft = { eventType: 'user.created', payload: { id: 'tckn-10000000146' } };
  const { body: message } = await world.api('POST', `/app/${app.id}/msg`, draft, {
    headers: { 'idempotency-key': 'once' },
  });
  await world.settle();
  const hanging = await world.endpoint({ app: app.id, answers: 'hang' });
  await world.succeed('POST', `/app/${app.id}/msg/${message.id}/endpoint/${hanging.id}/resend`);
  const inFlight = await hanging.nextRequest();
  expect(await tablesHolding(world, 'tckn-10000000146')).toEqual(['teslim.message', 'teslim.separate_attempt']);

  expect((await world.api('DELETE', `/app/${app.id}/msg/${message.id}/content`)).status).toBe(204);
  inFlight.response.writeHead(200).end(inFlight.body);
  await world.advance('5m');

  expect(await tablesHolding(world, 'tckn-10000000146')).toEqual([]);
  expect(retrying.requests).toHaveLength(1);
  const { path } = await latest(world, retrying, `endpoint_id=${retrying.id}`);
  expect(await get(world, path)).toMatchObject({
    deadReason: 'cancelled',
    erased: true,
    requestBody: null,
    highlights: [],
  });
  expect((await world.api('POST', `${path}/redeliver`)).status).toBe(409);
  expect((await get(world, `/app/${app.id}/feed`)).data).toMatchObject([{ id: message.id, payload: null }]);
});

test("erasing a hook call removes the receiver's answer too", async ({ world }) => {
  const endpoint = await world.endpoint({
    answers: { status: 200, body: { decision: 'deny', reason: 'card 4242-4242' } },
  });
  const app = `/app/${endpoint.appId}`;
  await world.succeed('PUT', `${app}/hook/check`, { endpointId: endpoint.id, kind: 'gate', failMode: 'open' });
  await world.succeed('POST', `${app}/hook/check/call`, { payload: { card: '4242-4242' } });
  await world.settle();

  await world.succeed('DELETE', `${app}/msg/${(await latest(world, endpoint)).msgId}/content`);

  expect(await tablesHolding(world, '4242-4242')).toEqual([]);
});

test('retention deletes what finished 30 days ago, and keeps pending work with its message', async ({ world }) => {
  const app = await world.app();
  const done = await world.endpoint({ app: app.id, filterTypes: ['done', 'both'] });
  const held = await world.endpoint({ app: app.id, filterTypes: ['both'], paused: true });
  const [finished, unwanted] = [await publish(world, done, 'done'), await publish(world, done, 'unwanted')];
  await publish(world, done, 'both');
  await world.succeed('POST', `${done.path}/recover`);
  await world.advance('29d');
  held.answerWith(500);
  await world.succeed('PATCH', held.path, { paused: false });
  await world.succeed('PATCH', held.path, { paused: true });
  await retain(world);
  expect(await list(world, done)).toHaveLength(3);

  await world.advance('2d');
  await retain(world);

  expect(await list(world, done)).toMatchObject([{ endpointId: held.id, status: 'pending' }]);
  await world.workers[0].sweep();
  for (const id of [finished, unwanted]) expect(await tablesHolding(world, id)).toEqual([]);
  expect((await get(world, `/app/${app.id}/feed`)).data).toMatchObject([{ eventType: 'both' }]);

  // A request's template serves a week of attempts, and goes on the day after the last of them.
  await world.advance('7d');
  await retain(world);
  expect(await tablesHolding(world, done.id)).toEqual(['teslim.audit_entry', 'teslim.endpoint', 'teslim.lane']);
});

test('retention deletes the payload of an action that was repeated a day later', async ({ world }) => {
  const endpoint = await world.endpoint();
  const hook = `/app/${endpoint.appId}/hook/refund`;
  await world.succeed('PUT', hook, { endpointId: endpoint.id, kind: 'action', failMode: 'closed' });
  for (let day = 0; day < 2; day++) {
    await world.api(
      'POST',
      `${hook}/call`,
      { payload: { card: '4242-4242' } },
      { headers: { 'idempotency-key': 'k' } },
    );
    await world.advance('1d');
    await retain(world);
  }
  const [second, first] = await list(world, endpoint);
  expect(second.msgId).toBe(first.msgId);

  await world.advance('684h');
  await retain(world);
  expect(await list(world, endpoint)).toMatchObject([{ id: second.id }]);
  await world.advance('1d');
  await retain(world);
  expect(await tablesHolding(world, '4242-4242')).toEqual([]);
});

test('100,000 expired deliveries go while publishing goes on', async ({ world }) => {
  const endpoint = await world.endpoint();
  const { sql, prisma } = world.ctx.db;
  const longAgo = world.ctx.clock.now() - 31 * DAY_MS;
  await seedDeliveries(sql, endpoint, { count: 100_000, from: longAgo });
  await seedDeliveries(sql, endpoint, { count: 3, from: longAgo, everyMs: 40_000, dueAt: longAgo + 40 * DAY_MS });

  let retaining = true;
  const retention = retain(world).finally(() => (retaining = false));
  await publish(world, endpoint);
  await endpoint.nextRequest();
  expect(retaining).toBe(true);
  await retention;

  expect((await list(world, endpoint)).map(({ status }) => status)).toEqual([
    'succeeded',
    'pending',
    'pending',
    'pending',
  ]);
  expect(await prisma.message.count()).toBe(4);
});

test("retention puts the queue's task sequence back", async ({ world }) => {
  const sequence = `pg_get_serial_sequence('teslim_queue._private_tasks', 'id')`;
  await world.advance('1d');
  await world.ctx.db.sql(`select setval(${sequence}, 2000000000)`);

  await retain(world);

  const [next] = await world.ctx.db.sql<{ value: number }>(`select nextval(${sequence})::int as value`);
  expect(next?.value).toBeLessThan(1000);
});

test("deleting an endpoint purges its deliveries, and deleting an application all of its data and nobody else's", async ({
  world,
}) => {
  const app = await world.app();
  const first = await world.endpoint({ app: app.id, answers: 500 });
  const second = await world.endpoint({ app: app.id });
  const neighbour = await world.endpoint();
  await seedDeliveries(world.ctx.db.sql, second, { count: 4500, from: world.ctx.clock.now() - DAY_MS });
  await publishMany(world, first, 2);
  await publish(world, neighbour);
  await world.settle();

  await world.succeed('DELETE', first.path);
  // Its retry's timer names it too, until it rings.
  await world.advance('10s');
  // The audit log outlives what it describes.
  expect(await tablesHolding(world, first.id)).toEqual(['teslim.audit_entry']);
  expect(await list(world, second, 'event_types=order.created')).toHaveLength(2);

  await world.succeed('DELETE', `/app/${app.id}`);
  await world.settle();
  for (const id of [app.id, second.id]) expect(await tablesHolding(world, id)).toEqual(['teslim.audit_entry']);
  expect(await list(world, neighbour)).toHaveLength(1);
});
