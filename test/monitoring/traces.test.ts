import { getRequestListener } from '@hono/node-server';
import { Client } from 'undici';
import { expect, onTestFinished, vi } from 'vitest';
import { createApi } from '@/api/app';
import { listenOn } from '@/cli/http-server';
import { readTraceSettings } from '@/lib/base/trace-settings';
import { startTracing } from '@/lib/monitoring/tracing/start';
import { launch } from '@/test/support/command';
import { OPERATOR_KEY, TEST_ENV } from '@/test/support/context';
import { test } from '@/test/support/world';
import { startCollector } from './collector';

const TRACE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';
const PARENT_ID = '00f067aa0ba902b7';
const TRACED = { traceparent: `00-${TRACE_ID}-${PARENT_ID}-01` };

/** Calls an API over one connection. */
function publisherAt(url) {
  const client = new Client(url);
  onTestFinished(() => client.destroy());
  return async (path, body, headers = {}) => {
    const answer = await client.request({
      method: 'POST',
      path: `/api/v1${path}`,
      headers: { authorization: `Bearer ${OPERATOR_KEY}`, 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
    return { status: answer.statusCode, ...(await answer.body.json()) };
  };
}

/** Turns traces on in a world. `stop` gives the spans. */
async function trace(world, env = {}) {
  const collector = await startCollector();
  Object.assign(world.ctx.settings, readTraceSettings({ OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, ...env }));
  const stopTracing = await startTracing(world.ctx);
  const { server, url, close } = await listenOn({ port: 0, host: '127.0.0.1' });
  server.on('request', getRequestListener(createApi(world.ctx).fetch, { overrideGlobalObjects: false }));
  onTestFinished(close);
  const stop = () =>
    world
      .settle()
      .then(stopTracing)
      .then(() => collector.spans);
  return { collector, url, post: publisherAt(url), stop };
}

const childrenOf = (spans, { id }) => spans.filter(({ parentId }) => parentId === id);
const attemptsOf = (spans, { id }) =>
  spans.filter(({ kind, attributes }) => kind === 'consumer' && attributes['messaging.message.id'] === id);

test("one trace runs from a publisher's request through two attempts in another process", async ({ world }) => {
  await world.stopWorkers();
  await world.succeed('PUT', '/policy/quick', { timeout: '5s', success: ['2xx'], retry: { waits: ['100ms'] } });
  const endpoint = await world.endpoint({ policy: 'quick', answers: [{ status: 502, body: 'hidden-answer' }, 200] });
  const url = `${endpoint.url.replace('//', '//bob:hidden-password@')}/hidden-path?key=hidden-query`;
  await world.succeed('PATCH', endpoint.path, { url, forwardTrace: true, headers: { 'x-key': 'hidden-header' } });
  const collector = await startCollector();
  const env = {
    ...TEST_ENV,
    TESLIM_LOG_LEVEL: 'info',
    DATABASE_URL: world.databaseUrl,
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_HEADERS: 'x-team=on%20call',
    // So that only a stop sends them.
    OTEL_BSP_SCHEDULE_DELAY: '600000',
  };
  const web = launch(['web', '--port', '0'], { env });
  const worker = launch(['worker'], { env: { ...env, OTEL_SERVICE_NAME: 'sender' } });
  const origin = await web.until(/"url":"(http:[^"]+)"/);
  expect((await fetch(`${origin}/sign-in`, { headers: TRACED })).status).toBe(200);

  const message = await publisherAt(origin)(
    `/app/${endpoint.appId}/msg?with_content=false`,
    { eventType: 'order.created', payload: { card: 'hidden-payload' } },
    { ...TRACED, tracestate: 'shop=7' },
  );
  const requests = [await endpoint.nextRequest(), await endpoint.nextRequest()];
  await Promise.all([web.stop(), worker.stop()]);

  const { spans } = collector;
  expect(spans.map(({ traceId, traceState }) => [traceId, traceState])).toEqual(Array(6).fill([TRACE_ID, 'shop=7']));
  const [request] = childrenOf(spans, { id: PARENT_ID });
  expect(request).toMatchObject({
    name: 'POST /api/v1/app/{app_id}/msg',
    kind: 'server',
    attributes: { 'http.request.method': 'POST', 'http.response.status_code': 202 },
    resource: { 'service.name': 'teslim', 'process.pid': web.pid },
  });
  const [send] = childrenOf(spans, request);
  const about = { 'messaging.system': 'teslim', 'messaging.message.id': message.id };
  expect(send).toMatchObject({ name: 'send order.created', kind: 'producer', attributes: about });
  const attempts = childrenOf(spans, send);
  const resource = { 'service.name': 'sender', 'process.pid': worker.pid };
  expect(attempts).toMatchObject([
    { name: 'process order.created', failed: true, attributes: { ...about, 'teslim.attempt.number': 1 }, resource },
    { name: 'process order.created', failed: false, attributes: { ...about, 'teslim.attempt.number': 2 }, resource },
  ]);
  const posts = attempts.flatMap((attempt) => childrenOf(spans, attempt));
  expect(posts).toMatchObject([
    { kind: 'client', attributes: { 'http.response.status_code': 502, 'error.type': '502' } },
    { kind: 'client', attributes: { 'url.full': `${endpoint.origin}/`, 'http.request.resend_count': 1 } },
  ]);
  expect(requests.map(({ headers }) => [headers.traceparent, headers.tracestate])).toEqual(
    posts.map(({ id }) => [`00-${TRACE_ID}-${id}-01`, undefined]),
  );

  for (const { path, headers, body } of collector.requests) {
    expect([path, headers['x-team']]).toEqual(['/v1/traces', 'on call']);
    expect(body.toString('latin1')).not.toMatch(/hidden|with_content|whsec_|operator-key/);
  }
});

test('a publish beside a traced one, on its connection or in its commit, is in no part of that trace', async ({
  world,
}) => {
  const { appId, requests } = await world.endpoint();
  const { post, url, stop } = await trace(world);
  const publish = (by, headers) => by(`/app/${appId}/msg`, { eventType: 'a', payload: {} }, headers);
  const traced = [await publish(post, TRACED)];
  const others = [await publish(post), await publish(post, { traceparent: `00-${TRACE_ID}-nonsense` })];

  // While one commit is under way, the next gathers the rest.
  const burst = await Promise.all(
    Array.from({ length: 8 }, (_, index) => publish(publisherAt(url), index % 2 ? TRACED : {})),
  );
  burst.forEach((message, index) => (index % 2 ? traced : others).push(message));
  const sharing = await world.ctx.db.sql(
    `select from teslim.message group by xmin::text having bool_or(id = any($1)) and not bool_and(id = any($1))`,
    [traced.map(({ id }) => id)],
  );
  expect(sharing).not.toEqual([]);

  const spans = await stop();
  const traceIdOf = (message) => attemptsOf(spans, message)[0].traceId;
  expect(new Set(traced.map(traceIdOf))).toEqual(new Set([TRACE_ID]));
  expect(new Set([TRACE_ID, ...others.map(traceIdOf)]).size).toBe(others.length + 1);
  expect(spans.filter(({ traceId }) => traceId === TRACE_ID)).toHaveLength(4 * traced.length);
  expect(requests.filter(({ headers }) => 'traceparent' in headers)).toEqual([]);
});

test('batches, hooks, probes, messages from SQL and refused calls are traced too', async ({ world }) => {
  await world.succeed('PUT', '/policy/tender', {
    timeout: '5s',
    success: ['2xx'],
    retry: { waits: ['1s', '1s'] },
    breaker: { window: '1m', minAttempts: 1, failureRate: 1, cooldown: '1m', maxCooldown: '1m', whileOpen: 'hold' },
  });
  const sick = await world.endpoint({ policy: 'tender', answers: ['reset', 200] });
  const { appId, id } = await world.endpoint({ answers: { status: 200, body: { decision: 'allow' } }, ordered: true });
  await world.succeed('PUT', `/app/${appId}/hook/approve`, { endpointId: id, kind: 'gate', failMode: 'open' });
  const { post, stop } = await trace(world);

  const row = { appId, eventType: 'a', payload: {} };
  const { data } = await post('/msg/batch', { messages: [row, row] }, TRACED);
  const partial = await post('/msg/batch?partial=true', { messages: [row, {}] }, TRACED);
  const probed = await post(`/app/${sick.appId}/msg`, { eventType: 'a', payload: {} }, TRACED);
  await post(`/app/${appId}/hook/approve/call`, { payload: {} }, TRACED);
  await post('/app/nobody/msg', { eventType: 'lost', payload: {} }, TRACED);
  const [fromSql] = await world.ctx.db.sql(`select teslim.publish($1, 'b', '{}') as id`, [appId]);
  await world.advance('2m');

  const spans = await stop();
  const named = (wanted) => spans.find(({ name }) => name === wanted);
  for (const message of [...data, partial.data[0]])
    expect(attemptsOf(spans, message)).toMatchObject([{ traceId: TRACE_ID }]);
  expect(named('send').attributes['messaging.batch.message_count']).toBe(2);
  expect(attemptsOf(spans, probed)).toMatchObject([
    { traceId: TRACE_ID, attributes: { 'error.type': 'reset' } },
    { traceId: TRACE_ID, failed: false },
  ]);
  expect(named('process approve').parentId).toBe(named('POST /api/v1/app/{app_id}/hook/{name}/call').id);
  expect(named('send lost')).toMatchObject({ failed: true, attributes: { 'error.type': 'no-application' } });
  expect(spans.find(({ id }) => id === named('send lost').parentId).attributes['http.response.status_code']).toBe(404);
  expect(attemptsOf(spans, fromSql)).toMatchObject([{ parentId: named('create b').id }]);
});

test('a script that cancels leaves no request span, and one that moves a request keeps its address out', async ({
  world,
}) => {
  const { appId, path, url } = await world.endpoint();
  const code = `function handler(webhook) {
    return { ...webhook, cancel: webhook.eventType === 'unwanted', url: webhook.env.to };
  }`;
  const variables = { to: `${url.replace('127.0.0.1', 'hidden.example')}?key=hidden` };
  await world.succeed('PATCH', `${path}/transformation`, { code, enabled: true, variables });
  world.names.set('hidden.example', ['127.0.0.1']);
  const { collector, post, stop } = await trace(world);
  const publish = (eventType) => post(`/app/${appId}/msg`, { eventType, payload: {} });
  const messages = [await publish('unwanted'), await publish('moved')];

  const spans = await stop();
  const [cancelled, moved] = messages.flatMap((message) => attemptsOf(spans, message));
  expect([cancelled.failed, childrenOf(spans, cancelled)]).toEqual([false, []]);
  expect(childrenOf(spans, moved)).toMatchObject([{ attributes: { 'http.response.status_code': 200 } }]);
  expect(Buffer.concat(collector.requests.map(({ body }) => body)).includes('hidden')).toBe(false);
});

test("the sampler decides for a whole trace, and follows a publisher's own choice", async ({ world }) => {
  const endpoint = await world.endpoint({ forwardTrace: true });
  const { post, stop } = await trace(world, {
    OTEL_TRACES_SAMPLER: 'parentbased_traceidratio',
    OTEL_TRACES_SAMPLER_ARG: '0',
  });
  const publish = (headers) => post(`/app/${endpoint.appId}/msg`, { eventType: 'a', payload: {} }, headers);
  await publish({ traceparent: `00-${'a'.repeat(32)}-${PARENT_ID}-00` });
  expect((await endpoint.nextRequest()).headers.traceparent).toMatch(/^00-a{32}-\w{16}-00$/);
  await publish();
  await publish(TRACED);
  expect((await stop()).map(({ traceId }) => traceId)).toEqual(Array(4).fill(TRACE_ID));
});

test.for([null, 400])('a collector that answers %s holds up no delivery', async (answer, { world }) => {
  vi.stubEnv('OTEL_BSP_MAX_EXPORT_BATCH_SIZE', '1');
  vi.stubEnv('OTEL_BSP_MAX_QUEUE_SIZE', '4');
  onTestFinished(() => void vi.unstubAllEnvs());
  const warn = vi.spyOn(world.ctx.log, 'warn');
  const { appId, requests } = await world.endpoint();
  const { collector, post, stop } = await trace(world);
  collector.answer = answer;
  for (let count = 0; count < 10; count++) await post(`/app/${appId}/msg`, { eventType: 'a', payload: {} });
  await world.settle();
  expect(requests).toHaveLength(10);
  expect(await world.ctx.db.prisma.finishedDelivery.count({ where: { status: 'succeeded' } })).toBe(10);
  expect(collector.requests).not.toEqual([]);
  if (!answer) return;
  await stop();
  expect(warn.mock.calls.map(([, line]) => line)).toEqual([expect.stringContaining('The collector takes no spans')]);
});

test('without the setting, the SDK is not loaded, and no trace is stored or passed on', async ({ world }) => {
  const endpoint = await world.endpoint({ forwardTrace: true });
  await world.api('POST', `/app/${endpoint.appId}/msg`, { eventType: 'a', payload: {} }, { headers: TRACED });
  expect((await endpoint.nextRequest()).headers.traceparent).toBeUndefined();
  expect(await world.ctx.db.sql('select trace_context from teslim.message')).toEqual([{ trace_context: null }]);

  await world.stopWorkers();
  const env = { ...TEST_ENV, TESLIM_LOG_LEVEL: 'info', DATABASE_URL: world.databaseUrl, NODE_DEBUG: 'esm' };
  const worker = launch(['worker'], { env });
  await worker.until(/worker is (running)/);
  expect(worker.printed.stderr).toContain('node_modules/prom-client');
  expect(worker.printed.stderr).not.toMatch(/@opentelemetry\/(sdk|exporter|core|resources|semantic)/);
});

test('only an operator changes forwardTrace', async ({ world }) => {
  const { appId, path, url } = await world.endpoint({ forwardTrace: true });
  const { token } = await world.succeed('POST', `/app/${appId}/token`, { name: 'Developer' });
  const answerTo = async (method, to, body) => (await world.api(method, to, body, { token })).body;
  const refused = { reason: 'operators-only-field', params: { field: 'forwardTrace' } };
  expect(await answerTo('POST', `/app/${appId}/endpoint`, { url, forwardTrace: true })).toMatchObject(refused);
  expect(await answerTo('PATCH', path, { forwardTrace: false })).toMatchObject(refused);
  expect(await answerTo('PUT', path, { url, forwardTrace: true })).toMatchObject({ forwardTrace: true });
  expect(await answerTo('PUT', path, { url })).toMatchObject({ forwardTrace: true });
  expect(await world.succeed('PATCH', path, { forwardTrace: false })).toMatchObject({ forwardTrace: false });
});

const ON = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:4318' };

test('the standard variables are read as people type them', () => {
  expect(readTraceSettings({ OTEL_EXPORTER_OTLP_ENDPOINT: ' ', OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' })).toEqual({
    traces: null,
  });
  expect(readTraceSettings({ ...ON, OTEL_SDK_DISABLED: 'TRUE' })).toEqual({ traces: null });
  expect(readTraceSettings({ ...ON, OTEL_TRACES_EXPORTER: 'none' })).toEqual({ traces: null });
  expect(readTraceSettings({ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:4318/otlp/\r' }).traces).toEqual({
    url: 'http://127.0.0.1:4318/otlp/v1/traces',
    ratio: 1,
    parentBased: true,
  });
  const own = { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'http://127.0.0.1:9/in', OTEL_TRACES_SAMPLER_ARG: ' 0.01' };
  expect(readTraceSettings({ ...ON, ...own, OTEL_TRACES_SAMPLER: 'TraceIdRatio' }).traces).toEqual({
    url: 'http://127.0.0.1:9/in',
    ratio: 0.01,
    parentBased: false,
  });
});

test.for([
  ['OTEL_EXPORTER_OTLP_ENDPOINT', 'localhost:4318', 'must be a URL'],
  ['OTEL_EXPORTER_OTLP_PROTOCOL', 'grpc', 'must be http/protobuf'],
  ['OTEL_EXPORTER_OTLP_TRACES_PROTOCOL', 'http/json', 'must be http/protobuf'],
  ['OTEL_EXPORTER_OTLP_HEADERS', 'Authorization: Bearer hunter2', 'must list name=value pairs'],
  ['OTEL_EXPORTER_OTLP_CERTIFICATE', 'no-such.pem', 'must name a file'],
  ['OTEL_TRACES_EXPORTER', 'zipkin', 'must be otlp or none'],
  ['OTEL_PROPAGATORS', 'b3', 'must include tracecontext'],
  ['OTEL_TRACES_SAMPLER', 'jaeger_remote', 'must be one of'],
  ['OTEL_TRACES_SAMPLER_ARG', '1%', 'must be a number from 0 to 1'],
  ['OTEL_TRACES_SAMPLER_ARG', '10', 'must be a number from 0 to 1'],
])('%s=%s leaves traces off, and is named', ([name, value, cause]) => {
  const env = { ...ON, OTEL_TRACES_SAMPLER: 'traceidratio', [name]: value };
  expect(readTraceSettings(env)).toEqual({ traces: null, tracesFault: expect.stringContaining(`${name} ${cause}`) });
});

test("a platform's OpenTelemetry variables do not keep a worker from starting", async ({ world }) => {
  await world.stopWorkers();
  const collector = await startCollector();
  const otel = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' };
  const worker = launch(['worker'], {
    env: { ...TEST_ENV, ...otel, TESLIM_LOG_LEVEL: 'info', DATABASE_URL: world.databaseUrl },
  });
  await worker.until(/worker is (running)/);
  expect(await worker.until(/Traces are off: (\w+) must be/)).toBe('OTEL_EXPORTER_OTLP_PROTOCOL');
});
