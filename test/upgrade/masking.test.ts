import { expect, test } from 'vitest';
import { createVault } from '@/lib/base/secrets/vault';
import { rekey } from '@/lib/secrets/rekey';
import { maskNotedResponses } from '@/lib/upgrade/mask-responses';
import { TEST_ENV } from '@/test/support/context';
import { oldDatabase, teslimOn } from './old-database';

const STAMPED = `t=1,v1=${'a'.repeat(64)}`;

// As 0.1 stored it, had an endpoint had these headers and a receiver that quotes them.
const QUOTED = String.raw`
  update attempt set
    request_headers = '{"content-type":"application/json","user-agent":"Pos gizli","x-shop-pass":"Bearer gizli/2024","x-api-key":"***","webhook-timestamp":"1","x-own":"${STAMPED}","x-other":"${STAMPED.replace('1', '2')}","teslim-attempt":"7"}',
    response_headers = '{"retry-after":"30","x-seen":"was gizli/2024","x-api-key":"gizli","set-cookie":"a=gizli"}',
    response_head = '\x00ff'::bytea || convert_to('gizli%2F2024 gizli&#47;2024 {"pass":"Bearer gizli\/2024","by":"Pos gizli"}', 'UTF8')
  where delivery_id = (select id from delivery where kind = 'test')`;

test('header values that 0.1 stored in the clear are masked, with their quotes, and the rest is kept', async ({
  skip,
}) => {
  const old = await oldDatabase(skip, QUOTED);
  const [{ id }] = await old.query(`select id from teslim.delivery where kind = 'test'`);
  await old.migrate();
  const [attempt] = (await old.get(`/app/mixed/delivery/${id}`)).attempts;
  expect(Object.entries(attempt.requestHeaders)).toEqual([
    ['content-type', 'application/json'],
    ['user-agent', '***'],
    ['x-shop-pass', '***'],
    ['x-api-key', '***'],
    ['webhook-timestamp', '1'],
    ['x-own', STAMPED],
    ['x-other', '***'],
    ['teslim-attempt', '7'],
  ]);
  expect(attempt.responseHeaders).toEqual({
    'retry-after': '30',
    'x-seen': 'was ***',
    'x-api-key': '***',
    'set-cookie': '***',
  });
  const [{ head }] = await old.query(`select response_head as head from teslim.finished_delivery where kind = 'test'`);
  expect(head.toString('latin1')).toBe('\0\xff*** *** {"pass":"***","by":"***"}');
});

const QUOTES = `
  select from teslim.attempt a join teslim.request_template t on t.id = template_id
  where concat(t.headers, header_values, response_headers, encode(response_head, 'escape')) ~ 'gizli-anahtar|lale-lokantasi'`;

test.for([
  ['without TESLIM_SECRET', null],
  ['with another', createVault('another secret of at least 32 characters')],
])('after a `teslim migrate` %s, a worker masks the quotes of encrypted values', async ([, vault], { skip }) => {
  const [old, plain] = [await oldDatabase(skip), await oldDatabase(skip)];
  await plain.migrate();
  expect(await plain.query(QUOTES)).toEqual([]);
  await old.migrate({ vault });
  expect(await old.query(QUOTES)).not.toEqual([]);
  await old.call('DELETE /app/mixed/msg/late/content');
  await plain.call('DELETE /app/mixed/msg/late/content');
  while (await maskNotedResponses(old.ctx.db, old.ctx.vault));
  expect(await old.contents()).toEqual(await plain.contents());
});

test('a rekey in the middle of the move leaves nothing unmasked', async ({ skip }) => {
  const old = await oldDatabase(skip);
  await old.migrateUntil('ready');
  const secrets = {
    TESLIM_SECRET: 'the next secret, of at least 32 characters',
    TESLIM_SECRET_PREVIOUS: TEST_ENV.TESLIM_SECRET,
  };
  const next = teslimOn(old.ctx.db, secrets);
  await rekey(next.ctx);
  await old.migrate();
  expect(await old.query(QUOTES)).not.toEqual([]);
  await next.start();
  await next.advance('0s');
  expect(await old.query(QUOTES)).toEqual([]);
});
