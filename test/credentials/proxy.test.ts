import { expect, onTestFinished, vi } from 'vitest';
import { readProxyFault, watchProxy } from '@/lib/alerts/watch-proxy';
import { readSettings } from '@/lib/base/settings';
import { createContext } from '@/lib/context';
import { createSender } from '@/lib/engine/send/sender';
import { diagnose } from '@/policy/diagnosis';
import { addChat } from '@/test/alerts/fixture';
import { rawServer, testReceiver, testSender } from '@/test/send/fixture';
import { TEST_ENV } from '@/test/support/context';
import { bankEndpoint, freePort, PROXY_LOGIN, startTinyproxy, test, tried } from './peers';

/** As if the process had been started again with this TESLIM_PROXY_URL. */
async function useProxy({ ctx, clock, names }, proxyUrl: string) {
  await ctx.sender.close();
  ctx.settings.proxyUrl = proxyUrl;
  const lookup = async (name) => names.get(name) ?? Promise.reject(new Error('ENOTFOUND'));
  ctx.sender = createSender({ clock, allowNetworks: ctx.settings.allowNetworks, lookup, proxyUrl });
  const stop = watchProxy(ctx);
  onTestFinished(stop);
  return stop;
}

const hostOf = (url: string) => `127.0.0.1:${new URL(url).port}`;

test('a delivery, its token and an alert go through it, by address, with TLS intact', async ({ world, pki, skip }) => {
  const proxy = await startTinyproxy(skip);
  await useProxy(world, proxy.url);
  const bank = await bankEndpoint(world, pki);
  const tokens = await testReceiver({ answers: { status: 200, body: { access_token: 'the-token' } } });
  await world.succeed('PUT', `${bank.path}/tls`, pki.tls);
  await world.succeed('PUT', `${bank.path}/oauth`, { tokenUrl: tokens.url, clientId: 'a', clientSecret: 'b' });
  for (let sent = 0; sent < 2; sent++) {
    await world.publish('order.created');
    await world.settle();
  }
  expect(bank.seen).toMatchObject(Array(2).fill({ client: 'Şube İstemcisi', sni: 'bank.test' }));
  expect(bank.requests[0].headers).toMatchObject({ host: new URL(bank.url).host, authorization: 'Bearer the-token' });

  const chat = await addChat(world, bank.appId, 'slack');
  expect(await world.succeed('POST', `${chat.path}/test`)).toMatchObject({ succeeded: true });
  await expect.poll(proxy.targets).toEqual([tokens.url, bank.url, chat.url].map(hostOf));
  for (const { requests } of [bank, tokens, chat]) expect(requests[0].headers['proxy-authorization']).toBeUndefined();

  await world.succeed('DELETE', `${bank.path}/tls`);
  expect(await tried(world, bank)).toMatchObject({ error: 'tls' });
});

test('the proxy is never asked for an address that the rule forbids', async ({ skip }) => {
  const [proxy, receiver] = [await startTinyproxy(skip), await testReceiver()];
  const { post } = testSender({ proxyUrl: proxy.url, allowNetworks: [] });
  for (const url of [receiver.url, receiver.url.replace('127.0.0.1', 'inside.test')]) {
    expect((await post(url)).outcome).toEqual({ kind: 'unreachable', cause: 'blocked' });
  }
  await testSender({ proxyUrl: proxy.url }).post(receiver.url);
  await expect.poll(proxy.targets).toEqual([hostOf(receiver.url)]);
});

