import { describe, expect } from 'vitest';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { expectInvalid, secretOf, verifies } from './requests';

async function nextDelivery(world, endpoint) {
  await world.publish('order.created', {}, { app: endpoint.appId });
  await world.settle();
  return endpoint.requests.at(-1);
}

describe('a URL', () => {
  test('is saved as people paste it, without being contacted', async ({ world }) => {
    const { id } = await world.app({ environment: 'sandbox' });
    const saved = {
      'https://a.example.company/h': 'https://a.example.company/h',
      'https://my_app.example.com/h': 'https://my_app.example.com/h',
      'https://şube.example/h': 'https://xn--ube-rza.example/h',
      'http://receiver:8080/h': 'http://receiver:8080/h',
      ' HTTPS://Example.com/h ': 'https://example.com/h',
      ['https://example.com/'.padEnd(2048, 'x')]: 'https://example.com/'.padEnd(2048, 'x'),
    };
    for (const [url, shown] of Object.entries(saved))
      expect(await world.api('POST', `/app/${id}/endpoint`, { url })).toMatchObject({
        status: 201,
        body: { url: shown },
      });
  });

  test('that is bad is refused with the cause, on every way of saving, and nothing is stored', async ({ world }) => {
    const app = `/app/${(await world.app({ environment: 'production' })).id}`;
    await world.api('POST', `${app}/endpoint`, { url: 'https://example.com/h', uid: 'kept' });
    const refused = {
      'example.com/h': 'needs https://',
      'http://example.com/h': 'Only a sandbox',
      'https://exa mple.com': 'not a valid URL',
      ['https://example.com/'.padEnd(2049, 'x')]: '2048 characters',
    };
    const ways = [
      ['POST', `${app}/endpoint`],
      ['PUT', `${app}/endpoint/kept`],
      ['PUT', `${app}/endpoint/new`],
      ['PATCH', `${app}/endpoint/kept`],
    ];
    for (const [url, cause] of Object.entries(refused))
      for (const [method, path] of ways)
        expectInvalid(await world.api(method, path, { url, description: 'x' }), 'body.url', cause);
    expect((await world.api('GET', `${app}/endpoint`)).body.data).toMatchObject([
      { url: 'https://example.com/h', description: '' },
    ]);
  });

  test('with credentials is sent as Basic auth, shown masked, and survives being saved back', async ({ world }) => {
    const endpoint = await world.endpoint();
    const edited = await world.api('PATCH', endpoint.path, { url: endpoint.url.replace('//', '//bob:p%40ss@') });
    expect(edited.body.url).toBe(endpoint.url.replace('//', '//***@'));
    await world.api('PUT', endpoint.path, { url: edited.body.url, description: 'Saved back' });

    expect((await nextDelivery(world, endpoint)).headers.authorization).toBe(`Basic ${btoa('bob:p@ss')}`);
    for (const path of [endpoint.path, `${endpoint.path}/history`])
      expect((await world.api('GET', path)).text).not.toMatch(/bob|p%40ss/);
  });

  test('in plain http keeps its application from becoming production', async ({ world }) => {
    const endpoint = await world.endpoint();
    const promote = () => world.api('PATCH', `/app/${endpoint.appId}`, { environment: 'production' });
    expectInvalid(await promote(), 'body.environment', endpoint.url);
    await world.api('DELETE', endpoint.path);
    expect((await promote()).body.environment).toBe('production');
  });
});

describe('a secret', () => {
  test('that is imported must look like one', async ({ world }) => {
    const { appId, path, url } = await world.endpoint();
    for (const secret of [`v1,${secretOf(1)}`, 'whsec_xyz!', '']) {
      expectInvalid(
        await world.api('POST', `/app/${appId}/endpoint`, { url, secret }),
        'body.secret',
        '"whsec_" followed by',
      );
      expectInvalid(
        await world.api('POST', `${path}/secret/rotate`, { key: secret }),
        'body.key',
        '"whsec_" followed by',
      );
    }
  });

  test('overlaps with the old one for a day after a rotation, or not at all', async ({ world }) => {
    const endpoint = await world.endpoint();
    const secrets = [endpoint.secret, secretOf(1), secretOf(2), secretOf(3)];
    const accepted = async () => {
      const request = await nextDelivery(world, endpoint);
      return secrets.map((secret) => verifies(world, secret, request));
    };
    const rotate = (body) => world.api('POST', `${endpoint.path}/secret/rotate`, body);

    await rotate({ key: secrets[1] });
    const overlapUntil = new Date(world.ctx.clock.now() + 86_400_000).toISOString();
    expect((await world.api('GET', `${endpoint.path}/secret`)).body).toEqual({ key: secrets[1], overlapUntil });
    expect(await accepted()).toEqual([true, true, false, false]);
    await world.advance('24h');
    expect(await accepted()).toEqual([false, true, false, false]);

    await rotate({ key: secrets[2] });
    await rotate({ key: secrets[3], gracePeriodSeconds: 0 });
    expect(await accepted()).toEqual([false, false, false, true]);
    expectInvalid(await rotate({ gracePeriodSeconds: 7 * 86_400 + 1 }), 'body.gracePeriodSeconds');
    for (let count = 0; count < 10; count++) expect((await rotate({})).status).toBe(204);
    expectInvalid(await rotate({}), 'body.gracePeriodSeconds', 'At most 10');
  });
});

