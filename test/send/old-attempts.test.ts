import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createVault } from '@/lib/base/secrets/vault';
import { startStage } from '@/test/release/stage';
import { TEST_ENV } from '@/test/support/context';
import { need } from '@/test/support/needs';

const DUMP = readFileSync('test/release/fixtures/0.1.0.sql', 'utf8');
const { startsAt } = JSON.parse(readFileSync('test/release/fixtures/0.1.0.json', 'utf8')).fromDump;

// As 0.1 stored it, had one of the recorded endpoints had these headers and a receiver that quotes them.
const QUOTED = String.raw`
  update teslim.attempt set
    request_headers = '{"content-type":"application/json","user-agent":"Pos gizli","x-shop-pass":"Bearer gizli/2024","x-api-key":"***","teslim-attempt":"1"}',
    response_headers = '{"retry-after":"30","x-seen":"was gizli/2024","x-api-key":"gizli","set-cookie":"a=gizli"}',
    response_head = '\x00ff'::bytea || convert_to('gizli%2F2024 gizli&#47;2024 {"pass":"Bearer gizli\/2024","by":"Pos gizli"}', 'UTF8')
  where id = 'atmpt_01KJPWF268QQJWXB49HR7G4AMJ';`;

test('the upgrade masks the header values that 0.1 stored in the clear, and keeps the rest', async ({ skip }) => {
  need('postgresql', skip);
  const { ctx, take } = await startStage(startsAt, DUMP + QUOTED);
  await take({});
  const read = (id) => ctx.db.prisma.attempt.findFirst({ where: { id } });

  const recorded = await read('atmpt_01KJPWD6M0S4NZF1Z98T5VPCGP');
  const before = JSON.parse(/atmpt_01KJPWD6M0S4NZF1Z98T5VPCGP.*?'(\{.*?\})'/.exec(DUMP)[1]);
  expect(before['x-shop']).toBe('lale');
  expect(Object.entries(recorded.requestHeaders)).toEqual(Object.entries({ ...before, 'x-shop': '***' }));
  expect(recorded.responseHeaders).toMatchObject({ connection: 'keep-alive', 'content-length': '0' });
  expect(await ctx.db.sql(`select id from teslim.attempt where request_headers::text like '%"lale"%'`)).toEqual([]);

  const quoted = await read('atmpt_01KJPWF268QQJWXB49HR7G4AMJ');
  expect(quoted.requestHeaders).toMatchObject({ 'user-agent': '***', 'x-shop-pass': '***', 'teslim-attempt': '1' });
  expect(quoted.responseHeaders).toEqual({
    'retry-after': '30',
    'x-seen': 'was ***',
    'x-api-key': '***',
    'set-cookie': '***',
  });
  expect(Buffer.from(quoted.responseHead).toString('latin1')).toBe('\0\xff*** *** {"pass":"***","by":"***"}');
});

test('a job masks the quotes of values that 0.1 had masked in the request, batch after batch', async ({ skip }) => {
  need('postgresql', skip);
  const secrets = { url: 'https://bob:hunter2@example.com/', secret: 'whsec_', retiring: [], extraSignature: null };
  const sealed = createVault(TEST_ENV.TESLIM_SECRET).seal({ ...secrets, headers: { 'X-Api-Key': 'anahtar/1' } });
  const { ctx, take } = await startStage(
    startsAt,
    `${DUMP}
    create temporary table copy as select attempt.* from teslim.attempt, generate_series(1, 1100) where id = 'atmpt_01KJPWF268QQJWXB49HR7G4AMJ';
    update copy set id = id || ctid, request_headers = '{"authorization":"***","x-api-key":"***"}',
      response_head = 'Basic ${btoa('bob:hunter2')}, anahtar%2F1, true';
    insert into teslim.attempt select * from copy;
    update teslim.endpoint set sealed = '${sealed}' where id in (select endpoint_id from copy);`,
  );
  await take({});
  const heads = `select encode(response_head, 'escape') as head, count(*)::int from teslim.attempt where id like '%)' group by 1`;
  expect(await ctx.db.sql(heads)).toEqual([{ head: '***, ***, true', count: 1100 }]);
  expect(await ctx.db.sql(`select name from teslim.setting where name like 'unmasked:%'`)).toEqual([]);
});
