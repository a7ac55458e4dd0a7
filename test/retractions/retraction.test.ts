import pg from 'pg';
import { Svix } from 'svix';
import { expect, vi } from 'vitest';
import { publishOutbox } from '@/lib/engine/publish/outbox';
import { advanceRetraction } from '@/lib/retractions/advance';
import { OPERATOR_KEY } from '@/test/support/context';
import { test } from '@/test/support/world';
import { runRetract } from '@/worker/tasks/retract';
import { deliveriesOf, idsIn, publishFromSql, retract, wholeList } from './calls';

const WRONG = { eventTypes: ['price.changed'] };
const HOLD = { reason: 'A bad deploy' };

test('a retraction with no filter, or a bad one, is refused and leaves nothing', async ({ world }) => {
  const { id: appId } = await world.app();
  const at = (ms) => new Date(world.clock.now() + ms).toISOString();
  for (const [body, status, cause] of [
    [{}, 422, 'at least one of'],
    [{ appId, until: at(0), erase: true }, 422, 'at least one of'],
    [{ eventTypes: [] }, 422, 'is empty'],
    [{ ...WRONG, q: ' \n' }, 422, 'is empty'],
    [{ ...WRONG, appId: '' }, 422, 'is empty'],
    [{ q: null, tag: null }, 422, 'at least one of'],
    [{ ...WRONG, tag: '' }, 422, 'tag'],
    [{ eventTypes: ['price.*'] }, 422, 'eventTypes'],
    [{ ...WRONG, tags: ['x'] }, 422, 'tags'],
    [{ since: at(-1000), until: at(-2000) }, 422, 'until'],
    [{ since: at(3_600_000) }, 422, 'in the future'],
    [{ ...WRONG, appId: 'nobody' }, 404, 'nobody'],
  ]) {
    const answer = await world.api('POST', '/retraction', body);
    expect([answer.status, answer.text]).toEqual([status, expect.stringContaining(cause)]);
  }
  expect(await world.ctx.db.prisma.retraction.count()).toBe(0);
});

test('filters narrow each other, and cover only what was published before the call', async ({ world }) => {
  const [one, two] = [await world.app({ uid: 'one' }), await world.app()];
  await world.publish('price.changed', { by: 'Şule' }, { app: one, tags: ['v41'] });
  await world.jump('10m');
  const since = new Date(world.clock.now());
  await world.publish('price.changed', { by: 'Ali' }, { app: one, tags: ['v42'] });
  await world.succeed('POST', `/app/${two.id}/msg`, '{"eventType":"a","payload":{"by":"\\u015eule"},"tags":["v42"]}');
  for (const [filter, matched] of [
    [WRONG, 2],
    [{ tag: 'v42' }, 2],
    [{ ...WRONG, tag: 'v42' }, 1],
    [{ q: ' şULE ' }, 2],
    [{ q: 'şule', appId: 'one' }, 1],
    [{ q: '%' }, 0],
    [{ since }, 2],
    [{ ...WRONG, until: since }, 1],
  ])
    expect(await retract(world, { ...filter, dryRun: true }), JSON.stringify(filter)).toMatchObject({
      status: 'finished',
      matched,
    });
  expect(await world.ctx.db.prisma.message.count({ where: { retractedAt: { not: null } } })).toBe(0);
  expect((await world.succeed('GET', '/retraction')).data).toEqual([]);

  await world.stopWorkers();
  const { id } = await world.succeed('POST', '/retraction', WRONG);
  const later = await world.publish('price.changed', {}, { app: one });
  await world.addWorker();
  await world.settle();
  expect((await world.succeed('GET', '/retraction')).data).toMatchObject([{ id, matched: 2, progress: 1 }]);
  expect((await world.succeed('GET', `/app/one/msg/${later.id}`)).retractedAt).toBeNull();
});

