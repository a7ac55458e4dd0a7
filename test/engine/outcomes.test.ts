import { describe, expect, vi } from 'vitest';
import { record } from '@/lib/engine/record/record';
import { addHook, ALLOW } from '@/test/hooks/fixture';
import { waitingForLock, whileLocked } from '@/test/support/database';
import { allAttempts, deliveriesOf, publishMany, tallyOf, typesReceived } from '@/test/support/deliveries';
import { test } from '@/test/support/world';

const LOCK_LANE = 'select from teslim.lane where app_id = $1 for no key update';

async function countersOf({ ctx }, { id }) {
  const sums = ['attempts', 'succeeded', 'delivered', 'missed'].map((name) => `sum(${name})::int as ${name}`);
  return (await ctx.db.sql(`select ${sums} from teslim.counter where endpoint_id = $1`, [id]))[0];
}

const attemptsOf = async (world) => (await allAttempts(world)).map((one) => [one.number, one.statusCode]);

const missedAt = async (world, endpoint) => (await world.succeed('GET', `${endpoint.path}/missed`)).missed.count;

describe('a lock at one endpoint', () => {
  test.for([
    ['lane', LOCK_LANE],
    ['deliveries', 'select from teslim.pending_delivery where app_id = $1 for update'],
    ['counters', 'select from teslim.counter where app_id = $1 for update'],
  ])('on its %s holds up no other’s outcomes, and loses none of its own', async ([, lock], { world }) => {
    const locked = await world.endpoint({ answers: [200, 'hang'] });
    await publishMany(world, locked, 1);
    await world.settle();
    await publishMany(world, locked, 2);
    await expect.poll(() => locked.requests.length).toBe(3);
    const quiet = await world.endpoint({ maxConcurrency: 1 });

    await whileLocked(world, lock, [locked.appId], async () => {
      for (const { response } of locked.requests.slice(1)) response.end();
      await expect.poll(() => waitingForLock(world.ctx.db)).toBe(1);
      await publishMany(world, quiet, 3);
      await expect.poll(() => tallyOf(world, quiet)).toEqual({ succeeded: 3 });
      expect(await tallyOf(world, locked)).toEqual({ succeeded: 1, pending: 2 });
    });
    await world.settle();
    expect([await tallyOf(world, locked), locked.requests.length]).toEqual([{ succeeded: 3 }, 3]);
  });

  test('keeps its entries in order, and they end if it is deleted meanwhile', async ({ world }) => {
    const { id: endpointId, appId } = await world.endpoint();
    const order = [];
    const enter = (n) =>
      record(world.ctx, {
        appId,
        endpointId,
        workerId: null,
        step: (_, health) => (order.push(n), { health, changes: [] }),
      });
    const entered = [];
    await whileLocked(world, LOCK_LANE, [appId], async () => {
      entered.push(enter(1), enter(2));
      await expect.poll(() => waitingForLock(world.ctx.db)).toBe(1);
      entered.push(enter(3));
    });
    await Promise.all([...entered, enter(4)]);
    expect(order).toEqual([1, 2, 3, 4]);

    let last;
    await whileLocked(world, 'delete from teslim.endpoint where app_id = $1', [appId], async (client) => {
      last = enter(5);
      await expect.poll(() => waitingForLock(world.ctx.db)).toBe(1);
      await client.query('commit');
    });
    expect([await last, order.length]).toEqual([null, 4]);
  });

  test('keeps no gate from answering, its own included, and the call is logged afterwards', async ({ world }) => {
    const [locked, quiet] = [await addHook(world, ALLOW, { timeout: '1s' }), await addHook(world, ALLOW)];
    await whileLocked(world, LOCK_LANE, [locked.endpoint.appId], async () => {
      expect(await locked.call()).toMatchObject({ decision: 'allow', source: 'receiver' });
      expect(await quiet.call()).toMatchObject({ decision: 'allow', source: 'receiver' });
      await expect.poll(() => tallyOf(world, quiet.endpoint, 'hook')).toEqual({ succeeded: 1 });
    });
    await expect.poll(() => tallyOf(world, locked.endpoint, 'hook')).toEqual({ succeeded: 1 });
  });
});

