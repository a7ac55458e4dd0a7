import { describe, expect } from 'vitest';
import { curlFor } from '@/components/deliveries/curl';
import { diagnose } from '@/policy/diagnosis';
import { SDKS, svixOf, verifies } from '@/test/api/requests';
import { get, latest } from '@/test/deliveries/calls';
import { addHook, ALLOW } from '@/test/hooks/fixture';
import { test } from '@/test/support/world';
import { deliver, handlerOf, scripted, setScript } from './fixture';

describe.each(SDKS)('svix $version', ({ version, sdk }) => {
  test('sets, reads, turns off and removes a script', async ({ world }) => {
    const endpoint = await world.endpoint({ format: 'svix' });
    const { appId, id } = endpoint;
    const api = svixOf(sdk, world).endpoint;
    const read = () => (version === 1 ? api.transformationGet(appId, id) : api.transformation.get(appId, id));
    const patch = (body) =>
      version === 1 ? api.patchTransformation(appId, id, body) : api.transformation.patch(appId, id, body);
    expect(await read()).toMatchObject({ code: null, enabled: false });

    const given = {
      code: handlerOf('webhook.payload.shop = webhook.env.SHOP'),
      enabled: true,
      variables: { SHOP: 'lale' },
    };
    await patch(given);
    expect(await read()).toEqual({ ...given, updatedAt: new Date(world.clock.now()) });
    await deliver(world, endpoint);
    await api.transformationPartialUpdate(appId, id, { enabled: false });
    expect(await read()).toMatchObject({ ...given, enabled: false });
    await deliver(world, endpoint);
    expect(endpoint.requests.map(({ body }) => body)).toEqual(['{"n":1,"shop":"lale"}', '{"n":1}']);

    await expect(patch({ code: 'function handler(' })).rejects.toMatchObject({ code: 422 });
    await patch({ code: null, variables: null });
    expect(await read()).toMatchObject({ code: null, enabled: false, variables: {} });
  });
});

test('a script’s request is signed as it is sent, and shown as it was sent', async ({ world }) => {
  const body = `webhook.method = 'put';
    webhook.url += '/' + webhook.payload.id;
    webhook.headers = { 'x-team': 'script', 'X-Type': webhook.eventType, 'X-Count': 2, 'X-None': undefined };
    webhook.payload = { no: webhook.payload.id }`;
  const endpoint = await scripted(world, body, {
    format: 'envelope',
    headers: { 'X-Team': 'own', 'X-Key': 'hush-hush' },
  });
  const delivery = await deliver(world, endpoint, '{"id":9007199254740993}');
  const [sent] = endpoint.requests;
  expect(sent).toMatchObject({
    method: 'PUT',
    path: '/hook/9007199254740993',
    headers: { 'x-team': 'script', 'x-type': 'order.created', 'x-count': '2', 'x-key': 'hush-hush' },
    body: expect.stringMatching(/^{"id":.*,"data":{"no":9007199254740993}}$/),
  });
  expect([verifies(world, endpoint.secret, sent), delivery.status, delivery.requestBody]).toEqual([
    true,
    'succeeded',
    sent.body,
  ]);

  await setScript(world, endpoint, 'webhook.payload = 0');
  for (const query of ['', '?repeatable=true']) {
    const shown = await get(world, delivery.requestPath + query);
    expect(shown).toMatchObject({ method: 'PUT', url: endpoint.origin + sent.path, body: sent.body });
    expect({ ...sent.headers, 'x-key': '***' }).toMatchObject(shown.headers);
    expect(shown.headers).toMatchObject({ 'x-team': 'script', 'x-count': '2' });
    expect(curlFor(shown).command).toContain('-X PUT');
  }
});

test('a payload that the script leaves alone keeps its bytes, and nothing more is stored', async ({ world }) => {
  const endpoint = await scripted(world, 'console.log(webhook.payload.total)');
  const payload = '{ "total": 1.10, "rate": 0.1234567890123456789012, "id": 12345678901234567890, "2": "\\u011f" }';
  await deliver(world, endpoint, payload);
  expect([endpoint.requests[0].body, await world.ctx.db.prisma.scriptedRequest.count()]).toEqual([payload, 0]);
});

