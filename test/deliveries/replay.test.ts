import { describe, expect } from 'vitest';
import { expectInvalid, SDKS, svixOf } from '@/test/api/requests';
import { publishMany } from '@/test/support/deliveries';
import { test } from '@/test/support/world';

const timeOf = (world, agoMs = 0) => new Date(world.clock.now() - agoMs);
const HOUR = 3_600_000;
const received = (endpoint) => endpoint.requests.splice(0).map(({ body }) => JSON.parse(body).data.n);

async function publish(world, n, { type = 'order.created', ...fields } = {}) {
  const { id } = await world.publish(type, { n }, fields);
  await world.settle();
  return id;
}

async function count(world, { path }, kind, query = '') {
  return world.succeed('GET', `${path}/replayable?kind=${kind}&since=${timeOf(world, HOUR).toISOString()}${query}`);
}

async function replay(world, endpoint, kind, body = {}) {
  await world.succeed('POST', `${endpoint.path}/${kind}`, { since: timeOf(world, HOUR), ...body });
  await world.settle();
  return received(endpoint).sort();
}

describe.for(SDKS)('with version $version of Svix’s SDK', ({ sdk }) => {
  test('replayMissing sends what the endpoint never got a request for, once', async ({ world }) => {
    const svix = svixOf(sdk, world);
    const app = await world.app({ policy: 'iletiniz' });
    await publish(world, 'earlier');
    const endpoint = await world.endpoint({ app, filterTypes: ['order.*'], answers: [200, 400, 200] });
    await publish(world, 'delivered');
    await publish(world, 'refused');
    await publish(world, 'other type', { type: 'refund.issued' });
    await world.succeed('PATCH', endpoint.path, { disabled: true });
    await publish(world, 'skipped');
    const start = () => svix.endpoint.replayMissing(app.id, endpoint.id, { since: timeOf(world, HOUR), until: null });
    await expect(start()).rejects.toMatchObject({ code: 409 });
    await world.succeed('PATCH', endpoint.path, { disabled: false, filterTypes: null });
    received(endpoint);

    expect((await count(world, endpoint, 'replay-missing')).replayable).toEqual({ count: 3, exact: true });
    const task = await start();
    expect(task).toMatchObject({ task: 'endpoint.replay', status: 'running', updatedAt: timeOf(world) });
    await world.settle();
    expect(received(endpoint).sort()).toEqual(['earlier', 'other type', 'skipped']);
    expect(await svix.backgroundTask.get(task.id)).toMatchObject({ status: 'finished', data: { messagesSent: 3 } });
    await start();
    await world.settle();
    expect(received(endpoint)).toEqual([]);
  });

  test('bulkReplay sends what each of its filters admits', async ({ world }) => {
    const svix = svixOf(sdk, world);
    const answers = ({ body }) => (JSON.parse(body).data.n === 2 ? 400 : 200);
    const endpoint = await world.endpoint({ policy: 'iletiniz', answers });
    await publish(world, 1, { channels: ['north'] });
    await publish(world, 2, { tags: ['web'] });
    await publish(world, 3, { type: 'refund.issued' });
    received(endpoint);
    for (const [filter, sent] of [
      [{}, [1, 2, 3]],
      [{ eventTypes: ['refund.issued'], tag: null }, [3]],
      [{ channel: 'north' }, [1]],
      [{ tag: 'web' }, [2]],
      [{ status: 0 }, [1, 3]],
      [{ status: 2, statusCodeClass: 400 }, [2]],
      [{ statusCodeClass: 0 }, []],
    ]) {
      await svix.endpoint.bulkReplay(endpoint.appId, endpoint.id, { since: timeOf(world, HOUR), ...filter });
      await world.settle();
      expect(received(endpoint).sort(), JSON.stringify(filter)).toEqual(sent);
    }
    const listed = async (task) => (await svix.backgroundTask.list({ task })).data.length;
    expect([await listed('endpoint.bulk-replay'), await listed('endpoint.replay')]).toEqual([7, 0]);
    // However often they went, each message counts once.
    const { totals } = await world.succeed('GET', `/app/${endpoint.appId}/overview`);
    expect(totals).toMatchObject({ delivered: 2, firstTry: 2, missed: 1 });
  });
});

