// The cheap ways to an answer must give the right one.
import fc from 'fast-check';
import { expect } from 'vitest';
import { sumUpCensus } from '@/lib/insights/census';
import { renderMetrics } from '@/lib/monitoring/render-metrics';
import { fold } from '@/policy/fold';
import { DAY_MS, HOUR_MS } from '@/policy/time';
import { get } from '@/test/deliveries/calls';
import { publishMany, tallyOf } from '@/test/support/deliveries';
import { seedDeliveries } from '@/test/support/seed';
import { test } from '@/test/support/world';

/** Every row, read forwards. Going back from the last page gives the same. */
async function allPages(world, path, nameOf) {
  const pages = [await get(world, path)];
  while (!pages.at(-1).done) pages.push(await get(world, `${path}&iterator=${pages.at(-1).iterator}`));
  const back = [pages.at(-1)];
  while (back.length < pages.length) back.unshift(await get(world, `${path}&iterator=${back[0].prevIterator}`));
  const [names, backNames] = [pages, back].map((each) => each.flatMap(({ data }) => data.map(nameOf)));
  expect(backNames).toEqual(names);
  return names;
}

test('a rare old message is found by its tag, channel or type, in its own application alone', async ({ world }) => {
  const [other, app] = [await world.app(), await world.app()];
  const rare = { tags: ['rare'], channels: ['far'] };
  await world.publish('refund.issued', {}, { ...rare, app: other.id });
  const filler = { appId: app.id, eventType: 'order.created', payload: {}, tags: ['far'], channels: ['rare'] };
  const ids = [];
  for (const fillers of [0, 0, 0, 500, 200, 0]) {
    if (fillers > 0) await world.succeed('POST', '/msg/batch', { messages: Array(fillers).fill(filler) });
    else ids.unshift((await world.publish(ids.length === 1 ? 'order.lost' : 'refund.issued', {}, rare)).id);
  }
  const found = (query) => allPages(world, `/app/${app.id}/msg?limit=2&${query}`, ({ id }) => id);
  for (const query of ['tag=rare', 'channel=far', 'tag=rare&channel=far', 'event_types=refund.issued,order.lost'])
    expect(await found(query), query).toEqual(ids);
  expect(await found('tag=rare&event_types=order.lost')).toEqual([ids[2]]);
  for (const query of ['tag=none', 'tag=rare&channel=rare', 'tag=rare&event_types=order.created', 'event_types=none'])
    expect(await found(query), query).toEqual([]);
});

test('applications stay worst first and by name through changes of health and of name, and a search finds the last', async ({
  world,
}) => {
  const add = async (name, fields?) => world.endpoint({ app: await world.app({ name }), ...fields });
  const [paused, off] = [await add('Şube 10', { paused: true }), await add('Zümrüt', { disabled: true })];
  await world.endpoint({ app: off.appId, paused: true });
  await add('Şube 9', { paused: true });
  for (const name of ['Çınar', 'İnci', 'Dut', 'ılık', 'cam', 'École', 'Ωμέγα']) await world.app({ name });
  const names = (query = '') => allPages(world, `/overview/application?limit=2&${query}`, ({ name }) => name);
  expect(await names()).toEqual([
    'Zümrüt',
    'Şube 9',
    'Şube 10',
    'cam',
    'Çınar',
    'Dut',
    'École',
    'ılık',
    'İnci',
    'Ωμέγα',
  ]);

  await world.succeed('PATCH', `/app/${paused.appId}`, { name: 'Sahil' });
  await world.succeed('DELETE', off.path);
  expect((await names()).slice(0, 4)).toEqual(['Sahil', 'Şube 9', 'Zümrüt', 'cam']);
  await world.succeed('PATCH', paused.path, { paused: false });
  expect((await names()).slice(-2)).toEqual(['Sahil', 'Ωμέγα']);

  await world.ctx.db.sql(`
    insert into teslim.application (id, name, environment, policy, policy_since, created_at, updated_at)
    select 'app_' || n, 'Ada ' || n, 'sandbox', 'standard', now(), now(), now() from generate_series(1, 300) n`);
  const searches = {
    ÇINAR: ['Çınar'],
    cinar: [],
    ΩΜΕΓΑ: ['Ωμέγα'],
    ÉC: ['École'],
    'a 300': ['Ada 300'],
    [paused.appId]: ['Sahil'],
    "'&!": [],
  };
  for (const [q, expected] of Object.entries(searches))
    expect(await names(`q=${encodeURIComponent(q)}`), q).toEqual(expected);
});

test('the index of names takes a text in any case for the same letters', async ({ world }) => {
  const letter = fc.integer({ min: 0x20, max: 0x17f }).map((code) => String.fromCodePoint(code));
  const others = fc.constantFrom(...'ẞﬁΣςσΐΆᾳЙйЁёЯЂђԱա店\u0307\u0301');
  const texts = fc.sample(fc.string({ unit: fc.oneof(letter, others) }), { seed: 1, numRuns: 2000 });
  const differing = await world.ctx.db.sql(
    `select * from unnest($1::text[], $2::text[]) as pair(text, folded) where teslim.searched_letters(text) <> teslim.searched_letters(folded)`,
    [texts, texts.map(fold)],
  );
  expect(differing).toEqual([]);
});