test('custom headers are patched in any letter case, up to 32, and a secret one is never shown', async ({ world }) => {
  const endpoint = await world.endpoint({ headers: { 'X-Api-Key': 'hidden-value', 'X-Shop': 'a', 'X-Old': 'b' } });
  const path = `${endpoint.path}/headers`;
  await world.api('PATCH', path, { headers: { 'x-shop': 'lale', 'x-old': null } });
  expect((await world.api('GET', path)).body).toEqual({ headers: { 'x-shop': 'lale' }, sensitive: ['X-Api-Key'] });

  const many = (count) => ({ headers: Object.fromEntries(Array.from({ length: count }, (_, n) => [`x-${n}`, 'v'])) });
  expectInvalid(await world.api('PATCH', path, many(31)), 'body.headers', 'at most 32');
  expectInvalid(await world.api('PUT', path, { headers: { Host: 'a' } }), 'body.headers.Host', 'reserved');
  const { headers } = await nextDelivery(world, endpoint);
  expect([headers['x-api-key'], headers['x-shop'], headers['x-old']]).toEqual(['hidden-value', 'lale', undefined]);
  expect((await world.api('PATCH', path, many(30))).status).toBe(204);
});

test("a PUT resets the Svix settings that it omits, and keeps the uid and Teslim's own", async ({ world }) => {
  const extraSignature = { header: 'X-Sig', signed: '{body}', value: 'sha256={signature}', encoding: 'hex' };
  const own = { policy: 'iletiniz', format: 'svix', paused: true, ordered: true, maxConcurrency: 3 };
  const svix = {
    uid: 'u',
    description: 'd',
    filterTypes: ['a.*'],
    channels: ['c'],
    metadata: { k: 'v' },
    throttleRate: 5,
  };
  const { id } = await world.app();
  const url = 'https://example.com/h';
  const created = await world.api('POST', `/app/${id}/endpoint`, {
    url,
    ...own,
    ...svix,
    extraSignature: { ...extraSignature, secret: 'hush' },
  });
  expect(created.body).toMatchObject({ ...own, ...svix, health: { state: 'paused' } });

  const { body } = await world.api('PUT', `/app/${id}/endpoint/${created.body.id}`, { url });
  expect(body).toMatchObject({
    ...own,
    uid: 'u',
    description: '',
    filterTypes: null,
    channels: null,
    throttleRate: null,
  });
  expect([body.metadata, body.extraSignature]).toEqual([{}, { ...extraSignature, algorithm: 'sha256', headers: {} }]);
});

test('an extra signature keeps its secret through an edit that leaves it out', async ({ world }) => {
  const endpoint = await world.endpoint({ format: 'payload' });
  const design = { header: 'X-Sig', signed: '{body}', value: '{signature}', encoding: 'hex' };
  const set = (extraSignature) => world.api('PATCH', endpoint.path, { extraSignature });
  expectInvalid(await set(design), 'body.extraSignature.secret', 'is required');
  await set({ ...design, secret: 'hush' });
  const signature = (await nextDelivery(world, endpoint)).headers['x-sig'];
  await set({ ...design, value: 'sha256={signature}' });
  expect((await nextDelivery(world, endpoint)).headers['x-sig']).toBe(`sha256=${signature}`);
  await set(null);
  expect((await nextDelivery(world, endpoint)).headers).not.toHaveProperty('x-sig');
});

test('both spellings of the filter work, and may not disagree', async ({ world }) => {
  const endpoint = await world.endpoint({ eventTypes: ['invoice.*'] });
  expect((await world.api('GET', endpoint.path)).body).toMatchObject({
    filterTypes: ['invoice.*'],
    eventTypes: ['invoice.*'],
  });
  expect(await nextDelivery(world, endpoint)).toBeUndefined();
  await world.api('PATCH', endpoint.path, { filterTypes: ['order.*'] });
  expect(await nextDelivery(world, endpoint)).toBeDefined();
  expect((await world.api('PATCH', endpoint.path, { eventTypes: null })).body.filterTypes).toBeNull();
  expectInvalid(
    await world.api('PATCH', endpoint.path, { filterTypes: ['a'], eventTypes: ['b'] }),
    'body.eventTypes',
    'another name',
  );
});

