import fc from 'fast-check';
import { expect } from 'vitest';
import { seedDeliveries } from '@/test/support/seed';
import { test } from '@/test/support/world';
import { get, latest, list, minutesFromNow, publish } from './calls';

const idsOf = (requests) => requests.map(({ headers }) => headers['webhook-id']);

async function resend(world, endpoint, id: string) {
  await world.succeed('POST', `/app/${endpoint.appId}/msg/${id}/endpoint/${endpoint.id}/resend`);
  await world.settle();
}

test('for any filter, the list, its count and what Recover sends are the same messages', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'muditapos' });
  const times = [];
  const messages = [];
  for (let n = 0; n < 18; n++) {
    times.push(minutesFromNow(world, 0));
    if (n % 7 === 6) await world.succeed('PATCH', endpoint.path, { disabled: true });
    endpoint.answerWith([[503, 404], [200], [404], [503, 200], [500]][n % 5]);
    const fields = { eventId: `order-${470 + n}`, payload: { city: ['İzmir', 'Çorum'][n % 2], follows: 471 + n } };
    messages.push(await publish(world, endpoint, ['order.made', 'order.paid', 'stock.low'][n % 3], fields));
    await world.advance('3m');
    if (n % 7 === 6) await world.succeed('POST', `${endpoint.path}/activate`);
  }
  // One that failed twice, one that arrived and then failed, one that failed and then arrived, and one erased.
  endpoint.answerWith(502);
  for (const n of [0, 1]) await resend(world, endpoint, messages[n]);
  await world.advance('3m');
  endpoint.answerWith(200);
  await resend(world, endpoint, messages[4]);
  await world.succeed('DELETE', `/app/${endpoint.appId}/msg/${messages[7]}/content`);
  await world.succeed('PATCH', endpoint.path, { filterTypes: ['order.*'] });
  const everyRow = await list(world, endpoint);
  const arrived = everyRow.filter(({ status }) => status === 'succeeded').map(({ msgId }) => msgId);

  const some = (...values) => fc.subarray(values, { minLength: 1 });
  const rarely = (arbitrary) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, arbitrary);
  const filters = fc.record({
    statuses: rarely(some('dead', 'skipped', 'succeeded', 'pending')),
    eventTypes: rarely(some('order.made', 'order.paid', 'stock.low')),
    statusCodes: rarely(some('404', '5xx', '502')),
    attemptCodes: rarely(some('503', '4xx')),
    since: rarely(fc.constantFrom(...times.slice(0, 9))),
    until: rarely(fc.constantFrom(...times.slice(9))),
    attemptSince: rarely(fc.constantFrom(...times.slice(0, 9))),
    q: rarely(fc.constantFrom('izmir', 'ÇORUM', '479', 'order-480', messages[0], everyRow.at(-1).id, endpoint.id)),
  });
  const names = {
    statuses: 'status',
    eventTypes: 'event_types',
    statusCodes: 'status_code',
    attemptCodes: 'attempt_code',
    since: 'after',
    until: 'before',
    attemptSince: 'attempt_after',
    q: 'q',
  };
  const sizes = new Set();

  await fc.assert(
    fc.asyncProperty(filters, async (body) => {
      const given = Object.entries(body).filter(([, value]) => value);
      const query = String(new URLSearchParams(given.map(([name, value]) => [names[name], String(value)])));
      const messagesIn = (rows) => [...new Set(rows.map(({ msgId }) => msgId))].sort();
      const failed = (await list(world, endpoint, query)).filter((row) => !arrived.includes(row.msgId) && !row.erased);
      const wanted = messagesIn(failed.filter(({ eventType }) => eventType !== 'stock.low'));
      const listed = messagesIn(await list(world, endpoint, `${query}&missed=true`));
      const { missed, unwanted } = await get(world, `${endpoint.path}/missed?${query}`);

      endpoint.requests.length = 0;
      const { data } = await world.succeed('POST', `${endpoint.path}/recover`, body);
      await world.settle();
      await world.ctx.db.prisma.pendingDelivery.deleteMany({ where: { origin: 'recover' } });
      await world.ctx.db.prisma.finishedDelivery.deleteMany({ where: { origin: 'recover' } });

      expect({ listed, sent: idsOf(endpoint.requests).sort() }).toEqual({ listed: wanted, sent: wanted });
      expect([missed.count, data.total]).toEqual([wanted.length, wanted.length]);
      expect(unwanted.count).toBe(messagesIn(failed).length - wanted.length);
      sizes.add(wanted.length);
    }),
    { seed: 12, numRuns: 50 },
  );
  expect(sizes.size).toBeGreaterThan(4);
});

