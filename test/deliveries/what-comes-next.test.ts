import { expect } from 'vitest';
import { healthOf, publishMany } from '@/test/support/deliveries';
import { test } from '@/test/support/world';
import { get, latest, list, minutesFromNow } from './calls';

const idsOf = (requests) => requests.map(({ headers }) => headers['teslim-delivery-id']).sort();

async function inFlightAt(world, endpoint) {
  const rows = await list(world, endpoint, 'kind=message&limit=250');
  return rows.flatMap(({ id, inFlight }) => (inFlight ? id : [])).sort();
}

test('behind an open breaker no delivery is promised an attempt, but the next probe is named', async ({ world }) => {
  const endpoint = await world.endpoint({ answers: 500 });
  await publishMany(world, endpoint, 120);
  await world.settle();
  const { state, nextProbeAt, disablesAt } = await healthOf(world, endpoint);
  expect(state).toBe('open');

  const rows = await list(world, endpoint, 'kind=message&limit=250');
  expect(rows).toMatchObject(Array(120).fill({ waitingFor: 'breaker', nextAttemptAt: null, inFlight: false }));
  const { path } = await latest(world, endpoint, 'kind=message');
  expect(await get(world, path)).toMatchObject({ plannedAttempts: [], nextProbeAt, givesUpAt: disablesAt });
  expect(await world.succeed('POST', `${path}/retry-now`)).toMatchObject({
    waitingFor: 'breaker',
    nextAttemptAt: null,
  });
});

test('a retry that falls due after the next probe waits for the breaker too', async ({ world }) => {
  const breaker = {
    window: '5m',
    minAttempts: 2,
    failureRate: 1,
    cooldown: '30s',
    maxCooldown: '5m',
    whileOpen: 'hold',
  };
  await world.succeed('PUT', '/policy/slow', { timeout: '5s', success: ['2xx'], retry: { waits: ['1h'] }, breaker });
  const endpoint = await world.endpoint({ policy: 'slow', answers: 500 });
  await publishMany(world, endpoint, 2);
  await world.settle();
  const { path } = await latest(world, endpoint, 'kind=message');
  expect(await get(world, path)).toMatchObject({ waitingFor: 'breaker', nextAttemptAt: null, plannedAttempts: [] });

  endpoint.answerWith(200);
  await world.succeed('POST', `${endpoint.path}/test`);
  expect(await get(world, path)).toMatchObject({
    waitingFor: 'backoff',
    plannedAttempts: [{ number: 2, at: minutesFromNow(world, 60) }],
    nextProbeAt: null,
  });
});

test('a request that is out is in flight, and is not among the planned', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'muditapos', answers: 'hang' });
  await world.publish('order.created');
  const { response } = await endpoint.nextRequest();
  const { path } = await latest(world, endpoint);
  expect(await get(world, path)).toMatchObject({ inFlight: true, plannedAttempts: [{ number: 2 }, { number: 3 }] });
  response.writeHead(500).end();
  await world.settle();
  expect(await get(world, path)).toMatchObject({ inFlight: false, waitingFor: 'backoff' });

  await world.stopWorkers();
  await world.jump('1m');
  // As a worker leaves it that is killed.
  await world.ctx.db.prisma.worker.create({ data: { id: 'wrk_dead', poolId: '', host: '', seenAt: new Date(0) } });
  await world.ctx.db.prisma.lane.updateMany({ data: { workerId: 'wrk_dead' } });
  expect(await get(world, path)).toMatchObject({ inFlight: false, plannedAttempts: [{ number: 2 }, { number: 3 }] });
});

test.for([
  ['its concurrency', { maxConcurrency: 3 }, true, 3],
  ['its order', { ordered: true }, true, 1],
  ['its never having answered', {}, false, 1],
])(
  'only those that are out are in flight, where an endpoint is held to %s',
  async ([, pace, answered, out], { world }) => {
    const endpoint = await world.endpoint(pace);
    if (answered) {
      await world.publish('order.created');
      await world.settle();
      await endpoint.nextRequest();
    }
    endpoint.answerWith('hang');
    await publishMany(world, endpoint, 6);
    const requests = await Promise.all(Array.from({ length: out }, () => endpoint.nextRequest()));
    expect(await inFlightAt(world, endpoint)).toEqual(idsOf(requests));
  },
);

test('a finished delivery keeps the number of attempts that its policy allowed, and a pending one follows', async ({
  world,
}) => {
  const app = await world.app({ policy: 'iletiniz' });
  const [arrived, rejected, cancelled, waiting] = [
    await world.endpoint({ app }),
    await world.endpoint({ app, answers: 400 }),
    await world.endpoint({ app, answers: 500 }),
    await world.endpoint({ app, answers: 500 }),
  ];
  const skipped = await world.endpoint({ app, disabled: true });
  await world.publish('order.created');
  await world.settle();
  const at = (endpoint) => latest(world, endpoint, `endpoint_id=${endpoint.id}`);
  await world.succeed('POST', `${(await at(cancelled)).path}/give-up`);

  await world.succeed('PATCH', `/app/${app.id}`, { policy: 'standard' });
  const rows = await Promise.all([arrived, rejected, cancelled, skipped, waiting].map(at));
  expect(rows.map((row) => `${row.attemptCount}/${row.maxAttempts}`)).toEqual(['1/5', '1/5', '1/5', '0/5', '1/100']);
});

test('so does one that the cap dropped', async ({ world }) => {
  const cap = { maxDelay: '1s', classes: [{ name: 'all', types: ['*'], perMinute: 1 }] };
  const rules = { timeout: '5s', success: ['2xx'], retry: { waits: ['1h'] }, cap };
  await world.succeed('PUT', '/policy/tight', rules);
  const endpoint = await world.endpoint({ policy: 'tight' });
  await publishMany(world, endpoint, 2);
  await world.settle();
  await world.succeed('PUT', '/policy/tight', { ...rules, retry: { waits: ['1h', '1h'] } });
  expect(await latest(world, endpoint, 'kind=message')).toMatchObject({ status: 'dropped', maxAttempts: 2 });
});