test.for(['replay-missing', 'bulk-replay'])(
  '%s leaves out what is filtered, erased, retracted, pending, or another application’s',
  async (kind, { world }) => {
    await world.app();
    await publish(world, 'foreign');
    const app = await world.app();
    await publish(world, 'wanted');
    await publish(world, 'by payload');
    await publish(world, 'by type', { type: 'refund.issued' });
    await world.succeed('DELETE', `/app/${app.id}/msg/${await publish(world, 'erased')}/content`);
    await publish(world, 'retracted', { tags: ['wrong'] });
    await world.succeed('POST', '/retraction', { tag: 'wrong' });
    await world.settle();
    const payloadFilter = { n: { $neq: 'by payload' } };
    const endpoint = await world.endpoint({ app, filterTypes: ['order.*'], payloadFilter, answers: [500, 200] });
    await publish(world, 'pending');
    await world.succeed('POST', `${endpoint.path}/test`, {});
    received(endpoint);

    expect(await count(world, endpoint, kind)).toMatchObject({ replayable: { count: 1 }, unwanted: { count: 2 } });
    expect(await replay(world, endpoint, kind)).toEqual(['wanted']);
  },
);

test('a period includes its start and not its end, wherever it lies among the messages', async ({ world }) => {
  const app = await world.app();
  const times = [];
  for (let n = 0; n < 9; n++) {
    times.push(timeOf(world));
    await world.publish('a', { n });
    await world.jump(n % 2 ? '1h' : '1ms');
  }
  const endpoint = await world.endpoint({ app });
  for (const [from, to] of [
    [0, 1],
    [1, 4],
    [3, 8],
    [8, 9],
  ]) {
    const sent = await replay(world, endpoint, 'bulk-replay', { since: times[from], until: times[to] });
    expect(sent).toEqual([...times.keys()].slice(from, to));
  }
  const post = (body) => world.api('POST', `${endpoint.path}/replay-missing`, body);
  expectInvalid(await post({}), 'body.since', 'required');
  expectInvalid(await post({ since: times[1], until: times[0] }), 'body.until');
});

test('a long replay keeps the order within a key, runs alone, and can be stopped', async ({ world }) => {
  const app = await world.app({ policy: 'svix' });
  await publishMany(world, { appId: app.id }, 1200);
  const endpoint = await world.endpoint({ app, format: 'envelope', ordered: true, answers: [200, 200, 200, 500] });
  expect((await count(world, endpoint, 'replay-missing')).replayable).toEqual({ count: 1000, exact: false });
  expect((await count(world, endpoint, 'replay-missing', '&up_to=1200')).replayable).toEqual({
    count: 1200,
    exact: true,
  });
  const since = timeOf(world, HOUR);
  const { id } = await world.succeed('POST', `${endpoint.path}/replay-missing`, { since });
  await world.settle();
  expect(received(endpoint)).toEqual([0, 1, 2, 3]);
  for (const kind of ['recover', 'bulk-replay'])
    expect((await world.api('POST', `${endpoint.path}/${kind}`, { since })).status).toBe(409);

  const { data } = await world.succeed('POST', `${endpoint.path}/recovery/${id}/cancel`);
  expect(data).toMatchObject({ total: 1200, succeeded: 3, retrying: 1, untried: 1196, messagesSent: 4 });
  expect((await count(world, endpoint, 'replay-missing', '&up_to=1200')).replayable.count).toBe(1196);
});

test('a message that has outlived its delivery is not taken for one that was never sent', async ({ world }) => {
  const endpoint = await world.endpoint();
  const since = timeOf(world);
  await publish(world, 1);
  await world.stopWorkers();
  await world.ctx.db.sql('delete from teslim.finished_delivery');
  const counted = async () =>
    (await world.succeed('GET', `${endpoint.path}/replayable?kind=replay-missing&since=${since.toISOString()}`))
      .replayable.count;
  expect(await counted()).toBe(1);
  await world.jump('31d');
  expect(await counted()).toBe(0);
});