test('deliveries are found by an attempt that they had, in a period, after they succeeded', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'muditapos', answers: [503, 200, 404, 503, 200] });
  await publish(world, endpoint, 'early');
  await world.advance('5m');
  const [between, later] = [minutesFromNow(world, 0), minutesFromNow(world, 1)];
  await publish(world, endpoint, 'late');
  await world.advance('5m');

  const cases = {
    'status_code=503': '',
    'attempt_code=503': 'late early',
    'attempt_code=reset,404': 'late',
    [`attempt_code=5xx&attempt_before=${later}`]: 'early',
    [`attempt_code=404&attempt_after=${later}`]: '',
    [`attempt_after=${between}`]: 'late',
  };
  for (const [query, expected] of Object.entries(cases))
    expect((await list(world, endpoint, query)).map((row) => row.eventType).join(' '), query).toBe(expected);
});

test('a period that ends before it starts is refused at its end', async ({ world }) => {
  const endpoint = await world.endpoint();
  for (const path of [`/app/${endpoint.appId}/delivery`, `${endpoint.path}/missed`]) {
    for (const of of ['', 'attempt_']) {
      const query = `${of}after=${minutesFromNow(world, 1)}&${of}before=${minutesFromNow(world, 0)}`;
      expect(await world.api('GET', `${path}?${query}`)).toMatchObject({
        status: 422,
        body: { detail: [{ loc: ['query', `${of}before`], reason: 'ends-before-start' }] },
      });
    }
  }
});

test('Recover leaves out a channel that the endpoint no longer listens to', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'iletiniz', answers: [404, 404, 200] });
  const kept = await publish(world, endpoint, 'order.created', { channels: ['north'] });
  await publish(world, endpoint, 'order.created', { channels: ['south'] });
  await world.settle();
  await world.succeed('PATCH', endpoint.path, { channels: ['north'] });

  expect(await get(world, `${endpoint.path}/missed`)).toMatchObject({ missed: { count: 1 }, unwanted: { count: 1 } });
  await world.succeed('POST', `${endpoint.path}/recover`);
  await world.settle();
  expect(idsOf(endpoint.requests.slice(2))).toEqual([kept]);
});

test('an ordered endpoint recovers in the order of publishing, and a retry holds back the rest but no live message', async ({
  world,
}) => {
  const endpoint = await world.endpoint({ policy: 'iletiniz', ordered: true, answers: 404 });
  const messages = [];
  for (let n = 0; n < 4; n++) messages.push(await publish(world, endpoint));
  await world.settle();
  // The first message is now the last to have failed.
  await resend(world, endpoint, messages[0]);
  endpoint.requests.length = 0;
  let failures = 1;
  endpoint.answerWith(({ headers }) => (headers['webhook-id'] === messages[1] && failures-- > 0 ? 503 : 200));

  await world.succeed('POST', `${endpoint.path}/recover`);
  await world.settle();
  expect(await latest(world, endpoint, `msg_id=${messages[2]}`)).toMatchObject({ waitingFor: 'order' });
  const live = await publish(world, endpoint);
  await world.settle();
  await world.advance('1m');

  expect(idsOf(endpoint.requests)).toEqual([messages[0], messages[1], live, ...messages.slice(1)]);
});

test('an ordered recovery starts with the first message though it is queued last, and probes with it', async ({
  world,
}) => {
  const endpoint = await world.endpoint({ policy: 'standard', ordered: true, answers: 503 });
  const { sql } = world.ctx.db;
  await seedDeliveries(sql, endpoint, { count: 600, from: world.clock.now() - 1000, status: 'dead' });
  await sql(`update teslim.message set seq = 601 - (payload::json ->> 'n')::int`);
  await world.succeed('POST', `${endpoint.path}/recover`);
  await world.settle();
  const open = {
    cause: 'failure-rate',
    state: 'open',
    since: world.clock.now(),
    cooldownMs: 60_000,
    probeAt: world.clock.now(),
    failedProbes: 1,
  };
  await sql(`update teslim.lane set health = jsonb_set(health, '{breaker}', $1), state = 'open'`, [
    JSON.stringify(open),
  ]);
  await world.advance('10m');

  expect(endpoint.requests.length).toBeGreaterThan(2);
  expect(new Set(endpoint.requests.map(({ body }) => JSON.parse(body).data.n))).toEqual(new Set([600]));
});

test('an eventId that two types share names both, and sends neither', async ({ world }) => {
  const endpoint = await world.endpoint({ filterTypes: ['order.*'] });
  const ids = [];
  for (const type of ['order.made', 'order.paid', 'stock.low'])
    ids.unshift(await publish(world, endpoint, type, { eventId: 'order-1' }));
  await world.settle();
  const path = `/app/${endpoint.appId}/msg/order-1`;

  expect((await get(world, `${path}/fate`)).data.map(({ msgId, fate }) => [msgId, fate])).toEqual([
    [ids[0], 'filtered-type'],
    [ids[1], 'succeeded'],
    [ids[2], 'succeeded'],
  ]);
  expect(await list(world, endpoint, 'msg_id=order-1')).toHaveLength(2);
  const refused = await world.api('POST', `${path}/endpoint/${endpoint.id}/resend`);
  expect(refused).toMatchObject({ status: 409, body: { detail: expect.stringContaining(`${ids[2]} (order.made)`) } });
});