test('a pause holds deliveries, a disable skips them, and Activate sends nothing by itself', async ({ world }) => {
  const endpoint = await world.endpoint();
  await world.api('PATCH', endpoint.path, { paused: true });
  expect(await nextDelivery(world, endpoint)).toBeUndefined();
  await world.api('PATCH', endpoint.path, { paused: false });
  await world.settle();
  expect(endpoint.requests).toHaveLength(1);

  const disabled = await world.api('PATCH', endpoint.path, { disabled: true });
  expect(disabled.body).toMatchObject({ disabled: true, health: { state: 'disabled', disabledReason: 'manual' } });
  await nextDelivery(world, endpoint);
  const activated = await world.api('POST', `${endpoint.path}/activate`);
  expect(activated.body).toMatchObject({ disabled: false, health: { state: 'healthy' } });
  await world.settle();
  expect(endpoint.requests).toHaveLength(1);
});

test('`disabled: false` leaves the health of an enabled endpoint alone', async ({ world }) => {
  const endpoint = await world.endpoint({ answers: 500 });
  await nextDelivery(world, endpoint);
  const { body } = await world.api('PUT', endpoint.path, { url: endpoint.url, disabled: false });
  expect(body.health).toMatchObject({ state: 'failing', lastError: { result: '500' } });
});

test('Test reports what the receiver answered', async ({ world }) => {
  const endpoint = await world.endpoint({ answers: [400, 200] });
  const press = async () => (await world.api('POST', `${endpoint.path}/test`)).body;
  expect(await press()).toMatchObject({ succeeded: false, statusCode: 400, error: null });
  expect(await press()).toMatchObject({
    succeeded: true,
    statusCode: 200,
    deliveryId: endpoint.requests[1].headers['teslim-delivery-id'],
  });
});

test('the history says who changed what, and holds no secret', async ({ world }) => {
  const endpoint = await world.endpoint();
  const { as, email } = await addPerson(world, 'developer', { app: { id: endpoint.appId } });
  await world.api('PATCH', endpoint.path, { description: 'Orders', secret: secretOf(1) }, as);
  await world.api('PATCH', endpoint.path, { description: 'Orders', paused: false }, as);
  await world.api('PUT', `${endpoint.path}/headers`, { headers: { authorization: 'hidden-value' } }, as);
  await world.api('POST', `${endpoint.path}/secret/rotate`, { key: secretOf(2) }, as);
  await world.api('PATCH', endpoint.path, { paused: true }, as);

  const { body, text } = await world.api('GET', `${endpoint.path}/history`);
  expect(body.data).toMatchObject([
    { actor: email, action: 'paused' },
    { actor: email, action: 'secret-rotated' },
    { actor: email, action: 'headers-changed', detail: { set: ['authorization'], removed: [] } },
    { actor: email, action: 'edited', detail: { changes: { description: { from: '', to: 'Orders' } } } },
    { action: 'created' },
  ]);
  expect(text).not.toMatch(/whsec_|hidden-value/);
});

test('an application has at most 100 endpoints, however many are added at once', async ({ world }) => {
  const path = `/app/${(await world.app()).id}/endpoint`;
  const add = () => world.api('POST', path, { url: 'https://example.com/h' });
  for (let count = 0; count < 96; count++) await add();
  const answers = await Promise.all(Array.from({ length: 8 }, add));
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 201, 201, 201, 422, 422, 422, 422]);
  expectInvalid(await add(), 'body', 'at most 100 endpoints');
});

test('deleting an endpoint or its application stops the retries, and frees the uid at once', async ({ world }) => {
  const app = await world.app({ uid: 'shop', policy: 'muditapos' });
  const first = await world.endpoint({ app, uid: 'main', answers: 500 });
  await nextDelivery(world, first);
  expect((await world.api('DELETE', '/app/shop/endpoint/main')).status).toBe(204);
  expect((await world.api('GET', first.path)).status).toBe(404);

  const second = await world.endpoint({ app, uid: 'main', answers: 500 });
  await nextDelivery(world, second);
  expect((await world.api('DELETE', '/app/shop')).status).toBe(204);
  expect((await world.api('POST', `/app/${app.id}/msg`, { eventType: 'a', payload: {} })).status).toBe(404);
  expect((await world.api('POST', '/app', { name: 'Again', uid: 'shop' })).status).toBe(201);
  await world.advance('3m');
  expect([first.requests.length, second.requests.length]).toEqual([1, 1]);
});

test('edits and deletions beside live publishing all succeed', async ({ world }) => {
  const app = await world.app({ policy: 'restomenum' });
  const endpoints = [await world.endpoint({ app }), await world.endpoint({ app }), await world.endpoint({ app })];
  let editing = true;
  const publishers = Array.from({ length: 3 }, async () => {
    for (let count = 0; editing && count < 500; count++) await world.publish('order.created');
  });
  for (const [round, endpoint] of endpoints.entries()) {
    await Promise.all([
      world.succeed('PATCH', endpoint.path, { uid: `endpoint-${round}`, paused: true }),
      world.succeed('PATCH', `/app/${app.id}`, { uid: `app-${round}`, throttleRate: 1000 + round }),
      world.succeed('POST', `${endpoint.path}/secret/rotate`),
    ]);
    await world.succeed('DELETE', endpoint.path);
  }
  editing = false;
  await Promise.all(publishers);
  expect((await world.succeed('GET', '/app/app-2/endpoint')).data).toEqual([]);
});
