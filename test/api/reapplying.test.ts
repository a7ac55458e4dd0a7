import { expect } from 'vitest';
import { test } from '@/test/support/world';
import { expectInvalid, secretOf, verifies } from './requests';

async function nextDelivery(world, endpoint) {
  await world.publish('order.created', {}, { app: endpoint.appId });
  await world.settle();
  return endpoint.requests.at(-1);
}

test('a PUT that does not name `disabled` leaves a disabled endpoint silent', async ({ world }) => {
  const endpoint = await world.endpoint({ disabled: true });
  for (const fields of [{}, { disabled: null }]) {
    expect((await world.succeed('PUT', endpoint.path, { url: endpoint.url, ...fields })).disabled).toBe(true);
    expect(await nextDelivery(world, endpoint)).toBeUndefined();
  }
  await world.succeed('PUT', endpoint.path, { url: endpoint.url, disabled: false });
  expect(await nextDelivery(world, endpoint)).toBeDefined();
});

test('one PUT sets up an endpoint with its secret and headers, and a second changes nothing', async ({ world }) => {
  const receiver = await world.endpoint({ filterTypes: ['other'] });
  const path = `/app/${receiver.appId}/endpoint/pos`;
  const body = { url: receiver.url, secret: secretOf(1), headers: { 'X-Shop': 'lale' } };
  const created = await world.succeed('PUT', path, body);
  await world.advance('1s');
  expect(await world.succeed('PUT', path, body)).toEqual(created);
  expect((await world.succeed('GET', `${path}/history`)).data).toMatchObject([{ action: 'created' }]);

  await world.succeed('PUT', path, { url: receiver.url });
  const kept = await nextDelivery(world, receiver);
  expect([verifies(world, secretOf(1), kept), kept.headers['x-shop']]).toEqual([true, 'lale']);

  await world.succeed('PUT', path, { ...body, secret: secretOf(2), headers: { 'X-Branch': '7' } });
  const changed = await nextDelivery(world, receiver);
  expect(verifies(world, secretOf(2), changed)).toBe(true);
  expect([changed.headers['x-shop'], changed.headers['x-branch']]).toEqual([undefined, '7']);

  expectInvalid(
    await world.api('PUT', path, { ...body, description: 'New', headers: { Host: 'a' } }),
    'body.headers.Host',
  );
  expect((await world.succeed('GET', path)).description).toBe('');
});

test('a PUT with either secret of a rotation leaves its overlap running', async ({ world }) => {
  const endpoint = await world.endpoint({ secret: secretOf(1) });
  await world.succeed('POST', `${endpoint.path}/secret/rotate`, { key: secretOf(2) });
  const rotated = await world.succeed('GET', `${endpoint.path}/secret`);
  for (const secret of [secretOf(1), secretOf(2)]) {
    await world.succeed('PUT', endpoint.path, { url: endpoint.url, secret });
    expect(await world.succeed('GET', `${endpoint.path}/secret`)).toEqual(rotated);
    const request = await nextDelivery(world, endpoint);
    expect([1, 2].map((filler) => verifies(world, secretOf(filler), request))).toEqual([true, true]);
  }
});

test("a PATCH's `headers` changes only the headers that it names", async ({ world }) => {
  const { path } = await world.endpoint({ headers: { 'X-A': '1', 'X-B': '2' } });
  await world.succeed('PATCH', path, { headers: { 'x-b': null, 'X-C': '3' } });
  expect((await world.succeed('GET', `${path}/headers`)).headers).toEqual({ 'X-A': '1', 'X-C': '3' });
});

test('a PUT by id keeps the uid that other programs find the row by, and a PATCH can clear it', async ({ world }) => {
  const app = await world.app({ uid: 'lale' });
  const endpoint = await world.endpoint({ app, uid: 'pos' });
  for (const [path, body, uid] of [
    [endpoint.path, { url: endpoint.url }, 'pos'],
    [`/app/${app.id}`, { name: 'Lale' }, 'lale'],
  ]) {
    expect((await world.succeed('PUT', path, body)).uid).toBe(uid);
    expect((await world.succeed('PUT', path, { ...body, uid: null })).uid).toBe(uid);
    expect((await world.succeed('PATCH', path, { uid: null })).uid).toBeNull();
  }
});

test('a PUT leaves an event type archived, and may repeat its name but not change it', async ({ world }) => {
  const path = '/event-type/order.created';
  const body = { name: 'order.created', description: 'An order' };
  await world.succeed('PUT', path, body);
  await world.succeed('DELETE', path);
  expect(await world.succeed('PUT', path, body)).toMatchObject({ archived: true });
  expect(await world.succeed('PUT', path, { ...body, archived: false })).toMatchObject({ archived: false });
  for (const method of ['PUT', 'PATCH'])
    expectInvalid(await world.api(method, path, { ...body, name: 'order.made' }), 'body.name', 'cannot be renamed');
});

test('a POST that brings back an archived event type keeps what it does not name', async ({ world }) => {
  const kept = { schemas: { 1: { examples: [{ id: 1 }] } }, groupName: 'Orders' };
  await world.succeed('POST', '/event-type', { name: 'a', description: 'Old', archived: true, ...kept });
  expect(await world.succeed('POST', '/event-type', { name: 'a', description: 'New', schemas: null })).toMatchObject({
    ...kept,
    description: 'New',
    archived: false,
  });
});
