import { expect } from 'vitest';
import { EXPECTED_CALLER_HEADER } from '@/policy/access';
import { addPerson, followLink } from '@/test/support/people';
import { test } from '@/test/support/world';
import { make, statusOf } from './calls';

const makeLink = (world, app, fields = {}) => make(world, `/auth/app-portal-access/${app.id}`, fields);

test('a guest cannot list the members or rename the application', async ({ world }) => {
  const app = await world.app();
  const reader = await addPerson(world, 'read-only', { app });
  const link = await makeLink(world, app);
  for (const guest of [{ token: link.token }, (await followLink(world, link)).as]) {
    expect(await statusOf(world, 'GET', `/app/${app.id}/member`, guest)).toBe(403);
    expect(await statusOf(world, 'PATCH', `/app/${app.id}`, guest, { name: 'Mine' })).toBe(403);
  }
  expect(await statusOf(world, 'GET', `/app/${app.id}/member`, reader.as)).toBe(200);
});

test('portal links are listed, and one ends alone and only in its own application', async ({ world }) => {
  const [app, other] = [await world.app(), await world.app()];
  await makeLink(world, app, { expiry: 3600 });
  await world.jump('1h');
  const links = [await makeLink(world, app, { sessionId: 'ayse' }), await makeLink(world, app, { readOnly: true })];
  const guests = await Promise.all(links.map((link) => followLink(world, link)));
  await statusOf(world, 'GET', '/me', guests[0].as);
  const path = `/auth/app/${app.id}/portal-link`;
  const { data } = await world.succeed('GET', path);
  expect(data).toMatchObject([
    { sessionId: null, readOnly: true, lastUsedAt: null },
    { sessionId: 'ayse', readOnly: false, lastUsedAt: new Date(world.clock.now()).toISOString() },
  ]);

  const token = await make(world, `/app/${app.id}/token`, { name: 'Deploy' });
  const end = (at) => statusOf(world, 'DELETE', at, {});
  expect([await end(`/auth/app/${other.id}/portal-link/${data[1].id}`), await end(`${path}/${token.id}`)]).toEqual([
    404, 404,
  ]);
  expect([await end(`${path}/${data[1].id}`), await end(`${path}/${data[1].id}`)]).toEqual([204, 404]);
  const [ended, staying] = await Promise.all(guests.map(({ as }) => world.api('GET', '/me', undefined, as)));
  expect([ended.status, ended.body.reason, staying.status]).toEqual([401, 'guest-link-ended', 200]);
});

test("a call that expects another caller than its cookie's does nothing", async ({ world }) => {
  const app = await world.app();
  const [shown, actual] = [await addPerson(world, 'developer', { app }), await addPerson(world, 'developer', { app })];
  const expecting = ({ id }) => ({ token: null, headers: { ...actual.as.headers, [EXPECTED_CALLER_HEADER]: id } });
  const ask = (person) => world.api('POST', `/app/${app.id}/token`, { name: 'Deploy' }, expecting(person));
  expect(await ask(shown)).toMatchObject({ status: 401, body: { reason: 'other-sign-in' } });
  expect((await ask(actual)).status).toBe(201);
  expect((await world.succeed('GET', `/app/${app.id}/token`)).data).toHaveLength(1);
});