test('a script that throws fails its attempt by the policy, and the retry runs the mended one', async ({ world }) => {
  const endpoint = await scripted(world, '\nwebhook.payload.customer.name', { policy: 'muditapos' });
  const delivery = await deliver(world, endpoint);
  const errorDetail = "The script threw at line 3: TypeError: cannot read property 'name' of undefined";
  expect(delivery).toMatchObject({
    status: 'pending',
    lastError: 'script',
    attempts: [{ error: 'script', errorDetail }],
  });
  expect(await get(world, delivery.requestPath)).toMatchObject({ script: 'unsent', body: null });
  expect((await get(world, endpoint.path)).health.state).toBe('failing');
  expect(endpoint.requests).toEqual([]);

  await setScript(world, endpoint, '');
  await world.advance('1m');
  expect(await get(world, delivery.path)).toMatchObject({ status: 'succeeded', attemptCount: 2 });
});

test('each way to go wrong has its own words and diagnosis, and sends nothing', async ({ world }) => {
  const endpoint = await world.endpoint();
  for (const [body, words, diagnosis = 'script-result'] of [
    ['throw new Error("no (PROXY_DENIED)")', 'line 2: Error: no', 'script'],
    ['for (;;)', 'ran out of time', 'script-time'],
    ['new ArrayBuffer(1e9)', 'ran out of its 64 MiB', 'script-memory'],
    ['return', 'handler returned undefined'],
    ['return Promise.resolve(webhook)', 'handler returned a promise'],
    ['return webhook.payload', 'payload: it is missing'],
    ['webhook.method = "DELETE"', 'method: must be POST or PUT'],
    ['webhook.cancel = "no"', 'cancel: must be true or false'],
    ['webhook.url = "ftp://127.0.0.1/"', 'url: '],
    ['webhook.headers["Webhook-Id"] = "1"', 'headers: '],
    ['webhook.headers.a = "1\\r\\nb: 2"', 'headers: '],
    ['webhook.headers.a = {}', 'headers.a: must be a text'],
    ['webhook.payload = Array(1100).fill("x".repeat(1000))', 'payload: '],
    ['for (let i = 0; i < 200; i++) webhook.payload = [webhook.payload]', 'payload: '],
    ['webhook.payload.self = webhook.payload', 'circular', 'script'],
  ]) {
    await setScript(world, endpoint, body);
    const { deliveryId, error } = await world.succeed('POST', `${endpoint.path}/test`, {});
    const [{ errorDetail }] = (await get(world, `/app/${endpoint.appId}/delivery/${deliveryId}`)).attempts;
    expect([errorDetail, diagnose({ result: error, detail: errorDetail })], body).toEqual([
      expect.stringContaining(words),
      diagnosis,
    ]);
  }
  expect(endpoint.requests).toEqual([]);
});

test('a script that runs out of memory leaves the next endpoint’s working', async ({ world }) => {
  const greedy = await scripted(world, 'for (const all = []; ; ) all.push(new ArrayBuffer(1e6))');
  expect((await deliver(world, greedy)).attempts[0].errorDetail).toContain('memory');
  const next = await scripted(world, 'webhook.payload = "fine"', { app: greedy.appId });
  await deliver(world, next);
  expect(next.requests[0].body).toBe('"fine"');
});

test('a cancel ends its delivery as that: no failure, no alert and nothing missed', async ({ world }) => {
  const endpoint = await scripted(world, 'webhook.cancel = webhook.payload.n === 1', { policy: 'muditapos' });
  const delivery = await deliver(world, endpoint);
  expect(delivery).toMatchObject({ status: 'dead', deadReason: 'cancelled', lastError: 'script-cancelled' });
  expect((await get(world, endpoint.path)).health).toMatchObject({ state: 'healthy', lastError: null });
  expect(await get(world, `${endpoint.path}/missed`)).toMatchObject({ missed: { count: 0 } });
  expect(await get(world, `${endpoint.path}/stats`)).toMatchObject({ success: 0, fail: 0, canceled: 1 });
  const attemptsOf = async (status) =>
    (await get(world, `/app/${endpoint.appId}/attempt/endpoint/${endpoint.id}?status=${status}`)).data;
  expect([await attemptsOf(2), await attemptsOf(4)]).toMatchObject([[], [{ statusText: 'canceled' }]]);
  const { counter, alertEvent } = world.ctx.db.prisma;
  expect([endpoint.requests, await counter.count(), await alertEvent.count()]).toEqual([[], 0, 0]);

  await setScript(world, endpoint, '');
  endpoint.answerWith(500);
  await world.succeed('POST', `${delivery.path}/redeliver`);
  await world.advance('5m');
  expect(await get(world, `${endpoint.path}/missed`)).toMatchObject({ missed: { count: 1 } });
});