test('a receiver that the proxy cannot reach, or may not, has failed its attempt', async ({ world, skip }) => {
  const [open, closed] = [await world.endpoint(), await freePort()];
  const proxy = await startTinyproxy(skip, { rules: `ConnectPort ${closed}\nConnectPort ${new URL(open.url).port}` });
  await useProxy(world, proxy.url);
  for (const [fields, error, diagnosis] of [
    [{ url: `http://127.0.0.1:${closed}/` }, 'refused', 'proxy-unreachable'],
    [{}, 'blocked', 'proxy-denied'],
  ]) {
    const attempt = await tried(world, await world.endpoint(fields));
    expect([attempt.error, diagnose({ result: attempt.error, detail: attempt.errorDetail })]).toEqual([
      error,
      diagnosis,
    ]);
  }
  world.names.set('two.test', ['::1', '127.0.0.1']);
  await world.succeed('PATCH', open.path, { url: open.url.replace('127.0.0.1', 'two.test') });
  expect(await tried(world, open)).toMatchObject({ statusCode: 200 });
  expect(await world.succeed('GET', '/overview/proxy')).toEqual({ fault: null });
});

test('each way in which the proxy fails is a fault of Teslim’s own', async ({ skip }) => {
  const receiver = await testReceiver();
  const [proxy, shut] = [await startTinyproxy(skip), await startTinyproxy(skip, { rules: 'Deny 127.0.0.1' })];
  const webServer = await rawServer('HTTP/1.1 405 Method Not Allowed\r\n\r\n');
  for (const [proxyUrl, reason, code] of [
    [proxy.url.replace(`${PROXY_LOGIN}@`, ''), 'proxy-refuses-teslim', 'HTTP 407'],
    [proxy.url.replace('password', 'mistake'), 'proxy-refuses-teslim', expect.stringMatching(/HTTP 40[17]/)],
    [shut.url, 'proxy-refuses-teslim', 'HTTP 403'],
    [`http://127.0.0.1:${await freePort()}`, 'proxy-down', 'ECONNREFUSED'],
    [`http://${(await rawServer('SSH-2.0\r\n')).host}`, 'proxy-down', 'HPE_INVALID_CONSTANT'],
    [`http://${webServer.host}`, 'proxy-will-not-tunnel', 'HTTP 405'],
  ]) {
    await expect(testSender({ proxyUrl }).post(receiver.url)).rejects.toMatchObject({ reason, code });
  }
  expect(receiver.requests).toEqual([]);
});

test('a frozen proxy is told from one that waits for its receiver', async ({ skip }) => {
  const [proxy, receiver] = [await startTinyproxy(skip), await testReceiver()];
  async function untilDeadline(proxyUrl: string, answers: number) {
    const { post, clock, sender } = testSender({ proxyUrl });
    const asked = vi.spyOn(sender.proxy, 'request');
    const result = post(receiver.url).catch((fault) => fault);
    await expect.poll(() => asked.mock.calls.length).toBe(1);
    clock.moveTo(1000);
    await expect.poll(() => sender.proxy.answers).toBe(answers);
    clock.moveTo(10_000);
    return result;
  }
  const { sender } = testSender({ proxyUrl: proxy.url });
  sender.proxy.askIfAlive();
  await expect.poll(() => sender.proxy.answers).toBe(1);
  proxy.signal('SIGSTOP');
  expect(await untilDeadline(proxy.url, 0)).toMatchObject({ reason: 'proxy-down', code: 'ETIMEDOUT' });

  const waiting = await rawServer();
  waiting.server.on('connection', (socket) =>
    socket.on(
      'data',
      (bytes) => String(bytes).startsWith('OPTIONS') && socket.write('HTTP/1.1 400 Bad Request\r\n\r\n'),
    ),
  );
  expect(await untilDeadline(`http://${waiting.host}`, 1)).toMatchObject({ outcome: { cause: 'timeout' } });
});

