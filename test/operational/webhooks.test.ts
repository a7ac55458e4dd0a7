import { readFileSync } from 'node:fs';
import { Svix, Webhook } from 'svix';
import { Svix as Svix1 } from 'svix-1';
import { expect, onTestFinished, vi } from 'vitest';
import { ROUTE_GROUPS } from '@/api/app';
import { exampleEvent } from '@/lib/operational/example';
import { renderMetrics } from '@/lib/monitoring/render-metrics';
import { purgeSome } from '@/lib/retention/purge';
import { OPERATIONAL_APP_ID, OPERATIONAL_TYPES } from '@/policy/operational';
import { button, link } from '@/test/portal/pages';
import { see, test } from '@/test/support/browser';
import { OPERATOR_KEY } from '@/test/support/context';
import { startReceiver } from '@/test/support/receiver';

const ENDPOINTS = '/operational-webhook/endpoint';
const DELIVERIES = '/operational-webhook/delivery';

const sdkOf = (world, Sdk = Svix) => new Sdk(OPERATOR_KEY, { serverUrl: world.url }).operationalWebhook.endpoint;

/** An operational endpoint, made by Svix's SDK. `take` gives the events since the last call, each verified by that SDK. */
async function listen(world, { answers = 200, ...fields } = {}) {
  const receiver = await startReceiver({ answers });
  onTestFinished(receiver.close);
  const { id } = await sdkOf(world).create({ url: receiver.url, ...fields });
  const webhook = new Webhook((await sdkOf(world).getSecret(id)).key);
  async function take() {
    await world.settle();
    return receiver.requests.splice(0).map(({ body, headers }) => {
      // The verifier goes by the real clock, and the test has moved Teslim's.
      const now = vi.spyOn(Date, 'now').mockReturnValue(Number(headers['svix-timestamp']) * 1000);
      const signed = Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('svix-')));
      try {
        webhook.verify(body, signed);
      } finally {
        now.mockRestore();
      }
      const event = JSON.parse(body);
      const example = JSON.parse(exampleEvent(event.type, 0));
      expect(Object.keys(event.data).sort(), event.type).toEqual(Object.keys(example.data).sort());
      return event;
    });
  }
  return { ...receiver, id, path: `${ENDPOINTS}/${id}`, take };
}

const typesOf = (events) => events.map(({ type }) => type).sort();
const iso = (instant) => new Date(instant).toISOString();

test("both versions of Svix's SDK manage operational endpoints", async ({ world }) => {
  const [sdk, old] = [sdkOf(world), sdkOf(world, Svix1)];
  expect((await sdk.list()).data).toEqual([]);
  const url = 'http://127.0.0.1:9/ops';
  const secret = 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw';
  const fields = { url, uid: 'ops', description: 'On call', metadata: { team: 'a' }, throttleRate: 5 };
  const made = await sdk.create({ ...fields, eventTypes: ['endpoint.disabled'], secret, headers: { 'x-team': 'a' } });
  expect(made).toMatchObject({ ...fields, eventTypes: ['endpoint.disabled'], disabled: false });
  expect(await old.get('ops')).toMatchObject({ id: made.id, filterTypes: ['endpoint.disabled'] });
  expect(await sdk.getSecret('ops')).toEqual({ key: secret });

  await sdk.rotateSecret('ops');
  expect((await old.getSecret(made.id)).key).not.toBe(secret);
  expect((await sdk.getHeaders('ops')).headers).toEqual({ 'x-team': 'a' });
  await sdk.setHeaders('ops', { headers: { authorization: 'Bearer b' } });
  expect(await old.getHeaders('ops')).toEqual({ headers: {}, sensitive: ['authorization'] });

  expect(await old.update('ops', { url, disabled: true })).toMatchObject({ disabled: true, description: '' });
  const second = await sdk.upsert('second', { url });
  const page = await sdk.list({ limit: 1 });
  expect([page.data[0].id, (await sdk.list({ iterator: page.iterator })).data[0].id]).toEqual([second.id, made.id]);
  await sdk.delete('ops');
  await expect(sdk.get('ops')).rejects.toMatchObject({ code: 404 });

  const typo = await world.api('POST', ENDPOINTS, { url, filterTypes: ['endpoint.*', 'endpoint.create'] });
  expect(typo.body.detail).toMatchObject([{ loc: ['body', 'filterTypes', 1], reason: 'not-operational-type' }]);
});

