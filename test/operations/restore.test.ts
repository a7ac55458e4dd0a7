import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { findPostgres } from '@/cli/embedded/find-postgres';
import { CITUS_BINDIR } from '@/test/support/citus';
import { run } from '@/test/support/command';
import { OPERATOR_KEY, TEST_ENV } from '@/test/support/context';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';
import { addShop, SIGNING_SECRET, startTeslim } from './installation';

const BOT_TOKEN = '123456789:AAbot-token-that-is-never-to-be-seen';
const PASSWORD = 'a password never to be seen';

async function ownDatabase(options?) {
  const database = await createDatabase(options);
  onTestFinished(database.drop);
  return database;
}

const postgres = (program, args, input?) =>
  execFileSync(join(CITUS_BINDIR ?? findPostgres().dir, program), args, { input, encoding: 'utf8' });

/** Stores a secret of every kind. */
async function fill(teslim) {
  const receiver = await addShop(teslim, (url) => ({
    url: url.replace('//', '//bob:url-password@'),
    headers: { 'x-api-key': 'header-secret' },
  }));
  const made = [
    await teslim.api('POST', '/app/shop/alert-channel', { kind: 'telegram', botToken: BOT_TOKEN, chatId: '1' }),
    await teslim.api('POST', '/admin/operator', { email: 'ayse@example.com', password: PASSWORD }),
  ];
  const headers = { authorization: `Bearer ${OPERATOR_KEY}`, 'idempotency-key': 'stores-its-answer' };
  const key = await (await fetch(`${teslim.url}/api/v1/key`, { method: 'POST', headers, body: '{"name":"k"}' })).json();
  expect(made.filter(({ status }) => status >= 300)).toEqual([]);
  const linkToken = /[\w-]{20,}/.exec(made[1].body.url)[0];
  const secrets = [
    SIGNING_SECRET.slice(6),
    'url-password',
    btoa('bob:url-password'),
    'header-secret',
    BOT_TOKEN,
    PASSWORD,
    key.token,
    linkToken,
  ];
  return { receiver, secrets: [...secrets, OPERATOR_KEY, TEST_ENV.TESLIM_SECRET] };
}

test('neither a dump nor the log holds a secret, and the restored dump carries on delivering', async ({ skip }) => {
  need('postgresql', skip);
  const [original, restored] = [await ownDatabase(), await ownDatabase({ empty: true })];
  // Nothing listens there, so the channel's test fails, with the token in the URL that it tried.
  const env = { TESLIM_TELEGRAM_URL: 'http://127.0.0.1:1' };
  const before = await startTeslim('start', { ...env, DATABASE_URL: original.url });
  const { receiver, secrets } = await fill(before);
  await before.publish(1);
  await expect.poll(receiver.numbers).toEqual([1]);
  const [channel] = (await before.api('GET', '/app/shop/alert-channel')).body.data;
  const failure = await before.api('POST', `/app/shop/alert-channel/${channel.id}/test`);
  const { stdout, stderr } = await before.stop();

  const web = await startTeslim('web', { ...env, DATABASE_URL: original.url });
  await web.publish(2);
  const dump = postgres('pg_dump', ['--schema=teslim', '--schema=teslim_queue', original.url]);
  expect(dump).toContain('{"n":2}');
  const exposed = [dump, stdout, stderr, JSON.stringify(failure)].join();
  expect(secrets.filter((secret) => exposed.includes(secret))).toEqual([]);

  postgres('psql', ['--set=ON_ERROR_STOP=1', restored.url], dump);
  await startTeslim('worker', { ...env, DATABASE_URL: restored.url });
  await expect.poll(receiver.numbers).toEqual([1, 2]);
  const { body, headers } = receiver.requests.at(-1);
  expect(new Webhook(SIGNING_SECRET).verify(body, headers)).toMatchObject({ data: { n: 2 } });
});

test('a wrong secret stops the start, and after rekey the new one is enough', async ({ skip }) => {
  need('postgresql', skip);
  const { url: DATABASE_URL, connections } = await ownDatabase();
  const before = await startTeslim('web', { DATABASE_URL });
  const { receiver } = await fill(before);
  // With these, every table that has a `sealed` column has a row.
  await before.api('POST', '/retraction', { q: 'nobody@example.com', dryRun: true });
  await connections.pool.query(
    'insert into teslim.scripted_request select app_id, gen_random_uuid(), gen_random_uuid(), id, sealed from teslim.endpoint',
  );
  await before.stop();
  const keyIds = async () => {
    const tables = await connections.pool.query(
      `select table_name from information_schema.columns where column_name = 'sealed'`,
    );
    const query = tables.rows.map(
      ({ table_name }) => `select '${table_name}' as name, left(sealed, 8) as id from teslim.${table_name}`,
    );
    const { rows } = await connections.pool.query(query.join(' union '));
    expect(new Set(rows.map(({ name }) => name)).size).toBe(tables.rowCount);
    return [...new Set(rows.map(({ id }) => id))];
  };
  const [oldId] = await keyIds();

  const renewed = { DATABASE_URL, TESLIM_SECRET: 'n'.repeat(32) };
  const refusal = { code: 1, stderr: expect.stringContaining('another TESLIM_SECRET') };
  expect(await run(['worker'], { env: renewed })).toMatchObject(refusal);
  const rekeyed = await run(['admin', 'rekey', '--json'], {
    env: { ...renewed, TESLIM_SECRET_PREVIOUS: TEST_ENV.TESLIM_SECRET },
  });
  expect(JSON.parse(rekeyed.stdout)).toEqual({ resealed: 5, outdated: [] });
  expect(await keyIds()).toEqual([expect.not.stringMatching(oldId)]);

  const after = await startTeslim('start', renewed);
  await after.publish(1);
  const { body, headers } = await receiver.nextRequest();
  expect(new Webhook(SIGNING_SECRET).verify(body, headers)).toMatchObject({ data: { n: 1 } });
  expect(await run(['worker'], { env: { ...TEST_ENV, DATABASE_URL } })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has retired this TESLIM_SECRET'),
  });
});
