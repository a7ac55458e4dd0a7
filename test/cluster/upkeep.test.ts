import { expect, test } from 'vitest';
import { lookUp } from '@/lib/alerts/look-up';
import { awaitCommits } from '@/lib/base/db/nodes';
import { renderMetrics } from '@/lib/monitoring/render-metrics';
import { storeRetention } from '@/lib/retention/setting';
import { advanceRetraction } from '@/lib/retractions/advance';
import { DAY_MS } from '@/policy/time';
import { APPLICATIONS_ON_NODE, hostOf, runOn } from '@/test/support/citus';
import { seedDeliveries } from '@/test/support/seed';
import { runPurge, runRetention } from '@/worker/tasks/upkeep';
import { worldOnOwnCluster } from './own-cluster';

test('while a node is down, upkeep goes on elsewhere, nothing partial passes for whole, and the rest follows', async ({
  skip,
}) => {
  const { citus, db, world } = await worldOnOwnCluster(skip);
  await world.stopWorkers();
  const { ctx } = world;

  async function furnish(node) {
    const { id: appId } = await world.app();
    if (!(await db.sql(APPLICATIONS_ON_NODE, [hostOf(node.url)])).some(({ id }) => id === appId)) return furnish(node);
    const [kept, deleted] = [await world.endpoint({ app: appId }), await world.endpoint({ app: appId })];
    await world.succeed('DELETE', deleted.path);
    await seedDeliveries(db.sql, kept, { count: 3, from: world.clock.now() - 40 * DAY_MS, status: 'dead' });
    await world.publish('price.changed', {}, { app: appId });
    const where = { appId };
    return {
      appId,
      endpointId: kept.id,
      left: async () => ({
        messages: await db.prisma.message.count({ where }),
        endpoints: await db.prisma.endpoint.count({ where }),
        pending: await db.prisma.pendingDelivery.count({ where }),
        warned: await db.prisma.expiry.count({ where: { appId, warnedAt: { not: null }, expired: 3 } }),
      }),
    };
  }
  const [lost, other] = [await furnish(citus.nodes[0]), await furnish(citus.nodes[1])];
  await storeRetention(ctx, 30 * DAY_MS);
  const retract = (more = {}) => world.api('POST', '/retraction', { eventTypes: ['price.changed'], ...more });
  const { id } = (await retract()).body;
  const gauges = async () =>
    Object.fromEntries([...(await renderMetrics(ctx)).matchAll(/^(\w+) (\d+)$/gm)].map((m) => m.slice(1)));
  expect(await gauges()).toMatchObject({ teslim_database_nodes_down: '0', teslim_backlog_deliveries: '2' });
  async function keepUp() {
    await runRetention(ctx);
    await runPurge(ctx);
    while (await advanceRetraction(ctx, id));
  }
  const done = { messages: 1, endpoints: 1, pending: 0, warned: 1 };

  ctx.log.level = 'silent';
  await citus.nodes[0].stop('SIGQUIT');
  await expect(keepUp()).rejects.toThrow(/connection/);
  expect(await other.left()).toEqual(done);
  expect(await world.succeed('GET', `/retraction/${id}`)).toMatchObject({ status: 'running', matched: 1 });
  expect((await retract()).status).toBe(503);
  const mine = `/app/${other.appId}`;
  const [{ id: sent }] = await db.sql(`select teslim.publish($1, 'price.changed', '{"by":"Şule"}') as id`, [
    other.appId,
  ]);
  const { id: own } = (await retract({ appId: other.appId, q: 'şule', erase: true })).body;
  while (await advanceRetraction(ctx, own));
  expect(await world.succeed('GET', `/retraction/${own}`)).toMatchObject({ status: 'finished', matched: 1 });
  await world.succeed('DELETE', `${mine}/msg/${sent}/content`);
  await world.succeed('POST', `${mine}/msg/bulk-expunge`, { ids: [sent] });
  const facts = { trigger: 'expiring', endpointId: lost.endpointId };
  expect(await lookUp(ctx, { appId: lost.appId, facts })).toMatchObject({ url: lost.endpointId });
  expect(await gauges()).toMatchObject({ teslim_database_nodes_down: '1', teslim_holds: '0' });
  expect(await gauges()).not.toHaveProperty('teslim_backlog_deliveries');
  for (const path of [
    '/ready',
    `${mine}/overview`,
    `${mine}/endpoint/${other.endpointId}/stats`,
    `/retraction/${own}/delivered`,
  ])
    await world.succeed('GET', path);
  for (const path of [
    '/overview/backlog',
    '/overview/application',
    '/overview/endpoint',
    `/retraction/${id}/delivered`,
  ])
    expect((await world.api('GET', path)).status, path).toBe(503);
  expect((await world.api('POST', '/admin/rekey', {})).status).toBe(503);

  await citus.nodes[0].start();
  await expect.poll(() => lost.left()).toEqual({ messages: 4, endpoints: 2, pending: 1, warned: 0 });
  // The process passes the node over until a probe has found it back.
  await expect.poll(() => keepUp().then(lost.left)).toEqual(done);
  expect(await world.succeed('GET', `/retraction/${id}`)).toMatchObject({ status: 'finished', matched: 2, stopped: 2 });

  // A commit that Citus has begun on a node, as one of the outbox is for a moment.
  await runOn(citus.nodes[0].url, `begin; prepare transaction 'citus_open'`);
  await awaitCommits(db.sql, other.appId);
  expect((await retract({ appId: lost.appId })).status).toBe(503);
  await runOn(citus.nodes[0].url, `commit prepared 'citus_open'`);
  expect((await retract({ appId: lost.appId })).status).toBeLessThan(300);
}, 180_000);