test('each change of an endpoint is one event, and a change that is refused or changes nothing is none', async ({
  world,
}) => {
  const ops = await listen(world, { eventTypes: ['endpoint.*'] });
  const app = await world.app({ uid: 'lale' });
  const { id, path } = await world.endpoint({ app, uid: 'till', paused: true });
  const data = { appId: app.id, appUid: 'lale', endpointId: id, endpointUid: 'till' };
  expect(await ops.take()).toEqual([{ type: 'endpoint.created', data }]);

  data.endpointUid = 'kitchen';
  await world.succeed('PATCH', path, { uid: 'kitchen', headers: { 'x-a': 'b' }, paused: false });
  expect(await ops.take()).toEqual([{ type: 'endpoint.updated', data }]);
  await world.succeed('POST', `${path}/secret/rotate`, {});
  expect(await ops.take()).toEqual([{ type: 'endpoint.updated', data }]);

  await world.succeed('PATCH', path, { uid: 'kitchen' });
  const clash = { header: 'x-a', secret: 's', signed: '{body}', value: '{signature}', encoding: 'hex' };
  expect((await world.api('PATCH', path, { extraSignature: clash, disabled: true })).status).toBe(422);
  expect(await ops.take()).toEqual([]);

  await world.succeed('PATCH', path, { disabled: true });
  const disabled = await ops.take();
  expect(typesOf(disabled)).toEqual(['endpoint.disabled', 'endpoint.updated']);
  expect(disabled).toContainEqual({
    type: 'endpoint.disabled',
    data: { ...data, trigger: 'manual', failSince: iso(world.clock.now()) },
  });
  await world.succeed('POST', `${path}/activate`);
  expect(typesOf(await ops.take())).toEqual(['endpoint.enabled', 'endpoint.updated']);

  const other = await world.endpoint({ app });
  await ops.take();
  await Promise.all([world.api('DELETE', path), world.api('DELETE', path)]);
  expect(await ops.take()).toEqual([{ type: 'endpoint.deleted', data }]);
  await world.succeed('DELETE', `/app/${app.id}`);
  expect(await ops.take()).toEqual([
    { type: 'endpoint.deleted', data: { ...data, endpointId: other.id, endpointUid: null } },
  ]);
});

test('a delivery is failing at its fourth failure, and then recovered or exhausted', async ({ world }) => {
  const ops = await listen(world, { eventTypes: ['message.*'] });
  const mending = await world.endpoint({ policy: 'iletiniz', answers: [500, 500, 500, 503, 200] });
  const broken = await world.endpoint({ app: mending.appId, answers: 'reset' });
  await world.endpoint({ app: mending.appId, answers: [500, 500, 500, 200] });
  const { id: msgId } = await world.publish('order.created', {}, { eventId: 'order-1' });
  await world.advance('1m');

  const { data: attempts } = await world.succeed('GET', `/app/${mending.appId}/attempt/msg/${msgId}`);
  const event = (type, { id: endpointId }, number, responseStatusCode) => {
    const { id, timestamp } = attempts.filter((each) => each.endpointId === endpointId).at(-number);
    const about = { appId: mending.appId, appUid: null, endpointId, msgId, msgEventId: 'order-1' };
    return { type: `message.attempt.${type}`, data: { ...about, lastAttempt: { id, timestamp, responseStatusCode } } };
  };
  const events = await ops.take();
  expect(events).toHaveLength(4);
  expect(events).toEqual(
    expect.arrayContaining([
      event('failing', mending, 4, 503),
      event('recovered', mending, 5, 200),
      event('failing', broken, 4, 0),
      event('exhausted', broken, 5, 0),
    ]),
  );
});