test('a retraction over all applications starts with statements that do not grow with them', async ({ world }) => {
  const { prisma } = world.ctx.db;
  const app = await prisma.application.findUnique({ where: { id: (await world.app()).id } });
  await world.stopWorkers();
  const ids = Array.from({ length: 100 }, (_, n) => `app_${n}`);
  await prisma.application.createMany({ data: ids.map((id) => ({ ...app, id, uid: null })) });
  await prisma.numbering.createMany({ data: ids.map((appId) => ({ appId, lastSeq: 5 })) });

  const query = vi.spyOn(pg.Client.prototype, 'query');
  const { id } = await world.succeed('POST', '/retraction', WRONG);
  const parameters = query.mock.calls.map(([config]) => config.values?.length ?? 0);
  query.mockRestore();
  expect(Math.max(...parameters)).toSatisfy((most) => most > 0 && most < ids.length);
  expect(await prisma.retraction.findUnique({ where: { id } })).toMatchObject({ work: 500 });
  expect(await prisma.retractionPart.count({ where: { retractionId: id, todo: { equals: { upTo: 5 } } } })).toBe(100);
});

test('a long history goes in steps that two workers count once, and the feed passes over it', async ({ world }) => {
  const { id: appId } = await world.app();
  const path = `/app/${appId}/feed`;
  const { iterator } = await world.succeed('GET', `${path}?start=now`);
  const right = [];
  for (let batch = 0; batch < 5; batch++) {
    const messages = Array.from({ length: 500 }, (_, n) => ({
      appId,
      eventType: n === 7 ? 'right' : 'price.changed',
      payload: { batch },
    }));
    right.push((await world.succeed('POST', '/msg/batch', { messages })).data[7].id);
  }
  expect((await retract(world, { q: '"batch": 0', dryRun: true })).matched).toBe(500);
  await world.stopWorkers();
  const { id } = await world.succeed('POST', '/retraction', WRONG);
  await Promise.all([advanceRetraction(world.ctx, id), advanceRetraction(world.ctx, id)]);
  expect((await world.succeed('GET', `/retraction/${id}`)).progress).toSatisfy((share) => share > 0 && share < 1);
  await Promise.all([world.addWorker(), world.addWorker()]);
  await world.settle();
  expect(await world.succeed('GET', `/retraction/${id}`)).toMatchObject({ status: 'finished', matched: 2495 });
  expect((await wholeList(world, path, 2)).map((message) => message.id)).toEqual(right);
  expect((await world.succeed('GET', `${path}?iterator=${iterator}`)).data).toHaveLength(5);
});

test('it finishes only when the requests that were out have ended, and lists what each came to', async ({ world }) => {
  const { id: app } = await world.app();
  const [accepts, fails, times, gone] = [
    await world.endpoint({ app, answers: 'hang' }),
    await world.endpoint({ app, answers: 'hang' }),
    await world.endpoint({ app, answers: 'hang' }),
    await world.endpoint({ app }),
  ];
  await world.succeed('PATCH', gone.path, { url: 'http://nowhere.test/hook' });
  const message = await world.publish('price.changed', {}, { eventId: 'price-7' });
  const [first, second] = await Promise.all([accepts, fails, times].map((each) => each.nextRequest()));
  const { id } = await world.succeed('POST', '/retraction', WRONG);
  const read = () => world.succeed('GET', `/retraction/${id}`);
  await vi.waitFor(async () => expect(await read()).toMatchObject({ stage: 'settling', stopped: 4 }), 30_000);
  first.response.writeHead(200).end();
  second.response.writeHead(500).end();
  await vi.waitFor(async () => expect(await world.ctx.db.prisma.separateAttempt.count()).toBe(3), 30_000);
  expect((await read()).status).toBe('running');
  await world.jump('16s');
  await world.advance('1h');

  expect(await read()).toMatchObject({
    status: 'finished',
    matched: 1,
    stopped: 3,
    alreadyDelivered: 1,
    maybeDelivered: 2,
  });
  const common = { msgId: message.id, eventId: 'price-7', appName: 'Lale Lokantası' };
  expect(await wholeList(world, `/retraction/${id}/delivered`, 2)).toMatchObject([
    { ...common, endpointId: accepts.id, outcome: 'accepted', result: '200' },
    { ...common, endpointId: fails.id, outcome: 'failed', result: '500' },
    { ...common, endpointId: times.id, outcome: 'unanswered', result: 'timeout' },
  ]);
  expect(await wholeList(world, `/retraction/${id}/delivered?outcome=failed&app_id=${app}`)).toHaveLength(1);
  expect(await wholeList(world, `/retraction/${id}/endpoint`, 2)).toMatchObject(
    [1, 0, 0].map((count) => ({ alreadyDelivered: count, maybeDelivered: 1 - count })),
  );
  expect([accepts, fails, times].map(({ requests }) => requests.length)).toEqual([1, 1, 1]);
});

