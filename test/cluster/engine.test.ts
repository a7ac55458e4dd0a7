import { afterAll, test as base, expect, onTestFinished } from 'vitest';
import { connect, disconnect } from '@/lib/base/db/connect';
import { openDatabase } from '@/lib/base/db/database';
import { readShardMap } from '@/lib/base/db/shard-map';
import { storeDrafts } from '@/lib/engine/publish/store-drafts';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import { ALLOW } from '@/test/hooks/fixture';
import { hostOf } from '@/test/support/citus';
import { needCitus } from '@/test/support/needs';
import { startReceiver } from '@/test/support/receiver';
import { worldOnOwnCluster } from './own-cluster';

const closers = [];

/** Servers that these tests may crash. `weak` is the node of the operational webhooks, and `sound` the other. */
async function open(skip) {
  const config = { 'citus.recover_2pc_interval': '-1' };
  const { citus, db, world } = await worldOnOwnCluster(skip, config, (close) => closers.push(close));
  world.ctx.log.level = 'silent';
  const map = await readShardMap(db);
  const weak = map.of(OPERATIONAL_APP_ID).node;
  const [{ nodename }] = await db.sql('select nodename from pg_dist_node where groupid = $1', [weak]);

  async function endpointIn(shard, answers = 200) {
    for (;;) {
      const app = await world.app();
      if (map.of(app.id) === shard) return world.endpoint({ app, answers });
    }
  }
  return {
    world,
    endpointIn,
    server: citus.nodes.find((node) => hostOf(node.url) === nodename),
    weak: map.shards.filter(({ node }) => node === weak),
    sound: map.shards.filter(({ node }) => node !== weak),
  };
}

let opening;
const test = base.extend({
  async cluster({ skip }, use) {
    needCitus(skip);
    await use(await (opening ??= open(skip)));
  },
});
afterAll(async () => {
  for (const close of closers.reverse()) await close();
});

const message = ({ appId }, fields = {}) => ({ appId, eventType: 'order.created', payload: {}, ...fields });
const batch = (world, messages, key) =>
  world.api('POST', '/msg/batch', { messages }, { headers: key && { 'idempotency-key': key } });

async function succeededAt({ ctx }, { appId }) {
  return (
    await ctx.db.sql(`select 1 from teslim.finished_delivery where app_id = $1 and status = 'succeeded'`, [appId])
  ).length;
}

test('a batch over several shards is stored whole or not at all, and once for its key', async ({ cluster }) => {
  const { world, endpointIn, weak, sound } = cluster;
  const endpoints = [await endpointIn(weak[0]), await endpointIn(sound[0]), await endpointIn(sound[1])];
  await batch(world, [message(endpoints[2], { eventId: 'taken' })]);
  const clashing = endpoints.map((endpoint) => message(endpoint, { eventId: 'taken', payload: { other: true } }));
  expect((await batch(world, clashing)).status).toBe(409);

  const messages = endpoints.map((endpoint) => message(endpoint));
  const answers = await Promise.all(Array.from({ length: 6 }, () => batch(world, messages, 'once')));
  expect(answers.map(({ status, text }) => [status, text])).toEqual(Array(6).fill([202, answers[0].text]));
  await world.settle();
  expect(endpoints.map(({ requests }) => requests.length)).toEqual([1, 1, 2]);
});