test("every application's notices arrive, and a delivery that expires names its last attempt", async ({ world }) => {
  const ops = await listen(world);
  await world.succeed('PUT', '/policy/strict', {
    timeout: '5s',
    success: ['2xx'],
    retry: { attempts: 9, first: '1s', factor: 1, ceiling: '2m' },
    breaker: { window: '1m', minAttempts: 2, failureRate: 1, cooldown: '1h', maxCooldown: '1h', whileOpen: 'hold' },
    disable: { openFor: '10m', onTime: true },
    cap: { maxDelay: '1s', classes: [{ name: 'all', types: ['*'], perMinute: 1 }] },
  });
  const endpoint = await world.endpoint({ policy: 'strict', answers: 502 });
  const startedAt = world.clock.now();
  await world.publish('a');
  await world.publish('a');
  await world.advance('11m');
  await world.succeed('POST', `${endpoint.path}/activate`);

  const events = await ops.take();
  const dataOf = (type) => events.find((event) => event.type === type).data;
  expect(typesOf(events)).toEqual(
    OPERATIONAL_TYPES.filter((type) => !/deleted|failing|recovered/.test(type)).toSorted(),
  );
  expect(dataOf('delivery.throttled')).toMatchObject({ appId: endpoint.appId, capClass: 'all', limit: 1 });
  expect(dataOf('delivery.degraded')).toMatchObject({ endpointId: endpoint.id, lastError: { result: '502' } });
  expect(dataOf('endpoint.disabled')).toMatchObject({ trigger: 'automatic', failSince: iso(startedAt) });
  const [{ id, timestamp }] = (await world.succeed('GET', `/app/${endpoint.appId}/attempt/endpoint/${endpoint.id}`))
    .data;
  expect(dataOf('message.attempt.exhausted').lastAttempt).toEqual({ id, timestamp, responseStatusCode: 502 });
});

test('a delivery that expires with no attempt is exhausted too', async ({ world }) => {
  const ops = await listen(world, { eventTypes: ['message.*'] });
  await world.succeed('PUT', '/policy/brief', {
    timeout: '5s',
    success: ['2xx'],
    retry: { attempts: 9, first: '1s', factor: 1, ceiling: '2m' },
    breaker: { window: '1m', minAttempts: 1, failureRate: 1, cooldown: '1h', whileOpen: 'hold' },
  });
  const endpoint = await world.endpoint({ policy: 'brief', answers: 502 });
  const tried = await world.publish('a');
  await world.settle();
  const untried = await world.publish('a');
  await world.advance('3m');

  expect(endpoint.requests).toHaveLength(1);
  const events = await ops.take();
  expect(typesOf(events)).toEqual(['message.attempt.exhausted', 'message.attempt.exhausted']);
  expect(Object.fromEntries(events.map(({ data }) => [data.msgId, data.lastAttempt]))).toMatchObject({
    [tried.id]: { id: expect.stringMatching(/^atmpt_/), responseStatusCode: 502 },
    [untried.id]: { id: '', responseStatusCode: 0, timestamp: expect.stringMatching(/^\d{4}-.*Z$/) },
  });
});

test('erasing an eventId erases the events that repeat it, and no others', async ({ world }) => {
  await listen(world, { eventTypes: ['message.*'] });
  const [own, other] = [
    await world.endpoint({ policy: 'iletiniz', answers: 400 }),
    await world.endpoint({ policy: 'iletiniz', answers: 400 }),
  ];
  for (const [{ appId }, eventType, eventId] of [
    [own, 'a', 'own-5550100'],
    [own, 'b', 'type-5550100'],
    [own, 'a', 'own-7'],
    [other, 'a', 'other-5550100'],
  ])
    await world.succeed('POST', `/app/${appId}/msg`, { eventType, eventId, payload: {} });
  await world.settle();
  async function leftAfter(filter) {
    await world.succeed('POST', '/retraction', { erase: true, ...filter });
    await world.advance('1m');
    const events = await world.ctx.db.prisma.message.findMany({ where: { appId: OPERATIONAL_APP_ID } });
    return events.flatMap(({ payload }) => (payload ? JSON.parse(payload).data.msgEventId : [])).sort();
  }
  expect(await leftAfter({ q: 'exhausted' })).toHaveLength(4);
  expect(await leftAfter({ q: '5550100', appId: own.appId, eventTypes: ['a'] })).toEqual([
    'other-5550100',
    'own-7',
    'type-5550100',
  ]);
  expect(await leftAfter({ q: '5550100' })).toEqual(['own-7']);
});

