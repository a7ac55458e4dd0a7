import { fork } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, vi } from 'vitest';
import { waitingForLock } from '@/test/support/database';
import { test } from '@/test/support/world';
import { deliveriesOf, idsIn, publishFromSql, wholeList } from './calls';

const APPLICATIONS = 8;
const PATIENCE_MS = 60_000;

/** Kills a worker inside a step of the retraction, which the lane of `stuckAt` keeps waiting. */
async function crashMidway(world, stuckAt) {
  const locker = await world.ctx.db.pool.connect();
  await locker.query('begin');
  const { rows } = await locker.query(
    'select pg_backend_pid() as pid from teslim.lane where app_id = $1 for no key update',
    [stuckAt.appId],
  );
  const args = [world.databaseUrl, String(world.clock.now())];
  const child = fork('test/support/worker-process.ts', args, { execArgv: ['--import', 'tsx'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  await vi.waitFor(async () => expect(await waitingForLock(world.ctx.db, rows[0].pid)).toBeGreaterThan(0), PATIENCE_MS);
  child.kill('SIGKILL');
  await once(child, 'exit');
  await locker.query('rollback');
  locker.release();
}

test('after a hold, a retraction that crashes and a release, only right messages arrive, and the list equals the logs', async ({
  world,
}) => {
  // Healthy, in retry, given up on, paused, and ordered behind a wrong one.
  const kinds = [
    {},
    { answers: 500 },
    { policy: 'iletiniz', answers: 400 },
    { paused: true },
    { ordered: true, answers: 503 },
  ];
  const endpoints = [];
  for (let n = 0; n < APPLICATIONS; n++) endpoints.push(await world.endpoint(kinds[n % kinds.length]));
  const [wrong, right] = [new Set(), new Map(endpoints.map(({ appId }) => [appId, []]))];
  async function publishRound(publish) {
    for (const { appId } of endpoints) {
      wrong.add(await publish(appId, 'price.changed'));
      right.get(appId).push(await publish(appId, 'order.created'));
    }
  }
  const overHttp = async (app, type) => (await world.publish(type, {}, { app })).id;
  await publishRound(overHttp);
  await world.settle();

  await world.succeed('PUT', '/hold', { reason: 'Wrong prices' });
  await publishRound(overHttp);
  for (const endpoint of endpoints) endpoint.answerWith(200);
  // Copies that are already waiting when the retraction comes.
  const [healthy, , givenUp] = endpoints;
  await world.succeed('POST', `${givenUp.path}/recover`, {});
  await world.succeed('POST', `/app/${healthy.appId}/msg/${[...wrong][0]}/endpoint/${healthy.id}/resend`);
  await world.settle();
  await world.stopWorkers();
  await publishRound((app, type) => publishFromSql(world, app, type, {}));
  const wrongInLogs = () =>
    endpoints.flatMap((each) => idsIn(each).flatMap((id) => (wrong.has(id) ? `${each.id} ${id}` : [])));
  const hadGone = wrongInLogs();

  const { id } = await world.succeed('POST', '/retraction', { eventTypes: ['price.changed'] });
  await world.succeed('DELETE', '/hold');
  await crashMidway(world, endpoints[APPLICATIONS / 2]);
  const midway = await world.succeed('GET', `/retraction/${id}`);
  expect(midway).toMatchObject({
    stage: 'matching',
    matched: expect.toSatisfy((count) => count > 0 && count < wrong.size),
  });
  expect(await world.succeed('GET', '/hold')).toMatchObject({ held: true, releasing: true });

  const worker = await world.addWorker();
  await vi.waitFor(async () => expect(await world.ctx.db.prisma.worker.count()).toBe(1), PATIENCE_MS);
  await worker.sweep();
  for (const { path } of endpoints) await world.succeed('PATCH', path, { paused: false });
  await world.advance('1h');

  const since = new Date(0);
  for (const endpoint of endpoints) {
    const { appId, path } = endpoint;
    expect((await world.succeed('GET', `${path}/missed`)).missed.count).toBe(endpoint === endpoints[7] ? 1 : 0);
    for (const { id: deliveryId, msgId } of await deliveriesOf(world, endpoint, '?event_types=price.changed')) {
      for (const again of [`delivery/${deliveryId}/redeliver`, `msg/${msgId}/endpoint/${endpoint.id}/resend`])
        expect((await world.api('POST', `/app/${appId}/${again}`)).body.reason).toBe('message-retracted');
    }
    await world.succeed('POST', `${path}/retry-now`);
    for (const way of ['recover', 'replay-missing', 'bulk-replay']) {
      await world.succeed('POST', `${path}/${way}`, { since });
      await world.settle();
    }
    expect((await wholeList(world, `/app/${appId}/feed`, 2)).map((message) => message.id)).toEqual(right.get(appId));
    const arrived = await deliveriesOf(world, endpoint, '?status=succeeded&event_types=order.created');
    expect(new Set(arrived.map(({ msgId }) => msgId))).toEqual(new Set(right.get(appId)));
    expect(idsIn(endpoint)).toEqual(expect.arrayContaining(right.get(appId)));
  }

  const newcomer = await world.endpoint({ app: healthy.appId });
  await world.succeed('POST', `${newcomer.path}/replay-missing`, { since });
  await world.settle();
  expect(idsIn(newcomer).sort()).toEqual(right.get(healthy.appId).toSorted());

  expect(wrongInLogs()).toEqual(hadGone);
  const listed = await wholeList(world, `/retraction/${id}/delivered`, 3);
  expect(listed.map(({ endpointId, msgId }) => `${endpointId} ${msgId}`).sort()).toEqual(hadGone.toSorted());
  expect(await world.succeed('GET', `/retraction/${id}`)).toMatchObject({
    status: 'finished',
    matched: 3 * APPLICATIONS,
    // Two for each application, the first round's at five of them, and one redelivery.
    stopped: 2 * APPLICATIONS + 5 + 1,
    alreadyDelivered: 2,
    maybeDelivered: 5,
  });
});