test('a cancelled probe leaves the breaker to the next delivery', async ({ world }) => {
  const endpoint = await scripted(world, '', { answers: 500 });
  for (let n = 0; (await get(world, endpoint.path)).health.state !== 'open'; n++) await deliver(world, endpoint);
  await setScript(world, endpoint, 'webhook.cancel = webhook.payload.n === 1');
  endpoint.answerWith(200);
  await deliver(world, endpoint, '{"n":2}');
  await world.advance('1h');
  expect((await get(world, endpoint.path)).health.state).toBe('healthy');
  expect(await latest(world, endpoint, 'kind=message')).toMatchObject({ status: 'succeeded' });
  expect(endpoint.requests.at(-1).body).toBe('{"n":2}');
});

test('credentials go with a script’s URL only to the endpoint’s own origin', async ({ world }) => {
  const other = await world.endpoint();
  const issuer = await world.endpoint({
    answers: { status: 200, body: { access_token: 'the-token', token_type: 'Bearer' } },
  });
  const extraSignature = {
    header: 'X-Sig',
    signed: '{body}',
    value: 'shop-token {signature}',
    encoding: 'hex',
    secret: 'hush',
  };
  const endpoint = await scripted(world, 'webhook.url = webhook.payload.to', {
    headers: { 'X-Key': 'hush-hush' },
    extraSignature,
  });
  await world.succeed('PATCH', endpoint.path, { url: endpoint.url.replace('//', '//bob:pass@') });
  const sendTo = async ({ origin }) => deliver(world, endpoint, JSON.stringify({ to: `${origin}/new` }));
  const credentials = ({ requests }) =>
    ['authorization', 'x-key', 'x-sig'].map((name) => requests.at(-1).headers[name]);

  await sendTo(endpoint);
  const away = await sendTo(other);
  expect(credentials(endpoint)).toEqual([
    `Basic ${btoa('bob:pass')}`,
    'hush-hush',
    expect.stringMatching(/^shop-token/),
  ]);
  expect([credentials(other), verifies(world, endpoint.secret, other.requests[0])]).toEqual([
    [undefined, undefined, undefined],
    true,
  ]);
  expect(await get(world, away.requestPath)).toMatchObject({ url: `${other.origin}/new` });

  await world.succeed('PATCH', endpoint.path, { url: endpoint.url });
  await world.succeed('PUT', `${endpoint.path}/oauth`, {
    tokenUrl: issuer.url,
    clientId: 'a',
    clientSecret: 'client-secret',
  });
  await sendTo(endpoint);
  await sendTo(other);
  expect([credentials(endpoint)[0], credentials(other)[0]]).toEqual(['Bearer the-token', undefined]);
  await setScript(world, endpoint, 'webhook.headers.Authorization = "Own key"');
  await deliver(world, endpoint);
  expect(credentials(endpoint)[0]).toBe('Own key');
});

test('a script’s URL meets the endpoint’s rules: https in production, and an address that is allowed', async ({
  world,
}) => {
  const other = await world.endpoint();
  const app = await world.app({ environment: 'production' });
  const endpoint = await scripted(world, 'webhook.url = webhook.payload', {
    app,
    url: other.url.replace('http', 'https'),
  });
  const errorFor = async (url) => (await deliver(world, endpoint, `"${url}"`)).attempts[0].errorDetail;
  expect(await errorFor(other.url)).toMatch(/url: .*https/);
  world.ctx.settings.allowNetworks = [];
  expect(await errorFor(`${other.origin.replace('http', 'https')}/new`)).toMatch(/url: .*127\.0\.0\.1/);
  expect(other.requests).toEqual([]);
});