test('they are retried, listed, sent again and recovered, and set off no event or alert themselves', async ({
  world,
}) => {
  const witness = await listen(world);
  const sick = await listen(world, { answers: 500 });
  await world.succeed('POST', '/alert-channel', { kind: 'slack', url: witness.url });
  await world.endpoint();
  await world.advance('30m');
  const list = async () => (await world.succeed('GET', `${DELIVERIES}?endpoint_id=${sick.id}&kind=message`)).data;
  const [waiting] = await list();
  expect(waiting).toMatchObject({ eventType: 'endpoint.created', status: 'pending', lastStatusCode: 500 });
  expect(waiting.attemptCount).toBeGreaterThan(4);

  await world.succeed('PATCH', sick.path, { disabled: true });
  await world.settle();
  sick.answerWith(200);
  await sick.take();
  await world.succeed('PATCH', sick.path, { disabled: false });
  expect(await world.succeed('POST', `${sick.path}/recover`, {})).toEqual({ total: 1 });
  expect(typesOf(await sick.take())).toEqual(['endpoint.created']);
  await world.succeed('POST', `${DELIVERIES}/${waiting.id}/redeliver`);
  expect(await world.succeed('POST', `${sick.path}/test`, { eventType: 'delivery.restored' })).toMatchObject({
    succeeded: true,
  });
  const again = await sick.take();
  expect(typesOf(again)).toEqual(['delivery.restored', 'endpoint.created']);
  expect(again).toContainEqual(JSON.parse((await world.succeed('GET', `${DELIVERIES}/${waiting.id}`)).requestBody));

  await world.succeed('DELETE', sick.path);
  expect(typesOf(await witness.take())).toEqual(['endpoint.created']);
});

