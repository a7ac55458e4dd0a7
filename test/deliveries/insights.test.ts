import { expect } from 'vitest';
import { DAY_MS } from '@/policy/time';
import { seedDeliveries } from '@/test/support/seed';
import { publishMany } from '@/test/support/deliveries';
import { test } from '@/test/support/world';
import { get, minutesFromNow, publish } from './calls';

test('the overview, the chart and the stats agree with what happened', async ({ world }) => {
  const app = await world.app({ policy: 'muditapos' });
  const well = await world.endpoint({ app: app.id, answers: [502, 200] });
  const down = await world.endpoint({ app: app.id, answers: 500 });
  await publishMany(world, well, 2);
  await world.advance('2h');
  await publish(world, well);
  await world.settle();
  const now = minutesFromNow(world, 0);

  const overview = await get(world, `/app/${app.id}/overview`);
  expect(overview).toMatchObject({
    totals: { attempts: 11, failures: 8, succeeded: 3, firstTry: 2, dead: 2 },
    pending: { count: 1, exact: true },
    oldestPendingAt: now,
    cap: [],
    endpoints: [
      { endpointId: down.id, state: 'failing', lastSuccessAt: null, missed: { count: 2, exact: true } },
      { endpointId: well.id, state: 'healthy', lastSuccessAt: now, missed: { count: 0 } },
    ],
  });
  expect(overview.endpoints[0].sparkline).toHaveLength(24);
  expect(overview.endpoints[0].sparkline.at(-1)).toEqual({ attempts: 1, failures: 1 });

  const byResult = async (query: string) => {
    const sums: Record<string, number> = {};
    for (const row of (await get(world, `/app/${app.id}/chart?${query}`)).data)
      sums[row.result] = (sums[row.result] ?? 0) + row.attempts;
    return sums;
  };
  expect(await byResult('')).toEqual({ 200: 3, 500: 7, 502: 1 });
  expect(await byResult(`endpoint_id=${well.id}&after=${minutesFromNow(world, -1)}`)).toEqual({ 200: 1 });
  expect(await get(world, `${down.path}/stats`)).toEqual({ success: 0, fail: 2, pending: 0, sending: 1, canceled: 0 });
});

test('the overview shows the use of the cap, and says when it stopped counting', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'restomenum' });
  await seedDeliveries(world.ctx.db.sql, endpoint, {
    count: 1100,
    from: world.ctx.clock.now() - DAY_MS,
    status: 'dead',
  });
  await publishMany(world, endpoint, 70, 'product.updated');
  await world.settle();

  expect(await get(world, `/app/${endpoint.appId}/overview`)).toMatchObject({
    cap: [
      { capClass: 'bulk', perMinute: 60, used: 60, delayed: 10 },
      { capClass: 'standard', perMinute: 120, used: 0, delayed: 0 },
    ],
    endpoints: [{ missed: { count: 1000, exact: false } }],
  });
  expect((await get(world, `${endpoint.path}/missed?up_to=2000`)).missed).toEqual({
    count: 1100,
    exact: true,
    expired: 0,
  });
});

test('applications are listed worst first, and the backlog names who waits and who works', async ({ world }) => {
  const add = async (name: string, fields?: object) => {
    const { id } = await world.app({ name: `x ${name}` });
    if (fields) await publishMany(world, await world.endpoint({ app: id, ...fields }), 2);
    return id;
  };
  await add('Empty');
  const own = await add('calm', {});
  await add('paused', { paused: true });
  await add('failing', { answers: 500 });
  await add('off', { disabled: true });
  await world.settle();

  const rows = (page: { data: Record<string, unknown>[] }) => page.data.map(({ name, state }) => `${name}: ${state}`);
  const first = await get(world, '/overview/application?q=X+&limit=4');
  expect(rows(first)).toEqual(['x off: disabled', 'x failing: failing', 'x paused: paused', 'x calm: healthy']);
  expect(first.data[1]).toMatchObject({ endpoints: 1, unwell: 1, pending: { count: 2 }, totals: { failures: 2 } });
  expect(rows(await get(world, `/overview/application?q=x&iterator=${first.iterator}`))).toEqual(['x Empty: null']);
  const { token } = (await world.api('POST', `/auth/app-portal-access/${own}`)).body;
  expect(rows((await world.api('GET', '/overview/application', undefined, { token })).body)).toEqual([
    'x calm: healthy',
  ]);

  expect(await get(world, '/overview/backlog')).toMatchObject({
    pending: { count: 4, exact: true },
    endpointsByState: { healthy: 1, failing: 1, paused: 1, disabled: 1, open: 0 },
    endpoints: [{ appName: 'x paused' }, { appName: 'x failing' }],
    workers: [{ host: expect.any(String) }],
  });
});