test('a node that is down fails nothing that the other node’s applications share with its own', async ({ cluster }) => {
  const { world, endpointIn, server, weak, sound } = cluster;
  const { sql } = world.ctx.db;
  const [lost, left, beside] = [
    await endpointIn(weak[0], 'hang'),
    await endpointIn(sound[0]),
    await endpointIn(sound[1]),
  ];
  const gate = await endpointIn(sound[0], ALLOW);
  await world.succeed('PUT', `/app/${gate.appId}/hook/accept`, {
    endpointId: gate.id,
    kind: 'gate',
    failMode: 'closed',
  });
  await world.settle();
  const operator = await startReceiver({ answers: 200 });
  onTestFinished(operator.close);
  await world.succeed('POST', '/operational-webhook/endpoint', {
    url: operator.url,
    filterTypes: ['endpoint.disabled'],
  });
  await world.publish('order.created', {}, { app: lost.appId });
  const { response } = await lost.nextRequest();

  await server.stop('SIGQUIT');
  response.end();
  const groups = [[lost], [left], [lost, left], [left, beside], [beside]];
  const answers = await Promise.all(
    groups.map((group) =>
      batch(
        world,
        group.map((endpoint) => message(endpoint)),
      ),
    ),
  );
  expect(answers.map(({ status }) => status)).toEqual([503, 202, 503, 202, 202]);
  await sql(`select teslim.publish(app, 'order.paid', '{}') from unnest($1::text[]) as app`, [
    [lost.appId, left.appId],
  ]);
  const call = await world.succeed('POST', `/app/${gate.appId}/hook/accept/call`, { payload: {} });
  expect(call).toMatchObject({ decision: 'allow', source: 'receiver' });
  await expect.poll(() => succeededAt(world, left)).toBe(3);

  // Its wake is lost, so only a sweep finds it.
  const findWorker = () => ({ wake() {} });
  await storeDrafts(sql, [{ drafts: [{ app: beside.appId, eventType: 'a', payload: '{}' }] }], world.clock.now(), {
    findWorker,
  });
  await world.jump('11s');
  await world.workers[0].sweep();
  await expect.poll(() => succeededAt(world, beside)).toBe(3);
  await world.succeed('PATCH', beside.path, { disabled: true });

  lost.answerWith(200);
  await server.start();
  await expect.poll(() => succeededAt(world, lost)).toBe(2);
  await world.settle();
  expect([lost, left, operator].map(({ requests }) => requests.length)).toEqual([2, 3, 1]);
});

test('a publish that a crash left half committed is sent once Citus has finished it', async ({ cluster }) => {
  const { world, endpointIn, server, weak } = cluster;
  const endpoint = await endpointIn(weak[0]);
  await world.settle();
  // The same state as a crash leaves: prepared on the node, and the coordinator's part over and done with.
  const node = openDatabase(connect({ url: server.url, poolSize: 1 }, world.ctx.log));
  onTestFinished(() => disconnect(node));
  const shardOf = `select shard_name($1, get_shard_id_for_distribution_column($1::regclass, $2::text)) as name`;
  const tableOf = async (table) => (await world.ctx.db.sql(shardOf, [`teslim.${table}`, endpoint.appId]))[0].name;
  await node.pool.query('set citus.enable_manual_changes_to_shards = on');
  await node.pool.query('begin');
  const at = new Date(world.clock.now());
  await node.sql(
    `insert into ${await tableOf('message')} (app_id, id, kind, event_type, payload, created_at) values ($1, 'm', 'message', 'a', '{}', $2)`,
    [endpoint.appId, at],
  );
  await node.sql(
    `insert into ${await tableOf('pending_delivery')} (app_id, id, endpoint_id, message_id, kind, event_type, origin, track, due_at, created_at)
     values ($1, gen_random_uuid(), $2, 'm', 'message', 'a', 'publish', 'first', $3, $3)`,
    [endpoint.appId, endpoint.id, at],
  );
  await node.pool.query(`prepare transaction 'citus_left_by_a_crash'`);
  const inDoubt = `select from pg_prepared_xacts where prepared < now() - interval '1 s'`;
  await expect.poll(() => node.sql(inDoubt)).toHaveLength(1);
  for (let sweeps = 0; sweeps < 3; sweeps++) await world.jump('20s').then(world.workers[0].sweep);

  await node.pool.query(`commit prepared 'citus_left_by_a_crash'`);
  await world.workers[0].sweep();
  await world.settle();
  expect(endpoint.requests).toHaveLength(1);
});
