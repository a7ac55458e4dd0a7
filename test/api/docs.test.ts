import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { ROUTE_GROUPS } from '@/api/app';
import { PUBLIC_BODY_BYTES } from '@/api/input';
import { MAX_PAGE_SIZE } from '@/api/schemas/common';
import { MAX_ROTATION_OVERLAP_SECONDS } from '@/api/schemas/endpoint';
import { MAX_CHANNELS } from '@/lib/alerts/create-channel';
import { DEVELOPER_CHANGES } from '@/lib/applications/limit-changes';
import { MAX_ENDPOINTS } from '@/lib/endpoints/create-endpoint';
import { MAX_RETIRING_SECRETS } from '@/lib/endpoints/rotate-secret';
import { MAX_BATCH_BYTES, MAX_BATCH_MESSAGES, MAX_PAYLOAD_BYTES, MAX_PAYLOAD_DEPTH } from '@/lib/engine/publish/limits';
import { MAX_HEADERS } from '@/lib/engine/send/check-headers';
import { MAX_URL_LENGTH } from '@/lib/engine/send/check-url';
import { MAX_HOOKS } from '@/lib/hooks/put-hook';
import { MAX_CONCURRENCY } from '@/policy/pace';
import { OPERATOR_KEY } from '@/test/support/context';
import { startReceiver } from '@/test/support/receiver';
import { test } from '@/test/support/world';

const read = (page) => readFileSync(`docs/${page}.md`, 'utf8');
const snippetsOf = (page) => [...read(page).matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code);

function tableUnder(heading) {
  const section = read('api')
    .split(/^## /m)
    .find((text) => text.startsWith(heading));
  const rows = section.split('\n').filter((line) => line.startsWith('|'));
  return rows.slice(2).map((row) =>
    row
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
}

test('the Node snippets run as they are written', async ({ world }) => {
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const env = { TESLIM_URL: world.url, TESLIM_API_KEY: OPERATOR_KEY, RECEIVER_URL: receiver.url };
  const [withClient, withPrisma, withTesting] = snippetsOf('publishing');
  const node = (code) => {
    const client = pathToFileURL('packages/teslim-client/dist/esm/index.js');
    const args = ['--input-type=module', '--eval', code.replace(`'teslim-client'`, `'${client}'`)];
    return promisify(execFile)(process.execPath, args, { env: { ...env, PATH: process.env.PATH } });
  };
  for (const code of [...snippetsOf('api'), withClient, ...snippetsOf('from-svix')]) {
    const { stdout } = await node(code);
    expect((await receiver.nextRequest()).headers['webhook-id']).toBe(stdout.trim());
  }
  expect((await node(withTesting)).stdout).toBe('2\n');

  await world.ctx.db.sql('create table orders (id int, status text)');
  const AsyncFunction = (async () => {}).constructor;
  await new AsyncFunction('prisma', withPrisma)(world.ctx.db.prisma);
  expect(JSON.parse((await receiver.nextRequest()).body)).toMatchObject({ type: 'order.paid', data: { id: 42 } });
});

test('the grants let another role publish from SQL', async ({ world }) => {
  const endpoint = await world.endpoint();
  // Roles belong to the server, which the tests share.
  const role = `shop_${endpoint.id}`.toLowerCase();
  const [, grants] = /^```sql\n(.*?)^```/ms.exec(read('publishing'));
  await world.ctx.db.pool.query(`create role ${role}; ${grants.replaceAll('shop', role)}`);
  await world.ctx.db.pool.query(`set local role ${role}; select teslim.publish('${endpoint.appId}', 'a', '{"n":1}')`);
  expect(JSON.parse((await endpoint.nextRequest()).body).data).toEqual({ n: 1 });
});

test('the table of routes names real ones, each with all of its methods', () => {
  const routes = Object.values(ROUTE_GROUPS).flat();
  const rows = tableUnder('Routes');
  expect(rows.length).toBeGreaterThan(10);
  for (const [shown, methods] of rows) {
    const path = shown
      .replaceAll('`', '')
      .replace('{endpoint}', '{app}/endpoint/{endpoint_id}')
      .replace('{app}', '/app/{app_id}');
    const served = routes.filter((route) => route.path === path).map(({ method }) => method.toUpperCase());
    expect(served.sort(), path).toEqual(methods.split(', ').sort());
  }
});

test('the table of limits is as the code has them', () => {
  expect(tableUnder('Limits').map(([, most]) => Number(most.replaceAll(',', '')))).toEqual([
    MAX_PAYLOAD_BYTES,
    MAX_PAYLOAD_DEPTH,
    MAX_BATCH_MESSAGES,
    MAX_BATCH_BYTES,
    PUBLIC_BODY_BYTES,
    MAX_URL_LENGTH,
    MAX_ENDPOINTS,
    MAX_HEADERS,
    MAX_CONCURRENCY,
    MAX_ROTATION_OVERLAP_SECONDS,
    MAX_RETIRING_SECRETS,
    MAX_PAGE_SIZE,
    MAX_HOOKS,
    MAX_CHANNELS,
    DEVELOPER_CHANGES.count,
  ]);
});