test('the counts by policy and by state follow every change, before and after they are summed up', async ({
  world,
}) => {
  const first = await world.endpoint({ policy: 'svix' });
  const own = await world.endpoint({ app: first.appId, policy: 'iletiniz', paused: true });
  const [gone, moved] = [await world.endpoint({ app: first.appId }), await world.endpoint({ app: first.appId })];
  const second = await world.endpoint({ policy: 'svix', disabled: true });
  await world.succeed('DELETE', gone.path);
  await world.succeed('PATCH', moved.path, { policy: 'standard' });
  await world.succeed('PATCH', `/app/${first.appId}`, { policy: 'restomenum' });
  await world.succeed('DELETE', `/app/${second.appId}`);
  await world.succeed('PATCH', own.path, { disabled: true });
  await world.settle();
  for (let round = 0; round < 2; round++) {
    const reach = (await get(world, '/overview/policy')).data.filter(
      ({ endpoints, applications }) => endpoints || applications,
    );
    expect(reach.map(({ name, applications, endpoints }) => [name, applications, endpoints])).toEqual([
      ['iletiniz', 0, 1],
      ['restomenum', 1, 3],
      ['standard', 0, 1],
    ]);
    expect(await get(world, '/overview/backlog')).toMatchObject({
      endpointsByState: { healthy: 2, paused: 0, disabled: 1 },
      unconfirmed: 2,
      unconfirmedExact: true,
    });
    await Promise.all([sumUpCensus(world.ctx), sumUpCensus(world.ctx)]);
  }
  expect(await world.ctx.db.prisma.census.count()).toBe(6);
});

test('the endpoints in a state are paged with those that wait first', async ({ world }) => {
  const endpoints = [];
  for (let n = 0; n < 5; n++) endpoints.push(await world.endpoint({ paused: true }));
  await world.endpoint();
  for (const n of [3, 1, 4]) await publishMany(world, endpoints[n], 1);
  const order = (query) =>
    allPages(world, `/overview/endpoint?${query}`, (row) => endpoints.findIndex(({ id }) => id === row.endpointId));
  for (const limit of [1, 2]) expect(await order(`state=paused&limit=${limit}`)).toEqual([3, 1, 4, 0, 2]);
  expect(await order('limit=2')).toEqual([3, 1, 4]);
});

test('a backlog too large to count is estimated, and every answer says so', async ({ world }) => {
  const [deep, shallow] = [await world.endpoint({ paused: true }), await world.endpoint({ paused: true })];
  await world.stopWorkers();
  const { sql } = world.ctx.db;
  const now = world.clock.now();
  await seedDeliveries(sql, shallow, { count: 3, from: now - DAY_MS, dueAt: now });
  await seedDeliveries(sql, deep, { count: 12_000, from: now - HOUR_MS, dueAt: now });
  for (const client of await Promise.all(
    Array.from({ length: world.ctx.db.pool.totalCount }, () => world.ctx.db.pool.connect()),
  ))
    await client.query('select pg_stat_force_next_flush()').finally(() => client.release());

  const about = { count: 5000, exact: false, estimate: expect.closeTo(12_000, -3) };
  const endpoints = [
    { endpointId: deep.id, pending: about },
    { endpointId: shallow.id, pending: { count: 3, exact: true } },
  ];
  // A cluster's nodes report their counts of rows a little later.
  await expect
    .poll(() => get(world, '/overview/backlog'))
    .toMatchObject({
      pending: about,
      oldestPendingAt: new Date(now - DAY_MS).toISOString(),
      endpoints,
    });
  expect((await get(world, '/overview/endpoint')).data).toMatchObject(endpoints.toReversed());
  expect(await get(world, `${deep.path}/stats`)).toMatchObject({
    sending: about.estimate,
    pending: 0,
    estimated: true,
  });
  expect(await get(world, `${shallow.path}/stats`)).toEqual({
    success: 0,
    fail: 0,
    pending: 0,
    sending: 3,
    canceled: 0,
  });
  const [, backlog] = /^teslim_backlog_deliveries (\d+)$/m.exec(await renderMetrics(world.ctx));
  expect(Number(backlog)).toEqual(about.estimate);
});

test('missed, the trace and admin recover stop at their bounds, say so, and go further when asked', async ({
  world,
}) => {
  const endpoint = await world.endpoint();
  await world.stopWorkers();
  const from = world.clock.now() - DAY_MS;
  await seedDeliveries(world.ctx.db.sql, endpoint, { count: 1100, from, status: 'dead' });
  expect((await get(world, `${endpoint.path}/missed`)).missed).toMatchObject({ count: 1000, exact: false });
  expect((await get(world, `${endpoint.path}/missed?up_to=20000`)).missed).toMatchObject({ count: 1100, exact: true });
  expect((await world.api('GET', `${endpoint.path}/missed?up_to=20001`)).status).toBe(422);
  const traces = await Promise.all(['?up_to=100', ''].map((query) => get(world, `${endpoint.path}/trace${query}`)));
  expect(traces.map(({ cut, deliveries }) => [cut, deliveries.length])).toEqual([
    [true, 100],
    [false, 1100],
  ]);
  expect((await world.succeed('POST', '/admin/recover', { since: new Date(from) })).data).toMatchObject([
    { endpointId: endpoint.id, outcome: 'started', total: 1000, more: true },
  ]);
});

test('Retry now answers after its first thousand, and the rest follow even if its job is lost', async ({ world }) => {
  const endpoint = await world.endpoint();
  await world.stopWorkers();
  const { sql } = world.ctx.db;
  const now = world.clock.now();
  await seedDeliveries(sql, endpoint, { count: 2100, from: now - HOUR_MS, dueAt: now + DAY_MS });
  expect(await world.succeed('POST', `${endpoint.path}/retry-now`)).toEqual({
    count: 1000,
    more: true,
    waitingFor: null,
  });
  await sql('delete from teslim_queue._private_jobs');
  await world.addWorker();
  await world.settle();
  expect(await tallyOf(world, endpoint)).toEqual({ succeeded: 2100 });
  expect(await world.ctx.db.prisma.hastening.count()).toBe(0);
});
