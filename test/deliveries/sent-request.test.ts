import { spawn } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { expect } from 'vitest';
import { curlFor } from '@/components/deliveries/curl';
import { make } from '@/test/access/calls';
import { need } from '@/test/support/needs';
import { test } from '@/test/support/world';
import { get, latest } from './calls';

const PAYLOAD = `{"id":9007199254740993,  "note":"Ayşe'nin $(date) \`date\` \\\\ %s"}`;

const publishRaw = (world, { appId }, payload = PAYLOAD) =>
  world.succeed('POST', `/app/${appId}/msg`, `{"eventType":"order.created","payload":${payload}}`);

async function requestPaths(world, endpoint) {
  const { path } = await latest(world, endpoint, 'kind=message');
  return (await get(world, path)).attempts.map(({ id }) => `${path}/attempt/${id}/request`);
}

/** The body of the answer, from a real shell and a real curl. */
function run(command: string) {
  const shell = spawn('sh', { env: { PATH: process.env.PATH } });
  shell.stdin.end(command);
  return text(shell.stdout);
}

test('each attempt gives the bytes that it sent, whatever has changed since, until they are erased', async ({
  world,
}) => {
  const endpoint = await world.endpoint({ policy: 'muditapos', format: 'envelope', answers: 500 });
  const message = await publishRaw(world, endpoint);
  await world.settle();
  await world.succeed('PATCH', endpoint.path, { format: 'svix', url: `${endpoint.origin}/new` });
  await world.advance('1m');

  const paths = await requestPaths(world, endpoint);
  expect(endpoint.requests.map(({ body }) => body === PAYLOAD)).toEqual([false, true]);
  for (const [index, { method, path, headers, body }] of endpoint.requests.entries()) {
    const sent = await get(world, paths[index]);
    expect(sent).toMatchObject({ method, url: endpoint.origin + path, body });
    expect(headers).toMatchObject(sent.headers);
    expect(sent.headers).toHaveProperty('webhook-signature');
  }

  const other = await world.app();
  for (const foreign of [paths[0].replace(endpoint.appId, other.id), paths[0].replace(/atmpt_\w+/, 'atmpt_1')])
    expect((await world.api('GET', foreign)).status).toBe(404);
  await world.succeed('DELETE', `/app/${endpoint.appId}/msg/${message.id}/content`);
  expect(await get(world, paths[0])).toMatchObject({ url: endpoint.url, body: null });
  expect((await world.api('GET', `${paths[0]}?repeatable=true`)).body.reason).toBe('message-erased');
});

test('a payload of null is a body, and not an erasure', async ({ world }) => {
  const endpoint = await world.endpoint({ format: 'payload' });
  await publishRaw(world, endpoint, 'null');
  await world.settle();
  expect(await get(world, (await latest(world, endpoint)).path)).toMatchObject({ erased: false, requestBody: 'null' });
  expect((await get(world, (await requestPaths(world, endpoint))[0])).body).toBe('null');
});

test('read-only access gets the request masked, and no fresh signature', async ({ world }) => {
  const extraSignature = { header: 'X-Sig', signed: '{body}', value: '{signature}', encoding: 'hex', secret: 'hush' };
  const endpoint = await world.endpoint({ format: 'payload', extraSignature });
  await publishRaw(world, endpoint);
  await world.settle();
  const [path] = await requestPaths(world, endpoint);
  const { token } = await make(world, `/app/${endpoint.appId}/token`, { name: 'Reader', readOnly: true });
  expect((await world.api('GET', path, undefined, { token })).body).toMatchObject({
    url: endpoint.origin,
    headers: { 'x-sig': '***', 'teslim-attempt': '1' },
    body: PAYLOAD,
  });
  expect((await world.api('GET', `${path}?repeatable=true`, undefined, { token })).status).toBe(403);
});

test.for([
  ['a small body', PAYLOAD],
  ['a body too long for an argument', `[${Array(5000).fill(PAYLOAD).join()}]`],
])(
  'the curl command of an old attempt is accepted once its blanks are filled in: %s',
  async ([, payload], { world, skip }) => {
    need('curl', skip);
    const extraSignature = {
      header: 'X-Sig',
      signed: '{timestamp}.{body}',
      value: 'shop7 {signature}',
      encoding: 'hex',
      secret: 'hush',
    };
    const endpoint = await world.endpoint({ format: 'payload', extraSignature, headers: { 'X-Pass': 'open sesame' } });
    await world.succeed('PATCH', endpoint.path, {
      url: `${endpoint.origin.replace('//', '//bob:p%40ss@')}/it's/[1]?a={b}`,
    });
    await publishRaw(world, endpoint, payload);
    await world.advance('2h');
    await world.succeed('POST', `${endpoint.path}/secret/rotate`, {});
    await world.succeed('PATCH', endpoint.path, { format: 'envelope' });
    const { key } = await get(world, `${endpoint.path}/secret`);

    endpoint.answerWith(({ headers, body }) => {
      const timestamp = headers['webhook-timestamp'];
      const signature = new Webhook(key).sign(headers['webhook-id'], new Date(timestamp * 1000), body);
      const checks = {
        fresh: Math.abs(world.clock.now() - timestamp * 1000) < 300_000,
        signature: headers['webhook-signature'].split(' ').includes(signature),
        extra:
          headers['x-sig'] === `shop7 ${createHmac('sha256', 'hush').update(`${timestamp}.${body}`).digest('hex')}`,
        credentials: headers.authorization === `Basic ${btoa('bob:p@ss')}`,
        pass: headers['x-pass'] === 'open sesame',
      };
      return { status: 200, body: Object.keys(checks).filter((name) => !checks[name]) };
    });
    const [path] = await requestPaths(world, endpoint);
    const { command, blanks } = curlFor(await get(world, `${path}?repeatable=true`));
    expect(blanks).toEqual(['<user:password>', '<x-pass>']);
    expect(await run(command)).toBe('["credentials","pass"]');
    expect(await run(command.replace(blanks[0], 'bob:p@ss').replace(blanks[1], 'open sesame'))).toBe('[]');
    const [original, , repeated] = endpoint.requests;
    expect([repeated.path, repeated.body]).toEqual([original.path, original.body]);
  },
);
