import { expect, test } from 'vitest';
import { inspectCluster } from '@/lib/base/db/distribute';
import { migrate } from '@/lib/base/db/migrate';
import { APPLICATIONS_ON_NODE, hostOf } from '@/test/support/citus';
import { worldOnOwnCluster } from './own-cluster';

test.for([0, 1])(
  'while node %i is down, its applications get 503 and wait, and the others go on',
  async (down, { skip }) => {
    const { citus, db, world } = await worldOnOwnCluster(skip, { 'citus.recover_2pc_interval': '1s' });
    world.ctx.log.level = 'silent';

    async function endpointOn(node, answers) {
      for (;;) {
        const app = await world.app();
        const there = await db.sql(APPLICATIONS_ON_NODE, [hostOf(node.url)]);
        if (there.some(({ id }) => id === app.id)) return world.endpoint({ app, answers });
      }
    }
    const lost = await endpointOn(citus.nodes[down], [500, 200]);
    const left = await endpointOn(citus.nodes[1 - down], 200);
    await world.publish('order.created', { retried: true }, { app: lost.appId });
    await world.settle();

    await citus.nodes[down].stop('SIGQUIT');
    const publish = ({ appId }) =>
      world.api(
        'POST',
        `/app/${appId}/msg`,
        { eventType: 'order.created', payload: {} },
        { headers: { 'idempotency-key': appId } },
      );
    const publishFromSql = ({ appId }) => db.sql(`select teslim.publish($1, 'order.paid', '{}')`, [appId]);
    expect(await publish(lost)).toMatchObject({ status: 503, body: { reason: 'database-away' } });
    expect((await world.api('GET', lost.path)).status).toBe(503);
    await publishFromSql(lost);
    await world.jump('1h');

    expect((await publish(left)).status).toBe(202);
    await publishFromSql(left);
    await expect.poll(() => left.requests.length).toBe(2);
    await world.succeed('PATCH', left.path, { description: 'Edited meanwhile' });
    await world.succeed('GET', `/app/${left.appId}/msg`);
    await world.succeed('GET', '/ready');
    expect((await world.api('POST', '/app', { name: 'Every node has a copy' })).status).toBe(503);
    expect(await inspectCluster(db.directPool)).toMatchObject({ distributed: true });
    // A process can start, too.
    await migrate(db.directPool, world.ctx.log);
    await world.stopWorkers();
    await world.addWorker();
    await world.publish('order.created', {}, { app: left.appId });
    await expect.poll(() => left.requests.length).toBe(3);
    expect(lost.requests).toHaveLength(1);

    await citus.nodes[down].start();
    await expect.poll(async () => (await publish(lost)).status).toBe(202);
    // A jump would end a request that is still out, which would then be sent once more.
    await expect.poll(async () => (await world.advance('1m'), lost.requests.length)).toBe(4);
  },
);

test('a worker that starts while every node is down can be stopped, and delivers once they are back', async ({
  skip,
}) => {
  const { citus, world } = await worldOnOwnCluster(skip);
  world.ctx.log.level = 'silent';
  const endpoint = await world.endpoint();
  await world.stopWorkers();
  await world.publish('order.created');
  await Promise.all(citus.nodes.map((node) => node.stop('SIGQUIT')));

  await world.addWorker();
  await world.stopWorkers();
  expect(await world.ctx.db.prisma.worker.count()).toBe(0);

  await world.addWorker();
  await Promise.all(citus.nodes.map((node) => node.start()));
  await expect.poll(() => endpoint.requests.length).toBe(1);
});