test('a hook and the receiver check go through the script, and failMode answers for one that fails', async ({
  world,
}) => {
  const { endpoint, call } = await addHook(world, ALLOW);
  await setScript(world, endpoint, 'if (webhook.payload.bad) throw 1; webhook.headers.via = webhook.eventType');
  const allowed = await call();
  expect([allowed.source, endpoint.requests[0].headers.via]).toEqual(['receiver', 'order.accept']);
  const path = `/app/${endpoint.appId}/delivery/${allowed.deliveryId}`;
  const [{ id }] = (await get(world, path)).attempts;
  expect((await get(world, `${path}/attempt/${id}/request`)).headers.via).toBe('order.accept');
  expect(await call({ bad: true })).toMatchObject({ decision: 'deny', source: 'failMode', reason: 'The script threw' });

  await world.succeed('POST', `${endpoint.path}/check`, {});
  expect(endpoint.requests.length).toBeGreaterThan(2);
  expect(endpoint.requests.filter(({ headers }) => !headers.via)).toEqual([]);
});

test('a script that cannot run is refused on saving, with its line and cause', async ({ world }) => {
  const endpoint = await scripted(world, '');
  const path = `${endpoint.path}/transformation`;
  for (const [body, loc, words] of [
    [{ code: 'function handler(webhook) {\n  const a = ;\n}' }, ['code'], 'line 2: SyntaxError: unexpected token'],
    [{ code: 'function transform() {}' }, ['code'], 'a function named handler'],
    [{ code: `\nrequire('fs');\n${handlerOf('')}` }, ['code'], "line 2: ReferenceError: 'require' is not defined"],
    [{ code: `async ${handlerOf('')}` }, ['code'], 'handler cannot be async'],
    [{ code: null, enabled: true }, ['code'], 'is needed'],
    [{ variables: { KEY: '***' } }, ['variables', 'KEY'], 'Give its value'],
  ]) {
    const { detail } = (await world.api('PATCH', path, body)).body;
    expect(detail).toMatchObject([{ loc: ['body', ...loc], msg: expect.stringContaining(words) }]);
  }
  expect(await get(world, path)).toMatchObject({ code: handlerOf(''), enabled: true });
  await world.succeed('PATCH', path, { code: '\ufeff"use strict";\r\nconst handler = (webhook) => webhook // done' });
});

test('a preview shows the verdict and the request, saved or not, and sends nothing', async ({ world }) => {
  const fields = {
    payloadFilter: { store: 7 },
    headers: { 'X-Key': 'hush-hush' },
    variables: { A: 'saved' },
    paused: true,
  };
  const endpoint = await scripted(world, 'webhook.payload.a = webhook.env.A', fields);
  const { id: msgId } = await world.publish('order.created', { store: 7 });
  const preview = (body) => world.api('POST', `${endpoint.path}/preview`, body).then((answer) => answer.body);

  const saved = await preview({ msgId });
  expect(saved).toMatchObject({
    matches: true,
    error: null,
    request: { method: 'POST', url: endpoint.url, headers: { 'x-key': '***' } },
  });
  expect(await preview({ msgId, payloadFilter: { store: 8 }, code: null })).toMatchObject({
    matches: false,
    filteredBy: 'payload',
    request: { body: '{"store":7}' },
  });
  expect(
    await preview(
      '{"eventType":"a","payload":{"id":9007199254740993},"payloadFilter":{"id":{"$gt":9007199254740992}},"variables":{"A":"new"}}',
    ),
  ).toMatchObject({ matches: true, request: { body: '{"id":9007199254740993,"a":"new"}' } });
  expect(await preview({ msgId, code: handlerOf('webhook.cancel = true') })).toMatchObject({
    cancelled: true,
    request: null,
  });
  expect(await preview({ msgId, code: '\nfunction (' })).toMatchObject({
    error: expect.stringContaining('syntax error at line 2'),
  });
  expect((await preview({ eventType: 'a' })).detail).toMatchObject([{ loc: ['body', 'payload'] }]);
  const foreign = await world.publish('a', {}, { app: await world.app() });
  expect((await preview({ msgId: foreign.id })).code).toBe('not_found');
  expect(endpoint.requests).toEqual([]);

  await world.succeed('PATCH', endpoint.path, { paused: false });
  await world.settle();
  expect([endpoint.requests[0].body, endpoint.requests[0].headers['webhook-signature']]).toEqual([
    saved.request.body,
    saved.request.headers['webhook-signature'],
  ]);
});
