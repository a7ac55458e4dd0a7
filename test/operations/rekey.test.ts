import { hostname } from 'node:os';
import { expect } from 'vitest';
import { createApi } from '@/api/app';
import { adoptSecret, checkSecret } from '@/lib/base/secrets/check-secret';
import { rekey } from '@/lib/secrets/rekey';
import { run } from '@/test/support/command';
import { OPERATOR_KEY, TEST_ENV, testContext } from '@/test/support/context';
import { waitingForLock } from '@/test/support/database';
import { test } from '@/test/support/world';
import { startTeslim } from './installation';

const RENEWED = { TESLIM_SECRET: 'n'.repeat(32), TESLIM_SECRET_PREVIOUS: TEST_ENV.TESLIM_SECRET };
const REFUSED = { status: 503, body: { detail: expect.stringContaining('TESLIM_SECRET') } };

const SWAPPED = { TESLIM_SECRET: RENEWED.TESLIM_SECRET_PREVIOUS, TESLIM_SECRET_PREVIOUS: RENEWED.TESLIM_SECRET };

/** The world runs with the old secret. This is a process that has both. */
const renewedBeside = ({ ctx, clock }) => testContext(ctx.db, { db: ctx.db, clock, env: RENEWED });

test('a process with only the old secret writes no secret, is not ready, and its worker stands down', async ({
  world,
}) => {
  await checkSecret(world.ctx);
  const endpoint = await world.endpoint();
  const app = `/app/${endpoint.appId}`;
  expect((await world.api('GET', '/ready', undefined, { token: null })).status).toBe(204);
  const renewed = renewedBeside(world);
  await checkSecret(renewed);
  await adoptSecret(renewed);

  const once = { headers: { 'idempotency-key': 'first' } };
  expect(await world.api('POST', `${app}/endpoint`, { url: endpoint.url })).toMatchObject(REFUSED);
  expect(await world.api('POST', `${endpoint.path}/secret/rotate`, {})).toMatchObject(REFUSED);
  expect(await world.api('POST', `${app}/alert-channel`, { kind: 'slack', url: endpoint.url })).toMatchObject(REFUSED);
  expect(await world.api('POST', '/key', { name: 'Deploy' }, once)).toMatchObject(REFUSED);
  expect((await world.succeed('GET', '/key')).data).toEqual([]);
  expect(await world.api('POST', '/admin/rekey')).toMatchObject(REFUSED);
  expect(await world.api('GET', '/ready')).toMatchObject(REFUSED);
  expect((await world.api('GET', '/health')).status).toBe(204);
  expect((await createApi(renewed).request('/api/v1/ready')).status).toBe(204);

  await rekey(renewed);
  expect(await world.api('POST', `${app}/endpoint`, { url: endpoint.url })).toMatchObject(REFUSED);
  const after = testContext(world.ctx.db, { env: { TESLIM_SECRET: RENEWED.TESLIM_SECRET } });
  await checkSecret(after);
  const headers = { authorization: `Bearer ${OPERATOR_KEY}` };
  const secret = await createApi(after).request(`/api/v1${endpoint.path}/secret`, { headers });
  expect(await secret.json()).toMatchObject({ key: endpoint.secret });

  await world.workers[0].sweep();
  await expect.poll(() => world.ctx.db.sql('select from teslim.worker')).toEqual([]);
});

test('the database guards every sealed column', async ({ world }) => {
  const tables = await world.ctx.db.sql(
    `select table_name as name, exists (select from information_schema.triggers
       where event_object_table = table_name and trigger_name = 'require_current_key') as guarded
     from information_schema.columns where table_schema = 'teslim' and column_name = 'sealed'`,
  );
  expect(tables.length).toBeGreaterThanOrEqual(3);
  expect(tables.filter(({ guarded }) => !guarded)).toEqual([]);
});