test('no other list, count or route shows their application, and no purge takes it', async ({ world }) => {
  const customer = await world.endpoint();
  const paths = Object.values(ROUTE_GROUPS)
    .flat()
    .filter(({ method, path }) => method === 'get' && !/\{|operational|openapi|audit/.test(path))
    .map(({ path }) => path);
  const readAll = async () => {
    const texts = { metrics: (await renderMetrics(world.ctx)).match(/^teslim_(backlog|open|disabled|messages).*/gm) };
    for (const path of [
      ...paths,
      ...['healthy', 'failing', 'disabled'].map((state) => `/overview/endpoint?state=${state}`),
    ])
      texts[path] = (await world.api('GET', path)).text.replace(/"workers":\[.*\]/, '');
    return texts;
  };
  await world.succeed('PATCH', customer.path, { description: 'One' });
  const before = await readAll();

  const made = [await listen(world, { answers: 500 }), await listen(world), await listen(world, { disabled: true })];
  await world.succeed('PATCH', customer.path, { description: 'Two' });
  await world.settle();
  expect((await world.succeed('GET', DELIVERIES)).data).toHaveLength(3);
  expect(await readAll()).toEqual(before);

  const hidden = `/app/${OPERATIONAL_APP_ID}`;
  for (const [method, path, body] of [
    ['GET', hidden],
    ['PUT', hidden, { name: 'Mine' }],
    ['DELETE', hidden],
    ['GET', `${hidden}/endpoint`],
    ['POST', `${hidden}/msg`, { eventType: 'endpoint.created', payload: {} }],
    ['POST', `/auth/app-portal-access/${OPERATIONAL_APP_ID}`, {}],
    ['GET', `${ENDPOINTS}/${customer.id}`],
  ])
    expect((await world.api(method, path, body)).status, `${method} ${path}`).toBe(404);
  await expect(world.ctx.db.sql(`select teslim.publish($1, 'a', '{}')`, [OPERATIONAL_APP_ID])).rejects.toThrow(
    'There is no application',
  );

  for (const { path } of made) await world.succeed('DELETE', path);
  await world.settle();
  await purgeSome(world.ctx);
  expect(await world.ctx.db.prisma.application.count({ where: { id: OPERATIONAL_APP_ID } })).toBe(1);
});

test('with no operational endpoint nothing is written for them, and an event that none wants is not kept', async ({
  world,
}) => {
  const { prisma, sql } = world.ctx.db;
  const endpoint = await world.endpoint({ policy: 'iletiniz', answers: 500 });
  await world.publish('a');
  await world.advance('1m');
  expect(endpoint.requests).toHaveLength(5);
  expect(await sql('select is_called from teslim.outbox_id_seq')).toEqual([{ is_called: false }]);
  expect(await prisma.application.count()).toBe(1);

  const ops = await listen(world, { eventTypes: ['endpoint.deleted'] });
  await world.endpoint();
  expect(await ops.take()).toEqual([]);
  expect(await prisma.message.count({ where: { appId: OPERATIONAL_APP_ID } })).toBe(0);
});

test('they go under a hold and are not retracted, and a delivery that a script cancels is not exhausted', async ({
  world,
}) => {
  const ops = await listen(world, { eventTypes: ['message.*', 'endpoint.created'] });
  const { path } = await world.endpoint();
  const code = 'function handler(webhook) { webhook.cancel = true; return webhook; }';
  await world.succeed('PATCH', `${path}/transformation`, { code, enabled: true });
  await world.publish('a');
  expect(typesOf(await ops.take())).toEqual(['endpoint.created']);

  await world.succeed('PUT', '/hold', { reason: 'A bad deploy' });
  await world.stopWorkers();
  await world.endpoint();
  const { id } = await world.succeed('POST', '/retraction', { eventTypes: ['endpoint.created'] });
  await world.addWorker();
  expect(typesOf(await ops.take())).toEqual(['endpoint.created']);
  await world.advance('1m');
  expect(await world.succeed('GET', `/retraction/${id}`)).toMatchObject({ status: 'finished', matched: 0 });
});

test('the docs list every event and route', () => {
  const page = readFileSync('docs/operational-webhooks.md', 'utf8');
  for (const type of OPERATIONAL_TYPES) expect(page).toMatch(new RegExp(`^\\|[^|]*\`${type}\``, 'm'));
  const listed = [...page.matchAll(/^\| `(\/\S+)` +\| ([A-Z, ]*[A-Z])/gm)].flatMap(([, path, methods]) =>
    methods.split(', ').map((method) => `${method.toLowerCase()} /operational-webhook${path}`),
  );
  expect(listed.sort()).toEqual(
    ROUTE_GROUPS['Operational webhooks'].map(({ method, path }) => `${method} ${path}`).sort(),
  );
});

test('an operator adds an operational endpoint, reads its deliveries, and sends what it missed', async ({
  world,
  portal,
}) => {
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const page = await portal.signIn('operator', { path: '/operator/webhooks' });
  const dialog = page.getByRole('dialog');
  await see(page.getByText('No operational endpoint yet')).toBeVisible();
  await button(page, 'Add endpoint').click();
  await dialog.getByLabel('URL').fill(receiver.url);
  await dialog.getByLabel('endpoint.created').check();
  await button(dialog, 'Add').click();
  await button(page, 'Test').click();
  await see(page.getByText('The test arrived: 200').first()).toBeVisible();
  const [made] = (await world.succeed('GET', '/operational-webhook/endpoint')).data;
  expect(made.filterTypes).toEqual(['endpoint.created']);

  const path = `/operational-webhook/endpoint/${made.id}`;
  await button(page, 'Signing secret').click();
  await see(dialog).toContainText((await world.succeed('GET', `${path}/secret`)).key);
  await page.keyboard.press('Escape');

  await world.succeed('PATCH', path, { disabled: true });
  const customer = await world.endpoint({ forwardTrace: true });
  await world.settle();
  await page.reload();
  await button(page, 'Activate').click();
  await button(page, 'Send them').click();
  await see(page.getByText('Sending 1 event').first()).toBeVisible();
  await world.settle();
  await page.reload();
  await link(page, 'endpoint.created').first().click();
  await see(dialog).toContainText(customer.id);
  await button(dialog, 'Redeliver').click();
  await expect.poll(() => receiver.requests.filter(({ body }) => body.includes(customer.id)).length).toBe(2);

  await page.goto(`/app/${customer.appId}/endpoints/${customer.id}?tab=settings`);
  const forward = page.getByRole('switch', { name: 'Pass the trace on' });
  await forward.click();
  await button(page.locator('form', { has: forward }), 'Save').click();
  await see(forward).toBeHidden();
  expect((await world.succeed('GET', customer.path)).forwardTrace).toBe(false);
});
