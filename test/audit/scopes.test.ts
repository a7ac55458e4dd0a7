import { expect } from 'vitest';
import { ANONYMOUS, make, PASSWORD, statusOf, tokenOf } from '@/test/access/calls';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';

const message = { eventType: 'order.created', payload: {} };

test('a key for one application publishes there, by id or uid, and nowhere else', async ({ world }) => {
  const [own, other] = [await world.app({ uid: 'own' }), await world.app({ uid: 'other' })];
  const key = await make(world, '/key', { name: 'Orders', scopes: ['publish'], appId: 'own' });
  expect(key).toMatchObject({ scopes: ['publish'], appId: own.id });
  expect((await world.succeed('GET', `/app/${own.id}/token`)).data).toEqual([]);
  const as = { token: key.token };
  const names = [own.id, 'own', other.id, 'other', 'nobody'];
  const statuses = [];
  for (const name of names) statuses.push(await statusOf(world, 'POST', `/app/${name}/msg`, as, message));
  expect(statuses).toEqual([202, 202, 404, 404, 404]);

  const messages = names.map((appId) => ({ ...message, appId, application: { name: 'Made', uid: appId } }));
  const whole = await world.api('POST', '/msg/batch', { messages }, as);
  expect([whole.status, whole.body.loc]).toEqual([404, ['body', 'messages', 2, 'appId']]);
  const { data } = await make(world, '/msg/batch?partial=true', { messages }, as);
  expect(data.map(({ error }) => error?.reason)).toEqual([undefined, undefined, ...Array(3).fill('no-application')]);
  expect(await world.ctx.db.prisma.message.groupBy({ by: 'appId', _count: true })).toEqual([
    { appId: own.id, _count: 4 },
  ]);

  // The name goes to another application, and the key stays with its own.
  await world.succeed('PATCH', `/app/${own.id}`, { uid: 'renamed' });
  await world.succeed('PATCH', `/app/${other.id}`, { uid: 'own' });
  expect(await statusOf(world, 'POST', '/app/own/msg', as, message)).toBe(404);
  await world.succeed('DELETE', `/app/${own.id}`);
  expect(await statusOf(world, 'GET', '/me', as)).toBe(401);
  await world.settle();
  expect((await world.succeed('GET', '/key')).data).toEqual([]);
});

test('a scoped key makes no application by bringing one along', async ({ world }) => {
  await world.app({ uid: 'own' });
  const as = { token: (await make(world, '/key', { name: 'Orders', scopes: ['publish', 'portal-access'] })).token };
  for (const [uid, allowed] of [
    ['own', true],
    ['new', false],
  ]) {
    const application = { name: 'Made', uid };
    for (const [path, body] of [
      [`/app/${uid}/msg`, { ...message, application }],
      ['/msg/batch', { messages: [{ ...message, appId: uid, application }] }],
      [`/auth/app-portal-access/${uid}`, { application }],
    ]) {
      const answer = await world.api('POST', path, body, as);
      expect(answer.body.reason, path).toBe(allowed ? undefined : 'scoped-key-makes-no-application');
    }
  }
  expect((await world.succeed('GET', '/app')).data).toMatchObject([{ name: 'Lale Lokantası' }]);
});

test("a scoped key's portal link stays in its application, lets nobody else in, and ends with the key", async ({
  world,
}) => {
  const [own, other] = [await world.app(), await world.app()];
  const key = await make(world, '/key', { name: 'Shop', scopes: ['portal-access'], appId: own.id });
  expect(await statusOf(world, 'POST', `/auth/app-portal-access/${other.id}`, { token: key.token }, {})).toBe(404);
  const as = { token: (await make(world, `/auth/app-portal-access/${own.id}`, {}, { token: key.token })).token };
  expect(await statusOf(world, 'GET', `/app/${own.id}/endpoint`, as)).toBe(200);
  expect(await statusOf(world, 'GET', `/app/${other.id}/endpoint`, as)).toBe(404);
  for (const path of [`/app/${own.id}/msg`, `/app/${own.id}/token`, `/auth/app-portal-access/${own.id}`])
    expect(await statusOf(world, 'POST', path, as, {}), path).toBe(403);
  await world.succeed('DELETE', `/key/${key.id}`);
  expect(await statusOf(world, 'GET', '/me', as)).toBe(401);
});

test('a key that could be taken for a wider or a narrower one is refused', async ({ world }) => {
  const { id } = await world.app();
  for (const [fields, field] of [
    [{ scopes: [] }, 'scopes'],
    [{ scopes: ['write'] }, 'scopes'],
    [{ scopes: ['metrics'], appId: id }, 'scopes'],
    [{ appId: ' ' }, 'appId'],
    [{ appId: 'nobody' }, 'appId'],
  ]) {
    const { body } = await world.api('POST', '/key', { name: 'Orders', ...fields });
    expect((body.loc ?? body.detail[0].loc)[1], JSON.stringify(fields)).toBe(field);
  }
  expect((await world.succeed('GET', '/key')).data).toEqual([]);
});

test('an operator who is made read-only loses what they made, and one can be invited so', async ({ world }) => {
  const operator = await addPerson(world, 'operator');
  const [kept, lost] = [
    await make(world, '/key', { name: 'Kept' }, operator.as),
    await make(world, '/key', { name: 'Lost' }, operator.as),
  ];
  const set = (body, as?) => statusOf(world, 'PATCH', `/user/${operator.id}`, as, body);
  expect(await set({ readOnly: true }, operator.as)).toBe(409);
  expect(await statusOf(world, 'POST', '/admin/operator', {}, { email: operator.email, readOnly: true })).toBe(409);
  expect(await set({ readOnly: true, keep: [kept.id] })).toBe(200);
  expect([await statusOf(world, 'GET', '/me', kept), await statusOf(world, 'GET', '/me', lost)]).toEqual([200, 401]);
  expect(await set({ readOnly: false }, operator.as)).toBe(403);
  expect((await make(world, '/admin/operator', { email: operator.email })).readOnly).toBe(true);
  await set({ readOnly: false });
  await make(world, '/app', { name: 'Again' }, operator.as);

  const { url } = await make(world, '/invitation', { email: 'audit@example.com', readOnly: true });
  await make(world, '/auth/invitation/sign-up', { token: tokenOf(url), password: PASSWORD }, ANONYMOUS);
  expect((await world.succeed('GET', '/user?q=audit')).data).toMatchObject([{ operator: true, readOnly: true }]);
  const { id } = await addPerson(world, null);
  expect((await world.api('PATCH', `/user/${id}`, { readOnly: true })).body.reason).toBe('not-an-operator');
});