test('at a lane that is never let go, it waits only as long as a request can take', async ({ world }) => {
  await world.endpoint({ policy: 'restomenum', paused: true });
  await world.publish('price.changed');
  await world.settle();
  await world.stopWorkers();
  await world.ctx.db.sql(`update teslim.lane set worker_id = 'busy'`);
  const { id } = await world.succeed('POST', '/retraction', WRONG);
  const stages = [];
  for (const wait of ['0s', '19s', '1s']) {
    await world.jump(wait);
    for (let step = 0; step < 2; step++) await advanceRetraction(world.ctx, id);
    stages.push((await world.succeed('GET', `/retraction/${id}`)).stage);
  }
  expect(stages).toEqual(['settling', 'settling', null]);
});

test('it covers what is committed from SQL, whether or not a worker takes that up first', async ({ world }) => {
  for (const workerFirst of [false, true]) {
    const endpoint = await world.endpoint();
    const { appId } = endpoint;
    await world.succeed('PUT', '/hold', HOLD);
    await world.stopWorkers();
    const wrong = await publishFromSql(world, appId, 'price.changed', {});
    const right = await publishFromSql(world, appId, 'order.created', {});
    const { id } = await world.succeed('POST', '/retraction', { ...WRONG, appId });
    const later = await publishFromSql(world, appId, 'price.changed', {});
    await world.succeed('DELETE', '/hold');
    if (workerFirst) await publishOutbox(world.ctx);
    while (await advanceRetraction(world.ctx, id));
    await world.addWorker();
    await world.settle();
    expect(await world.succeed('GET', `/retraction/${id}`)).toMatchObject({ matched: 1, stopped: 1 });
    expect(idsIn(endpoint).sort()).toEqual([right, later].sort());
    expect((await world.succeed('GET', `/app/${appId}/msg/${wrong}`)).retractedAt).not.toBeNull();
  }
});

test('a retraction that fails calls off a release, and refuses the next until it is run again', async ({ world }) => {
  const endpoint = await world.endpoint();
  await world.succeed('PUT', '/hold', HOLD);
  await world.publish('price.changed', { by: 'Ali' });
  await world.stopWorkers();
  const { id } = await world.succeed('POST', '/retraction', { q: 'Ali' });
  await world.succeed('DELETE', '/hold');
  await world.ctx.db.sql('alter table teslim.message add constraint broken check (retracted_at is null)');
  await world.addWorker();
  await world.settle();
  await world.ctx.db.sql('alter table teslim.message drop constraint broken');
  expect(await world.ctx.db.prisma.retraction.findUnique({ where: { id } })).toMatchObject({
    stage: 'failed',
    sealed: null,
  });
  expect(await world.succeed('GET', '/hold')).toMatchObject({ held: true, releasing: false });

  await retract(world, { tag: 'another' });
  await retract(world, { q: 'Ali', dryRun: true });
  expect(await world.api('DELETE', '/hold')).toMatchObject({
    status: 409,
    body: { detail: expect.stringContaining(id) },
  });
  await world.succeed('POST', '/retraction', { q: 'Ali' });
  await world.succeed('DELETE', '/hold');
  await world.settle();
  expect(await world.succeed('GET', '/hold')).toMatchObject({ held: false });
  expect(endpoint.requests).toEqual([]);
});