test('while it is down no attempt is spent, order holds, and the operator is told once', async ({ world, skip }) => {
  const port = await freePort();
  const proxyUrl = `http://${PROXY_LOGIN}@127.0.0.1:${port}`;
  await useProxy(world, proxyUrl);
  const errors = vi.spyOn(world.ctx.log, 'error').mockImplementation(() => {});
  const endpoint = await world.endpoint({ policy: 'iletiniz', ordered: true });
  const [operators, developers] = [await addChat(world, null, 'slack'), await addChat(world, endpoint.appId, 'slack')];
  const sent = [];
  for (let order = 0; order < 3; order++) sent.push((await world.publish('order.created', { order })).id);
  await world.advance('2s');

  const deliveries = async () => (await world.succeed('GET', `/app/${endpoint.appId}/delivery`)).data;
  expect(await deliveries()).toMatchObject(Array(3).fill({ status: 'pending', attemptCount: 0 }));
  expect((await world.succeed('GET', endpoint.path)).health.state).toBe('healthy');
  expect(await world.api('POST', `${endpoint.path}/test`, {})).toMatchObject({
    status: 503,
    body: { reason: 'proxy-down' },
  });
  expect(await world.succeed('POST', `${developers.path}/test`)).toMatchObject({ succeeded: false, cause: 'proxy' });
  expect((await world.succeed('GET', '/overview/proxy')).fault).toMatchObject({
    reason: 'proxy-down',
    code: 'ECONNREFUSED',
  });
  await expect.poll(operators.texts).toEqual([expect.stringMatching(/proxy is failing.*ECONNREFUSED/s)]);

  await world.jump('10s');
  await world.settle();
  const proxy = await startTinyproxy(skip, { port });
  await world.publish('order.created', { order: 3 }).then(({ id }) => sent.push(id));
  await world.advance('2s');
  expect(endpoint.requests.map(({ headers }) => headers['webhook-id'])).toEqual(sent);
  expect(await deliveries()).toMatchObject(Array(4).fill({ status: 'succeeded', attemptCount: 1 }));
  await world.jump('10s');
  await expect.poll(() => readProxyFault(world.ctx)).toBeNull();
  await expect.poll(() => operators.texts().slice(1)).toEqual([expect.stringContaining('proxy is working again')]);
  expect(developers.texts()).toEqual([]);
  expect(errors).toHaveBeenCalledOnce();
  expect(JSON.stringify([errors.mock.calls, operators.texts()])).not.toContain('the-proxy-password');
  await proxy.stop();
});

test('while it is down a hook is decided by its failMode, and nothing counts against the endpoint', async ({
  world,
}) => {
  vi.spyOn(world.ctx.log, 'error').mockImplementation(() => {});
  await useProxy(world, `http://127.0.0.1:${await freePort()}`);
  const { id: endpointId, appId, path } = await world.endpoint();
  const before = (await world.succeed('GET', path)).health;
  for (const [kind, failMode, decision] of [
    ['gate', 'open', 'allow'],
    ['action', 'closed', 'deny'],
  ]) {
    const hook = `/app/${appId}/hook/${kind}`;
    await world.succeed('PUT', hook, { endpointId, kind, failMode });
    const answer = await world.succeed('POST', `${hook}/call`, { payload: {} });
    expect(answer).toMatchObject({
      decision,
      source: 'failMode',
      reason: expect.stringMatching(/proxy.*ECONNREFUSED/),
    });
    await expect
      .poll(async () => (await world.api('GET', `/app/${appId}/delivery/${answer.deliveryId}`)).body)
      .toMatchObject({
        status: 'skipped',
        skipReason: 'proxy',
        attemptCount: 0,
        hookCall: { decision, notCalled: 'proxy', probe: false },
      });
  }
  expect((await world.succeed('GET', path)).health).toEqual(before);
});

test('the wait for it does not put an endpoint behind, and a slow one is reported 15 minutes later', async ({
  world,
  skip,
}) => {
  vi.spyOn(world.ctx.log, 'error').mockImplementation(() => {});
  const port = await freePort();
  await useProxy(world, `http://${PROXY_LOGIN}@127.0.0.1:${port}`);
  const { appId } = await world.endpoint({ throttleRate: 1, ordered: true });
  const warnings = vi.spyOn(world.ctx.log, 'warn').mockImplementation(() => {});
  const messages = Array(20).fill({ appId, eventType: 'order.created', payload: {} });
  await world.succeed('POST', '/msg/batch', { messages });
  async function reportedAfter(...durations: string[]) {
    for (const duration of durations) {
      await world.jump(duration);
      await world.settle();
    }
    return JSON.stringify(warnings.mock.calls).includes('An endpoint is behind');
  }
  expect(await reportedAfter('0s', '14m', '2m', '2m')).toBe(false);
  await startTinyproxy(skip, { port });
  expect(await reportedAfter('2m', '2m', '2m')).toBe(false);
  expect(await reportedAfter('9m', '2m')).toBe(true);
});

