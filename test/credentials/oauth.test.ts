import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider from 'oidc-provider';
import { expect, onTestFinished, vi } from 'vitest';
import { createSender } from '@/lib/engine/send/sender';
import { adoptSecret, checkSecret } from '@/lib/base/secrets/check-secret';
import { testEndpoint } from '@/lib/endpoints/test-endpoint';
import { rekey } from '@/lib/secrets/rekey';
import { diagnose } from '@/policy/diagnosis';
import { testReceiver } from '@/test/send/fixture';
import { TEST_ENV, testContext } from '@/test/support/context';
import { bankEndpoint, test, tried } from './peers';

const SECRET = 'a+b c:d%/&=';

const diagnosisOf = ({ statusCode, error, errorDetail }) =>
  diagnose({ result: String(statusCode ?? error), detail: errorDetail });

async function startProvider() {
  for (const level of ['warn', 'info']) vi.spyOn(console, level).mockImplementation(() => {});
  onTestFinished(() => void vi.restoreAllMocks());
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const provider = new Provider(issuer, {
    clients: ['basic', 'post'].map((way) => ({
      client_id: `teslim ${way}`,
      client_secret: SECRET,
      token_endpoint_auth_method: `client_secret_${way}`,
      id_token_signed_response_alg: 'ES256',
      grant_types: ['client_credentials'],
      scope: 'webhooks orders',
      redirect_uris: [],
      response_types: [],
    })),
    jwks: { keys: [generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' })] },
    scopes: ['webhooks', 'orders', 'admin'],
    features: { clientCredentials: { enabled: true }, devInteractions: { enabled: false } },
    ttl: { ClientCredentials: 600 },
  });
  server.on('request', provider.callback());
  const issued = [];
  provider.on('client_credentials.saved', (token) => issued.push(token));
  return {
    issued,
    client: { tokenUrl: `${issuer}/token`, clientId: 'teslim basic', clientSecret: SECRET },
    /** What a receiver answers that asks the provider about each token. */
    answers: async ({ headers }) =>
      (await provider.ClientCredentials.find(headers.authorization?.replace('Bearer ', '')))
        ? { status: 200, body: { decision: 'allow' } }
        : 401,
  };
}

/** An endpoint whose token server answers as it is told to. By default each token is a new one. */
async function withTokenServer(world, fields = {}, client = {}) {
  const grant = () => ({
    status: 200,
    body: { access_token: `token-number-${server.requests.length}`, expires_in: 600 },
  });
  const server = await testReceiver({ answers: grant });
  const endpoint = await world.endpoint(fields);
  const oauth = { tokenUrl: server.url, clientId: 'teslim', clientSecret: SECRET, ...client };
  await world.succeed('PUT', `${endpoint.path}/oauth`, oauth);
  return { endpoint, server, grant, oauth };
}

test.for(['basic', 'post'])(
  'one token from a real server, by %s, serves until it nears expiry',
  async (way, { world }) => {
    const { client, answers, issued } = await startProvider();
    const endpoint = await world.endpoint({ answers });
    const settings = { ...client, clientId: `teslim ${way}`, clientAuth: way, scopes: ['webhooks', 'orders'] };
    await world.succeed('PUT', `${endpoint.path}/oauth`, settings);
    const { clientSecret, ...shown } = settings;
    expect(await world.succeed('GET', `${endpoint.path}/oauth`)).toEqual({ ...shown, audience: null });

    const hook = `/app/${endpoint.appId}/hook/approve`;
    await world.succeed('PUT', hook, { endpointId: endpoint.id, kind: 'gate', failMode: 'closed' });
    const [call, check] = await Promise.all([
      world.succeed('POST', `${hook}/call`, { payload: {} }),
      world.succeed('POST', `${endpoint.path}/check`, {}),
      ...Array.from({ length: 8 }, () => world.publish('order.created')),
    ]);
    await world.settle();
    expect([call.source, check.checks[0].passed]).toEqual(['receiver', true]);
    const { data } = await world.succeed('GET', `/app/${endpoint.appId}/delivery?status=succeeded`);
    expect(data).toHaveLength(9);
    expect(issued).toMatchObject([{ scope: 'webhooks orders', clientId: `teslim ${way}` }]);

    await world.jump('539s');
    await tried(world, endpoint);
    expect(issued).toHaveLength(1);
    await world.jump('1s');
    expect(await tried(world, endpoint)).toMatchObject({ statusCode: 200 });
    expect(issued).toHaveLength(2);

    await issued[1].destroy();
    expect(await tried(world, endpoint)).toMatchObject({ statusCode: 200, number: 1 });
    expect(issued).toHaveLength(3);

    await world.succeed('PUT', `${endpoint.path}/oauth`, { ...shown, scopes: 'admin' });
    expect(diagnosisOf(await tried(world, endpoint))).toBe('token-scope');
    await world.succeed('PUT', `${endpoint.path}/oauth`, { ...shown, clientSecret: `${clientSecret}!` });
    const refused = await tried(world, endpoint);
    expect(refused).toMatchObject({
      error: 'token',
      errorDetail: 'Token request: The server answered 401 (invalid_client)',
    });
    expect(diagnosisOf(refused)).toBe('token-client');

    await world.succeed('DELETE', `${endpoint.path}/oauth`);
    expect(await world.succeed('GET', `${endpoint.path}/oauth`)).toMatchObject({ tokenUrl: null });
    expect(diagnosisOf(await tried(world, endpoint))).toBe('unauthorized');
  },
);

test('the client’s id and secret are form-encoded before they become Basic auth', async ({ world }) => {
  const client = { clientId: 'şube:1', clientSecret: 'a+b c:d', audience: 'https://api.test/?a&b' };
  const { endpoint, server } = await withTokenServer(world, {}, client);
  await tried(world, endpoint);
  const [{ headers, body }] = server.requests;
  expect(atob(headers.authorization.replace('Basic ', ''))).toBe('%C5%9Fube%3A1:a%2Bb+c%3Ad');
  expect(Object.fromEntries(new URLSearchParams(body))).toEqual({
    grant_type: 'client_credentials',
    audience: client.audience,
  });
});

test('requests that all get a 401 share one new token, and none is sent a third time', async ({ world }) => {
  const { endpoint, server } = await withTokenServer(world);
  await tried(world, endpoint);
  await endpoint.nextRequest();
  endpoint.answerWith(['hang', 'hang', 'hang', 401]);
  const attempts = Promise.all([1, 2, 3].map(() => tried(world, endpoint)));
  const out = [await endpoint.nextRequest(), await endpoint.nextRequest(), await endpoint.nextRequest()];
  for (const { response } of out) response.writeHead(401).end();
  expect((await attempts).map(diagnosisOf)).toEqual(Array(3).fill('token-rejected'));
  expect(server.requests).toHaveLength(2);
  expect(endpoint.requests.slice(4).map(({ headers }) => headers.authorization)).toEqual(
    Array(3).fill('Bearer token-number-2'),
  );
});

test('both tokens and both requests are under the attempt’s one deadline', async ({ world }) => {
  const { endpoint, server } = await withTokenServer(world, { answers: 'hang', policy: 'restomenum' });
  server.answerWith('hang');
  const attempt = tried(world, endpoint);
  for (const [peer, status, body] of [
    [server, 200, '{"access_token":"first"}'],
    [endpoint, 401, ''],
    [server, 200, '{"access_token":"second"}'],
  ]) {
    const { response } = await peer.nextRequest();
    await world.jump('3s');
    response.writeHead(status).end(body);
  }
  await endpoint.nextRequest();
  await world.jump('1s');
  expect(await attempt).toMatchObject({ error: 'timeout', durationMs: 10_000, errorDetail: 'No answer within 10 s' });
});

test('those who share a request for a token keep their own deadlines', async ({ world }) => {
  const { endpoint, server, grant } = await withTokenServer(world);
  server.answerWith(['hang', grant]);
  const hook = `/app/${endpoint.appId}/hook/approve`;
  await world.succeed('PUT', hook, { endpointId: endpoint.id, kind: 'gate', failMode: 'open', timeout: '2s' });
  const timers = vi.spyOn(world.clock, 'after');
  const joined = (ms: number) => expect.poll(() => timers.mock.calls.some(([delayMs]) => delayMs === ms)).toBe(true);

  const first = world.succeed('POST', `${hook}/call`, { payload: {} });
  await server.nextRequest();
  await world.succeed('PUT', hook, { endpointId: endpoint.id, kind: 'gate', failMode: 'open', timeout: '700ms' });
  const [hasty, patient] = [world.succeed('POST', `${hook}/call`, { payload: {} }), tried(world, endpoint)];
  await Promise.all([joined(700), joined(15_000)]);
  await world.jump(700);
  expect(await hasty).toMatchObject({ source: 'failMode', reason: 'Token request: No answer within 0.7 s' });
  await world.jump(1300);
  expect(await first).toMatchObject({ source: 'failMode', reason: 'Token request: No answer within 2 s' });
  expect(await patient).toMatchObject({ statusCode: 200, durationMs: 2000 });
});

test('an answer that holds no token fails the attempt, sends nothing, and is not quoted', async ({ world }) => {
  const { endpoint, server } = await withTokenServer(world);
  for (const [answer, detail, diagnosis] of [
    [{ status: 200, body: '<html>Sign in</html>' }, '200, with no usable access_token in JSON', 'token'],
    [{ status: 200, body: { access_token: 'two\nlines' } }, '200, with no usable access_token in JSON', 'token'],
    [{ status: 200, body: { error: 'invalid_client' } }, '200 (invalid_client)', 'token-client'],
    [{ status: 302, headers: { location: endpoint.url } }, '302', 'token'],
    [{ status: 400, body: { error: SECRET, error_description: SECRET } }, '400', 'token'],
    [{ status: 410, body: { access_token: 'late' } }, '410', 'token'],
  ]) {
    server.answerWith(answer);
    const attempt = await tried(world, endpoint);
    const errorDetail = `Token request: The server answered ${detail}`;
    expect(attempt).toMatchObject({ statusCode: null, error: 'token', errorDetail, responseBody: null });
    expect(diagnosisOf(attempt)).toBe(diagnosis);
  }
  await world.publish('order.created');
  await world.settle();
  const { data } = await world.succeed('GET', `/app/${endpoint.appId}/delivery?status=pending`);
  expect(data).toMatchObject([{ attemptCount: 1, lastError: 'token' }]);
  expect(endpoint.requests).toEqual([]);

  server.answerWith({ status: 200, body: '\ufeff{"access_token":"fine","expires_in":"10","token_type":"bearer"}' });
  for (const [wait, fetches] of [
    [0, 1],
    [4999, 0],
    [1, 1],
  ]) {
    const before = server.requests.length;
    await world.jump(wait);
    expect(await tried(world, endpoint)).toMatchObject({ statusCode: 200 });
    expect(server.requests.length - before).toBe(fetches);
  }
});

test('a token URL meets the address rules, on saving and on sending', async ({ world }) => {
  const { endpoint, server, oauth } = await withTokenServer(world);
  const refusalOf = async (change, { path } = endpoint) =>
    (await world.api('PUT', `${path}/oauth`, { ...oauth, ...change })).body.detail[0];
  const at = (field: string, reason: string) => ({ loc: ['body', field], reason });
  expect(await refusalOf({ tokenUrl: 'login.test/token' })).toMatchObject(at('tokenUrl', 'url-without-scheme'));
  expect(await refusalOf({ tokenUrl: 'https://a:b@login.test/' })).toMatchObject(
    at('tokenUrl', 'token-url-credentials'),
  );
  expect(await refusalOf({ tokenUrl: `${server.url}2`, clientSecret: undefined })).toMatchObject(
    at('clientSecret', 'client-secret-again'),
  );
  const live = await world.endpoint({ app: await world.app({ environment: 'production' }), url: 'https://pos.test/' });
  expect(await refusalOf({}, live)).toMatchObject(at('tokenUrl', 'url-needs-https'));
  await world.succeed('PATCH', endpoint.path, { url: 'https://pos.test/' });
  const promoted = await world.api('PATCH', `/app/${endpoint.appId}`, { environment: 'production' });
  expect(promoted.text).toContain('has-http-endpoint');

  // From here on, this machine is no more allowed than any private address.
  const closed = createSender({ clock: world.clock, allowNetworks: [], lookup: async () => ['127.0.0.1'] });
  await world.ctx.sender.close();
  world.ctx.sender = closed;
  world.ctx.settings.allowNetworks = [];
  expect(await refusalOf({})).toMatchObject(at('tokenUrl', 'url-not-public'));
  await world.succeed('PUT', `${endpoint.path}/oauth`, {
    ...oauth,
    tokenUrl: server.url.replace('127.0.0.1', 'login.test'),
  });
  const attempt = await tried(world, endpoint);
  expect(attempt).toMatchObject({ error: 'blocked', errorDetail: 'Token request: login.test has no public address' });
  expect(diagnosisOf(attempt)).toBe('token-unreachable');
  expect(server.requests).toEqual([]);
});

test('nothing else may fill the header that the token goes in', async ({ world }) => {
  const { endpoint, oauth } = await withTokenServer(world);
  const withHeader = await world.endpoint({ headers: { Authorization: 'Basic YTpi' } });
  for (const { body } of [
    await world.api('PUT', `${withHeader.path}/oauth`, oauth),
    await world.api('PUT', `${endpoint.path}/headers`, { headers: { AUTHORIZATION: 'x' } }),
    await world.api('PATCH', endpoint.path, { url: endpoint.url.replace('//', '//a:b@') }),
  ]) {
    expect(body.detail[0].reason).toBe('oauth-and-authorization');
  }
});

test('the token server is offered the client certificate, whichever authority its own is from', async ({
  world,
  pki,
}) => {
  const everyone = pki.issue('Public Root', { authority: true });
  await world.ctx.sender.close();
  const { allowNetworks } = world.ctx.settings;
  world.ctx.sender = createSender({
    clock: world.clock,
    allowNetworks,
    lookup: async () => ['127.0.0.1'],
    ca: everyone.cert,
  });
  const bank = await bankEndpoint(world, pki);
  await world.succeed('PUT', `${bank.path}/tls`, pki.tls);
  for (const [by, result] of [
    [pki.root, { statusCode: 200 }],
    [everyone, { statusCode: 200 }],
    [undefined, { error: 'tls' }],
  ]) {
    const { cert, key } = pki.issue('login', { by, names: 'IP:127.0.0.1' });
    const tls = { cert, key, ca: pki.root.cert, requestCert: true };
    const server = await testReceiver({ tls, answers: { status: 200, body: { access_token: 'bound' } } });
    await world.succeed('PUT', `${bank.path}/oauth`, { tokenUrl: server.url, clientId: 'a', clientSecret: 'b' });
    expect(await tried(world, bank)).toMatchObject(result);
    expect(server.requests).toHaveLength(by ? 1 : 0);
  }
});

test('no key, secret or token is in a table, a log or an answer, and a rekey keeps them', async ({ world, pki }) => {
  const logged = ['debug', 'info', 'warn', 'error'].map((level) => vi.spyOn(world.ctx.log, level));
  const bank = await bankEndpoint(world, pki);
  const tokens = [
    'eyJoZWFkZXIi.Zmlyc3QtY2xhaW1z.first/signature+x',
    'eyJoZWFkZXIi.c2Vjb25kLWNsYWltcw.second/signature+x',
  ];
  const server = await testReceiver({
    answers: tokens.map((access_token) => ({ status: 200, body: { access_token } })),
  });
  const clientSecret = 'the-secret-of-the-client';
  await world.succeed('PUT', `${bank.path}/tls`, pki.tls);
  await world.succeed('PUT', `${bank.path}/oauth`, { tokenUrl: `${server.url}/tenant-7`, clientId: 'a', clientSecret });
  const echo = [...tokens, encodeURIComponent(tokens[1]), tokens[1].split('.')[2], clientSecret, 'is wrong'].join(
    ' | ',
  );
  bank.answerWith({ status: 401, headers: { 'www-authenticate': `Bearer ${tokens[1]}` }, body: echo });
  await world.jump('2m');
  const attempt = await tried(world, bank);
  expect(attempt).toMatchObject({
    requestHeaders: { authorization: '***' },
    responseHeaders: { 'www-authenticate': 'Bearer ***' },
    responseBody: '*** | *** | *** | *** | *** | is wrong',
  });

  const { sql } = world.ctx.db;
  const app = `/app/${bank.appId}`;
  const { token } = await world.succeed('POST', `${app}/token`, { name: 'Reader', readOnly: true });
  const [{ id }] = (await world.succeed('GET', `${app}/delivery`)).data;
  const paths = [
    bank.path,
    ...['tls', 'oauth', 'history'].map((end) => `${bank.path}/${end}`),
    `${app}/delivery/${id}`,
  ];
  const read = (as) => Promise.all(paths.map(async (path) => (await world.api('GET', path, undefined, as)).text));
  const [forReader, forOperator] = [(await read({ token })).join(), (await read({})).join()];
  const tables = await sql(`select tablename as name from pg_tables where schemaname = 'teslim'`);
  const rows = await Promise.all(tables.map(({ name }) => sql(`select t::text from teslim."${name}" t`)));
  const everything = [forReader, forOperator, JSON.stringify([rows, logged.map(({ mock }) => mock.calls)])].join();
  for (const secret of [pki.client.key.split('\n')[2], clientSecret, 'first/signature', 'second/signature']) {
    expect(everything).not.toContain(secret);
    expect(everything).not.toContain(Buffer.from(secret).toString('hex'));
  }
  for (const text of ['tenant-7', 'is wrong'])
    expect([forOperator.includes(text), forReader.includes(text)]).toEqual([true, false]);

  const repeat = await world.succeed('GET', `${app}/delivery/${id}/attempt/${attempt.id}/request?repeatable=true`);
  expect(repeat.headers.authorization).toBe('***');
  await world.succeed('DELETE', `${bank.path}/oauth`);
  expect((await read({ token })).join()).not.toContain('is wrong');
  await world.succeed('PUT', `${bank.path}/oauth`, { tokenUrl: server.url, clientId: 'a', clientSecret });

  await world.stopWorkers();
  await checkSecret(world.ctx);
  const { db } = world.ctx;
  const TESLIM_SECRET = 'n'.repeat(32);
  const both = testContext(db, { db, env: { TESLIM_SECRET, TESLIM_SECRET_PREVIOUS: TEST_ENV.TESLIM_SECRET } });
  await checkSecret(both);
  await adoptSecret(both);
  await rekey(both);
  const after = testContext(db, { db, clock: world.clock, env: { TESLIM_SECRET }, lookup: async () => ['127.0.0.1'] });
  onTestFinished(() => after.sender.close());
  bank.answerWith(200);
  expect(await testEndpoint(after, await db.prisma.endpoint.findFirst())).toMatchObject({ succeeded: true });
  expect(server.requests.at(-1).headers.authorization).toBe(`Basic ${btoa(`a:${clientSecret}`)}`);
});