test('a failed retraction keeps only the holds that it failed under, and not against force', async ({ world }) => {
  const [own, other] = [await world.app(), await world.app()];
  for (const { id } of [own, other]) await world.succeed('PUT', `/app/${id}/hold`, HOLD);
  await retract(world, { appId: own.id, tag: 'wrong' });
  await world.ctx.db.prisma.retraction.updateMany({ data: { stage: 'failed' } });
  await world.succeed('DELETE', `/app/${other.id}/hold`);
  expect((await world.api('DELETE', `/app/${own.id}/hold`)).status).toBe(409);
  await world.succeed('DELETE', `/app/${own.id}/hold?force=true`);
  expect(await world.succeed('GET', `/app/${own.id}/hold`)).toMatchObject({ held: false });

  await world.jump('1s');
  await world.succeed('PUT', '/hold', HOLD);
  await world.succeed('DELETE', '/hold');
});

test('a retracted event that is published again sends nothing, and says that it was retracted', async ({ world }) => {
  const endpoint = await world.endpoint({ paused: true });
  const event = { eventType: 'price.changed', eventId: 'price-7', payload: { price: 0 } };
  const path = `/app/${endpoint.appId}/msg`;
  const { id } = await world.succeed('POST', path, event);
  await retract(world, WRONG);
  await world.succeed('PATCH', endpoint.path, { paused: false });
  expect(await world.succeed('POST', path, event)).toMatchObject({ id, retractedAt: expect.any(String) });
  expect(await publishFromSql(world, endpoint.appId, event.eventType, event.payload, event.eventId)).toBe(id);
  expect((await world.api('POST', path, { ...event, payload: { price: 9 } })).status).toBe(409);
  await world.settle();
  expect(endpoint.requests).toEqual([]);
  expect(await deliveriesOf(world, endpoint)).toMatchObject([
    { deadReason: 'cancelled', retractedAt: expect.any(String) },
  ]);
});

test('its list goes with a purged application, a dry run after a day, and the rest with the retention', async ({
  world,
}) => {
  const [kept, deleted] = [await world.endpoint(), await world.endpoint()];
  for (const { appId } of [kept, deleted]) await world.publish('price.changed', {}, { app: appId });
  await world.settle();
  await retract(world, { ...WRONG, dryRun: true });
  await retract(world, WRONG);
  const { retraction, receipt } = world.ctx.db.prisma;
  const left = async () => [await retraction.count(), await receipt.count()];
  expect(await left()).toEqual([2, 4]);
  await world.succeed('DELETE', `/app/${deleted.appId}`);
  await world.settle();
  for (const [after, counts] of [
    ['1h', [2, 2]],
    ['1d', [1, 1]],
    ['30d', [0, 0]],
  ]) {
    await world.jump(after);
    await runRetract(world.ctx, world.workers[0].background);
    await world.settle();
    expect(await left()).toEqual(counts);
  }
});

test('Svix’s SDK expunges named messages, and all of an application’s contents', async ({ world }) => {
  const { message, backgroundTask } = new Svix(OPERATOR_KEY, { serverUrl: world.url });
  const other = await world.endpoint();
  await world.publish('a', { kept: true });
  const endpoint = await world.endpoint({ paused: true });
  const { appId } = endpoint;
  const [first] = [
    await world.publish('a'),
    await world.publish('a', {}, { eventId: 'second' }),
    await world.publish('a'),
  ];
  await world.succeed('POST', `${endpoint.path}/test`, {});
  await world.stopWorkers();
  await publishFromSql(world, appId, 'a', {}, 'unpublished');
  const results = { [first.id]: 'expunged', second: 'expunged', unpublished: 'expunged', unknown: 'not-found' };
  expect(await message.bulkExpungeContent(appId, { ids: Object.keys(results) })).toEqual({ results });
  const withContent = (app) => world.ctx.db.prisma.message.count({ where: { appId: app, payload: { not: null } } });
  expect(await withContent(appId)).toBe(2);
  expect(await deliveriesOf(world, endpoint, '?status=pending')).toHaveLength(1);

  const task = await message.expungeAllContents(appId);
  expect(task).toMatchObject({ status: 'running', task: 'application.purge_content' });
  await world.addWorker();
  await world.settle();
  expect(await backgroundTask.get(task.id)).toMatchObject({ status: 'finished', data: { messagesPurged: 4 } });
  expect([await withContent(appId), await withContent(other.appId)]).toEqual([0, 1]);
});