test('a secret that is on its way to a commit when the key changes is encrypted anew too', async ({ world }) => {
  const { db, vault } = world.ctx;
  await checkSecret(world.ctx);
  const { url, appId } = await world.endpoint();
  const renewed = renewedBeside(world);
  let rekeyed;
  await db.transaction(async ({ prisma }) => {
    const row = await prisma.endpoint.findFirst({ where: { appId } });
    await prisma.endpoint.create({ data: { ...row, id: 'ep_late', sealed: vault.seal({ url }) } });
    let ended = false;
    rekeyed = checkSecret(renewed)
      .then(() => rekey(renewed))
      .finally(() => (ended = true));
    await expect.poll(async () => ended || (await waitingForLock(db)) > 0).toBe(true);
  });
  await rekeyed;
  const { sealed } = await db.prisma.endpoint.findFirst({ where: { id: 'ep_late' } });
  const after = testContext(db, { db, env: { TESLIM_SECRET: RENEWED.TESLIM_SECRET } });
  expect(after.vault.open(sealed)).toEqual({ url });
});

test('rekey names each process that lacks the new secret, and none that has stopped', async ({ world }) => {
  await world.stopWorkers();
  const env = { DATABASE_URL: world.databaseUrl };
  const [web, worker] = await Promise.all([startTeslim('web', env), startTeslim('worker', env)]);
  const readiness = () =>
    Promise.all([web, worker].map(async ({ url }) => (await fetch(`${url}/api/v1/ready`)).status));
  expect(await readiness()).toEqual([204, 204]);

  const rekeyed = async () => (await run(['admin', 'rekey'], { env: { ...env, ...RENEWED } })).stdout;
  const printed = await rekeyed();
  expect(printed).toContain(`\`teslim web\` on ${hostname()} (pid ${web.pid}) still has the old secret`);
  expect(printed).toContain(`\`teslim worker\` on ${hostname()} (pid ${worker.pid}) still has the old secret`);
  expect(await readiness()).toEqual([503, 503]);

  expect(await Promise.all([web.stop(), worker.stop()])).toMatchObject([{ code: 0 }, { code: 0 }]);
  expect(await rekeyed()).not.toContain('old secret');
});

test('a start that fails and an admin command leave the key as it is, and a start that succeeds moves it', async ({
  world,
}) => {
  await world.stopWorkers();
  const old = { ...TEST_ENV, DATABASE_URL: world.databaseUrl };
  expect(await run(['admin', 'create-key'], { env: old })).toMatchObject({ code: 0 });
  const env = { ...old, ...RENEWED };
  const ended = await Promise.all([
    run(['worker'], { env: { ...env, TESLIM_RETENTION: '1h' } }),
    run(['start', '--port', new URL(world.url).port], { env }),
    run(['admin', 'create-key'], { env }),
  ]);
  expect(ended).toMatchObject([
    { code: 1, stderr: expect.stringContaining('TESLIM_RETENTION') },
    { code: 1, stderr: expect.stringContaining('in use') },
    { code: 0 },
  ]);
  expect((await world.api('GET', '/ready')).status).toBe(204);
  await checkSecret(world.ctx);

  const worker = await startTeslim('worker', { ...env, TESLIM_LOG_LEVEL: 'info' });
  expect((await worker.api('GET', '/ready')).status).toBe(204);
  expect(worker.printed.stdout).not.toContain('standing down');
  expect(await world.api('GET', '/ready')).toMatchObject(REFUSED);
});

test('a key that a rekey has retired is refused, with a word on swapping', async ({ world }) => {
  const { db } = world.ctx;
  await checkSecret(world.ctx);
  const renewed = renewedBeside(world);
  await checkSecret(renewed);
  await rekey(renewed);
  await expect(checkSecret(testContext(db, { db, env: SWAPPED }))).rejects.toThrow('are the two swapped?');
  await expect(checkSecret(world.ctx)).rejects.toThrow('has retired this TESLIM_SECRET. Set the new one.');
});

test('a process that is not ready for its key stores no secret, even once the change is undone', async ({ world }) => {
  const { db } = world.ctx;
  await checkSecret(world.ctx);
  const { appId, url } = await world.endpoint();
  for (const env of [RENEWED, SWAPPED]) {
    const other = testContext(db, { db, env });
    await checkSecret(other);
    expect((await createApi(other).request('/api/v1/ready')).status).toBe(503);
    await adoptSecret(other);
    expect((await createApi(other).request('/api/v1/ready')).status).toBe(204);
    expect(await world.api('GET', '/ready')).toMatchObject(REFUSED);
  }
  expect(await world.api('POST', `/app/${appId}/endpoint`, { url: `${url}2` })).toMatchObject(REFUSED);
});