describe('a late answer', () => {
  test.for([
    [200, 'succeeded', 1],
    [500, 'dead cancelled', 0],
  ])('of %i after Give up leaves the delivery %s', async ([status, state, delivered], { world }) => {
    const endpoint = await world.endpoint({ answers: 'hang' });
    await world.publish('order.created');
    const { response, headers } = await endpoint.nextRequest();
    await world.succeed('POST', `/app/${endpoint.appId}/delivery/${headers['teslim-delivery-id']}/give-up`);
    response.writeHead(Number(status)).end();
    await world.settle();
    expect([await tallyOf(world, endpoint), await attemptsOf(world)]).toEqual([{ [state]: 1 }, [[1, status]]]);
    expect(await countersOf(world, endpoint)).toEqual({ attempts: 1, succeeded: delivered, delivered, missed: 0 });
  });

  test('of 200 after a stopped recovery is never missed', async ({ world }) => {
    const endpoint = await world.endpoint({ policy: 'iletiniz', answers: [200, 404] });
    await publishMany(world, endpoint, 3);
    await world.settle();
    expect(await missedAt(world, endpoint)).toBe(2);
    endpoint.answerWith('hang');
    const { id } = await world.succeed('POST', `${endpoint.path}/recover`, {});
    await expect.poll(() => endpoint.requests.length).toBe(5);
    await world.succeed('POST', `${endpoint.path}/recovery/${id}/cancel`);
    for (const { response } of endpoint.requests.slice(3)) response.end();
    await world.settle();
    expect(await tallyOf(world, endpoint)).toEqual({ 'dead rejected': 2, succeeded: 3 });
    expect(await countersOf(world, endpoint)).toEqual({ attempts: 5, succeeded: 3, delivered: 3, missed: 0 });
    expect(await missedAt(world, endpoint)).toBe(0);
  });

  /** Two workers each have a request out for one delivery, and the first has lost the lane. */
  async function loseLane(world, policy) {
    const endpoint = await world.endpoint({ policy, answers: 'hang' });
    await world.publish('order.created');
    const lost = await endpoint.nextRequest();
    await world.ctx.db.sql(`update teslim.lane set worker_id = 'dead'`);
    await world.addWorker();
    const holder = await endpoint.nextRequest();
    async function answer({ response }, status) {
      const before = (await allAttempts(world)).length;
      response.writeHead(status).end();
      await expect.poll(async () => (await allAttempts(world)).length).toBe(before + 1);
    }
    return { endpoint, lost, holder, answer };
  }

  test('of 200 to a worker that lost its lane is attempt 2, and wins over the holder’s 500', async ({ world }) => {
    const { endpoint, lost, holder, answer } = await loseLane(world, 'muditapos');
    await answer(holder, 500);
    await answer(lost, 200);
    await world.advance('5m');
    expect(await deliveriesOf(world, endpoint)).toMatchObject([{ status: 'succeeded', attemptCount: 2 }]);
    expect(await attemptsOf(world)).toEqual([
      [1, 500],
      [2, 200],
    ]);
    expect(endpoint.requests).toHaveLength(2);
  });

  test('of 500 takes a number, and the holder’s failure still sets the retry', async ({ world }) => {
    const { endpoint, lost, holder, answer } = await loseLane(world, 'muditapos');
    await answer(lost, 500);
    await answer(holder, 503);
    expect(await deliveriesOf(world, endpoint)).toMatchObject([{ reason: 'backoff', attemptCount: 2 }]);
    expect((await attemptsOf(world)).flat()).toEqual([1, 500, 2, 503]);
  });

  test('of 200 leaves a rejected delivery dead, but its message no longer missed', async ({ world }) => {
    const { endpoint, lost, holder, answer } = await loseLane(world, 'iletiniz');
    await answer(holder, 404);
    await answer(lost, 200);
    expect([await tallyOf(world, endpoint), await missedAt(world, endpoint)]).toEqual([{ 'dead rejected': 1 }, 0]);
    expect(await countersOf(world, endpoint)).toEqual({ attempts: 2, succeeded: 0, delivered: 1, missed: 0 });
  });
});

