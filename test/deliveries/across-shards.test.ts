import { expect } from 'vitest';
import { recoverAll } from '@/lib/recoveries/recover-all';
import { addPerson } from '@/test/support/people';
import { seedDeliveries } from '@/test/support/seed';
import { test } from '@/test/support/world';

// On a cluster, eight applications are in several shards, whose answers have to be merged.
const APPLICATIONS = 8;

async function pagedIds(world, path, as?) {
  const ids = [];
  for (let page = { iterator: '', done: false, data: [] }; !page.done;) {
    const { status, body, text } = await world.api('GET', `${path}&limit=2&iterator=${page.iterator}`, undefined, as);
    expect(status, text).toBe(200);
    page = body;
    expect(ids.push(...page.data.map(({ id }) => id))).toBeLessThanOrEqual(APPLICATIONS);
  }
  return ids;
}

async function memberOf(world, [first, ...others]: string[]) {
  const { id: userId, as } = await addPerson(world, 'developer', { app: { id: first } });
  const data = others.map((appId) => ({ appId, userId, readOnly: true, createdAt: new Date() }));
  await world.ctx.db.prisma.member.createMany({ data });
  return as;
}

test('applications with an endpoint, or with an enabled one, are paged in order', async ({ world }) => {
  await world.stopWorkers();
  const ids = [];
  for (let made = 0; made < APPLICATIONS; made++) ids.push((await world.app()).id);
  const pick = (...places) => places.map((place) => ids[place]);
  for (const place of [0, 1, 2, 4, 5, 6, 7])
    await world.endpoint({ app: ids[place], disabled: [1, 6].includes(place) });
  await world.succeed('DELETE', (await world.endpoint({ app: ids[3] })).path);
  await world.succeed('DELETE', `/app/${ids[4]}`);

  const [any, enabled] = ['no', 'disabled'].map((kind) => `/app?exclude_apps_with_${kind}_endpoints=true`);
  expect(await pagedIds(world, `${any}&order=descending`)).toEqual(pick(7, 6, 5, 2, 1, 0));
  expect(await pagedIds(world, `${enabled}&order=ascending`)).toEqual(pick(0, 2, 5, 7));
  const as = await memberOf(world, pick(0, 1, 3, 5, 7));
  expect(await pagedIds(world, `${enabled}&order=descending`, as)).toEqual(pick(7, 5, 0));
});

test('recoveries everywhere start in order, and are listed and found as the caller may see them', async ({ world }) => {
  await world.stopWorkers();
  const from = world.ctx.clock.now() - 1000;
  const endpoints = [];
  for (let made = 0; made < APPLICATIONS; made++) {
    endpoints.push(await world.endpoint());
    await seedDeliveries(world.ctx.db.sql, endpoints[made], { count: made + 1, from, status: 'dead' });
  }
  expect(await recoverAll(world.ctx, { since: new Date(from), activate: false, actor: 'test' })).toMatchObject(
    endpoints.map(({ appId, id }, place) => ({ appId, endpointId: id, outcome: 'started', total: place + 1 })),
  );
  const ids = [];
  for (const { path } of endpoints) ids.push((await world.succeed('GET', `${path}/recovery`)).data[0].id);
  const pick = (...places) => places.map((place) => ids[place]);
  await world.succeed('POST', `${endpoints[2].path}/recovery/${ids[2]}/cancel`);
  await world.succeed('DELETE', endpoints[5].path);

  expect(await pagedIds(world, '/background-task?order=ascending')).toEqual(pick(0, 1, 2, 3, 4, 6, 7));
  expect(await pagedIds(world, '/background-task?status=running')).toEqual(pick(7, 6, 4, 3, 1, 0));
  expect(await pagedIds(world, '/background-task?status=finished&task=endpoint.recover')).toEqual(pick(2));
  expect(await pagedIds(world, '/background-task?task=endpoint.replay')).toEqual([]);
  const own = [0, 3, 5, 6].map((place) => endpoints[place].appId);
  const as = await memberOf(world, own);
  expect(await pagedIds(world, '/background-task?', as)).toEqual(pick(6, 3, 0));

  const statuses = (caller?) =>
    Promise.all(ids.map(async (id) => (await world.api('GET', `/background-task/${id}`, undefined, caller)).status));
  expect(await statuses()).toEqual([200, 200, 200, 200, 200, 404, 200, 200]);
  expect(await statuses(as)).toEqual([200, 404, 404, 200, 404, 404, 200, 404]);
  expect((await world.api('GET', `${endpoints[0].path}/recovery/${ids[1]}`)).status).toBe(404);
});
