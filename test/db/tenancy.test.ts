import { expect } from 'vitest';
import { setScript } from '@/test/shaping/fixture';
import { test } from '@/test/support/world';

const OWNED = `
  select table_name as name from information_schema.columns join information_schema.tables using (table_schema, table_name)
  where table_schema = 'teslim' and table_type = 'BASE TABLE' and column_name = 'endpoint_id' order by 1`;

/** An endpoint with a row in every table that can name one. */
async function furnish(world) {
  const endpoint = await world.endpoint({ policy: 'muditapos', answers: [200, 500] });
  await world.succeed('PUT', `/app/${endpoint.appId}/hook/accept`, {
    endpointId: endpoint.id,
    kind: 'gate',
    failMode: 'open',
  });
  await setScript(world, endpoint, 'webhook.method = "PUT"');
  for (const n of [1, 2]) {
    await world.publish('order.created', { n }, { app: endpoint.appId });
    await world.settle();
  }
  await world.succeed('POST', `${endpoint.path}/recover`, {});
  await world.ctx.db.prisma.expiry.create({ data: { appId: endpoint.appId, endpointId: endpoint.id } });
  await world.settle();
  await world.succeed('POST', '/retraction', { eventTypes: ['order.created'], dryRun: true });
  await world.settle();
  await world.ctx.db.prisma.hastening.create({
    data: { appId: endpoint.appId, endpointId: endpoint.id, cursor: '', until: '' },
  });
  await world.ctx.db.prisma.certificateExpiry.create({
    data: { appId: endpoint.appId, endpointId: endpoint.id, fingerprint: '', subject: '', expiresAt: new Date(0) },
  });
  await world.succeed('PATCH', endpoint.path, { paused: true });
  return endpoint;
}

test('the database refuses a row that points into another application', async ({ world }) => {
  const ours = await furnish(world);
  const theirs = await world.endpoint({ app: (await world.app()).id, answers: 500 });
  const message = await world.publish('order.created', {}, { app: theirs.appId });
  await world.settle();
  const { sql } = world.ctx.db;
  const [delivery] = await sql('select id from teslim.delivery where app_id = $1', [theirs.appId]);
  const point = (table, column, id) =>
    sql(`update teslim.${table} set ${column} = $2 where app_id = $1`, [ours.appId, id]).then(
      () => 'accepted',
      ({ code }) => code,
    );

  const tables = (await sql(OWNED)).map(({ name }) => name);
  expect(tables).toEqual(expect.arrayContaining(['pending_delivery', 'finished_delivery', 'separate_attempt', 'lane']));
  for (const [table, column, id] of [
    ...tables.map((name) => [name, 'endpoint_id', theirs.id]),
    ['pending_delivery', 'message_id', message.id],
    ['finished_delivery', 'message_id', message.id],
    ['separate_attempt', 'delivery_id', delivery.id],
  ]) {
    expect(await point(table, column, id), `${table}.${column}`).toBe('23503');
  }
});

test('every unique key of an endpoint’s rows starts with its application', async ({ world }) => {
  const keys = await world.ctx.db.sql(`
    select indexrelid::regclass::text as name, pg_get_indexdef(indexrelid, 1, true) as first from pg_index
    where indisunique and indrelid in (
      select ('teslim.' || name)::regclass from ((${OWNED}) union values ('endpoint'), ('message'), ('numbering'), ('cap')) as tables)`);
  expect(keys.length).toBeGreaterThan(10);
  expect(keys.filter(({ first }) => first !== 'app_id')).toEqual([]);
});