describe('an action', () => {
  const DONE = { status: 200, body: { done: true } };

  test('answers though nothing can be stored, and a repeat under its key has the same webhook-id', async ({
    world,
  }) => {
    const logged = vi.spyOn(world.ctx.log, 'error').mockImplementation(() => {});
    const { endpoint, path } = await addHook(world, DONE, { kind: 'action' });
    await world.ctx.db.sql(`alter table teslim.message add constraint refuse check (kind <> 'hook')`);
    await world.ctx.db.sql('alter table teslim.idempotent_answer add constraint refuse check (sealed is null)');
    const call = (key) => world.api('POST', `${path}/call`, { payload: {} }, { headers: { 'idempotency-key': key } });

    expect(await call('one')).toMatchObject({ status: 200, body: { source: 'receiver', data: { done: true } } });
    await expect.poll(() => logged.mock.calls.map(([, text]) => text)).toContain('Could not record a call');
    await world.jump('6m');
    await call('one');
    await call('two');
    const [first, repeat, other] = endpoint.requests.map(({ headers }) => headers['webhook-id']);
    expect([repeat === first, other === first, endpoint.requests.length]).toEqual([true, false, 3]);
  });

  test('is sent once on a kept-alive socket that is reset', async ({ world }) => {
    const { endpoint, call } = await addHook(world, [DONE, 'reset', DONE], { kind: 'action' });
    await call();
    expect(await call()).toMatchObject({ decision: 'deny', source: 'failMode' });
    const [{ remotePort }] = endpoint.requests;
    expect(endpoint.requests.map((request) => request.remotePort)).toEqual([remotePort, remotePort]);
  });
});

test('a resend and delivery.restored go before 200 waiting deliveries', async ({ world }) => {
  const filterTypes = ['order.*', 'delivery.restored'];
  const endpoint = await world.endpoint({ maxConcurrency: 1, filterTypes });
  const { id } = await world.publish('order.resent');
  await world.settle();
  await world.succeed('PATCH', endpoint.path, { disabled: true });
  await world.settle();
  await world.stopWorkers();
  await world.succeed('POST', `${endpoint.path}/activate`);
  await world.succeed('PATCH', endpoint.path, { paused: true });
  await publishMany(world, endpoint, 200);
  await world.jump('1s');
  await world.addWorker();
  await world.succeed('POST', `/app/${endpoint.appId}/msg/${id}/endpoint/${endpoint.id}/resend`);
  await world.settle();

  endpoint.answerWith([200, 200, 'hang']);
  await world.succeed('PATCH', endpoint.path, { paused: false });
  await expect.poll(() => endpoint.requests.length).toBe(4);
  expect(typesReceived(endpoint).slice(1, 3).sort()).toEqual(['delivery.restored', 'order.resent']);
});

test('a response that cannot be stored costs its attempt only the response, and the attempt says so', async ({
  world,
}) => {
  world.ctx.log.level = 'silent';
  await world.ctx.db.sql('alter table teslim.finished_delivery add constraint refuse check (response_head is null)');
  const endpoint = await world.endpoint({ answers: { status: 200, body: 'odd' } });
  await world.publish('order.created');
  await world.advance('10m');
  expect([await tallyOf(world, endpoint), endpoint.requests.length]).toEqual([{ succeeded: 1 }, 1]);
  const [{ id }] = await deliveriesOf(world, endpoint);
  expect((await world.api('GET', `/app/${endpoint.appId}/delivery/${id}`)).text).toContain('could not be stored');
});