test('a fault ends when the proxy is back, though the process that met it has nothing more to send', async ({
  world,
  skip,
}) => {
  vi.spyOn(world.ctx.log, 'error').mockImplementation(() => {});
  const [port, endpoint] = [await freePort(), await world.endpoint()];
  await useProxy(world, `http://${PROXY_LOGIN}@127.0.0.1:${port}`);
  const faultLater = () => world.jump('10s').then(() => readProxyFault(world.ctx));
  expect((await world.api('POST', `${endpoint.path}/test`, {})).status).toBe(503);
  await expect.poll(faultLater).toMatchObject({ reason: 'proxy-down' });
  const proxy = await startTinyproxy(skip, { port });
  await expect.poll(faultLater).toBeNull();
  await expect.poll(proxy.targets).toContain(hostOf(endpoint.url));
  expect(endpoint.requests).toEqual([]);
});

test('a restart with the right password ends the fault that the last process left', async ({ world, skip }) => {
  vi.spyOn(world.ctx.log, 'error').mockImplementation(() => {});
  const [proxy, endpoint] = [await startTinyproxy(skip), await world.endpoint()];
  const stop = await useProxy(world, proxy.url.replace(`${PROXY_LOGIN}@`, ''));
  expect((await world.api('POST', `${endpoint.path}/check`, {})).body.reason).toBe('proxy-refuses-teslim');
  await stop();
  expect(await readProxyFault(world.ctx)).toMatchObject({ code: 'HTTP 407' });
  await useProxy(world, proxy.url);
  await tried(world, endpoint);
  await expect.poll(() => readProxyFault(world.ctx)).toBeNull();
});

test('the settings reach the sender and the API, and a bad one is refused without its value', async ({
  world,
  skip,
}) => {
  const [proxy, endpoint] = [await startTinyproxy(skip), await world.endpoint()];
  const given = {
    TESLIM_PROXY_URL: ` ${proxy.url.replace('-password', '%2Dpassword')}/`,
    TESLIM_SOURCE_IPS: '203.0.113.7, 2001:db8::/64,',
  };
  const settings = readSettings({ ...TEST_ENV, ...given });
  const { sender } = createContext({ settings, log: world.ctx.log, connections: world.ctx.db, db: world.ctx.db });
  await sender.post({ url: endpoint.url, headers: {}, body: '' }, { timeoutMs: 10_000 }).finally(() => sender.close());
  await expect.poll(proxy.targets).toEqual([hostOf(endpoint.url)]);
  world.ctx.settings.sourceIps = settings.sourceIps;
  expect(await world.succeed('GET', `/app/${endpoint.appId}/source-ips`)).toEqual({
    sourceIps: ['203.0.113.7', '2001:db8::/64'],
  });

  for (const [name, value] of [
    ['TESLIM_PROXY_URL', 'socks5://a:hunter2@proxy:1080'],
    ['TESLIM_PROXY_URL', 'http://a:25#hunter2@proxy:3128'],
    ['TESLIM_PROXY_URL', 'http://a:hunter2@proxy:port'],
    ['TESLIM_SOURCE_IPS', '203.0.113'],
    ['TESLIM_SOURCE_IPS', '203.0.113.0/33'],
  ]) {
    const read = () => readSettings({ ...TEST_ENV, [name]: value });
    expect(read).toThrow(`${name} must`);
    expect(read).not.toThrow('hunter2');
  }
});
