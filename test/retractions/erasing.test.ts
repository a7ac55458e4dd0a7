import { expect } from 'vitest';
import { test } from '@/test/support/world';
import { publishFromSql, retract } from './calls';

const ADDRESS = 'ayse.yilmaz@example.com';
// Found in any case, and in the hexadecimal that bytes are shown in.
const MARKS = ['ayse.yilmaz', Buffer.from('ayse.yilmaz').toString('hex')];

const TABLES = `
  select format('%I.%I', table_schema, table_name) as name from information_schema.tables
  where table_schema like 'teslim%' and table_type = 'BASE TABLE'`;

/** The tables with the address in any row, whose encrypted values are read too. */
async function tablesHolding({ ctx }) {
  const holding = [];
  for (const { name } of await ctx.db.sql(TABLES)) {
    const rows = await ctx.db.sql(`select t::text as text, to_jsonb(t) ->> 'sealed' as sealed from ${name} t`);
    const texts = rows.map(({ text, sealed }) =>
      `${text} ${sealed && JSON.stringify(ctx.vault.open(sealed))}`.toLowerCase(),
    );
    if (texts.some((text) => MARKS.some((mark) => text.includes(mark)))) holding.push(name.replace('teslim.', ''));
  }
  return holding.sort();
}

const SCRIPT = `function handler(webhook) {
  const { email, fail } = webhook.payload.data ?? webhook.payload;
  if (fail) throw new Error('No such customer: ' + email);
  return { ...webhook, url: webhook.url + '/' + email, headers: { 'x-customer': String(email) }, payload: { to: email } };
}`;

test('erasing by an e-mail address leaves it in no table', async ({ world }) => {
  const echo =
    (status) =>
    ({ body }) => ({ status, body, headers: { 'x-seen': body.slice(0, 200) } });
  const chat = await world.endpoint({ answers: 500 });
  await world.succeed('PUT', '/event-type/order.created', {
    description: '',
    highlights: [{ label: 'Customer', pointer: '/email' }],
  });
  await world.succeed('POST', '/alert-channel', { kind: 'slack', url: chat.url });
  const app = await world.app({ contactEmails: [ADDRESS] });
  const path = `/app/${app.id}`;
  await world.succeed('PATCH', path, { contactEmails: [] });
  const echoing = await world.endpoint({ app, answers: echo(200) });
  await world.endpoint({ app, policy: 'iletiniz', answers: echo(400) });
  const scripted = await world.endpoint({ app });
  await world.succeed('PATCH', `${scripted.path}/transformation`, { code: SCRIPT, enabled: true });
  const once = (key) => ({ headers: { 'idempotency-key': key } });

  await world.api('POST', `${path}/msg`, { eventType: 'order.created', payload: { email: ADDRESS } }, once('publish'));
  await world.publish('order.created', { email: ADDRESS.toUpperCase(), fail: true });
  await world.succeed('POST', `${path}/msg`, '{"eventType":"a","payload":{"email":"ayse.yilmaz\\u0040example.com"}}');
  await world.publish('a', {}, { tags: [ADDRESS, 'kept'], channels: [`user:${ADDRESS}`], orderingKey: ADDRESS });
  await world.succeed('POST', `${echoing.path}/test`, { payload: { email: ADDRESS } });
  await world.succeed('PUT', `${path}/hook/look-up`, { endpointId: echoing.id, kind: 'action', failMode: 'open' });
  await world.api('POST', `${path}/hook/look-up/call`, { payload: { email: ADDRESS } }, once('asked'));
  await world.settle();
  // The receiver knows the address by itself, and once says so past the part of a response that is stored.
  echoing.answerWith({ status: 200, body: { owner: ADDRESS } });
  const unrelated = await world.publish('a', { email: 'someone.else@example.com' });
  await world.settle();
  echoing.answerWith({ status: 200, body: { filler: 'x'.repeat(2000), owner: ADDRESS } });
  await world.api('POST', `${path}/hook/look-up/call`, { payload: {} }, once('told'));
  await retract(world, { tag: ADDRESS });
  await retract(world, { q: ADDRESS, dryRun: true });

  await world.stopWorkers();
  await publishFromSql(world, app.id, 'a', { email: ADDRESS });
  await publishFromSql(world, chat.appId, 'a', { email: ADDRESS });
  await world.ctx.db.sql(`update teslim.outbox set refused = true, failed_at = now() where app_id = $1`, [chat.appId]);
  const { body } = await world.api('POST', '/retraction', { q: ADDRESS, erase: true }, once('erase'));
  expect(await tablesHolding(world)).toEqual([
    'audit_address',
    'finished_delivery',
    'idempotent_answer',
    'message',
    'outbox',
    'retraction',
    'scripted_request',
    'separate_attempt',
  ]);

  await world.addWorker();
  await world.settle();
  expect(await world.succeed('GET', `/retraction/${body.id}`)).toMatchObject({ status: 'finished', matched: 6 });
  expect(await tablesHolding(world)).toEqual([]);
  expect(await world.succeed('GET', `${path}/msg/${unrelated.id}`)).toMatchObject({ erased: false, retractedAt: null });
  expect((await world.succeed('GET', `${path}/msg?tag=kept`)).data).toMatchObject([{ tags: ['kept'], channels: null }]);
  expect((await world.succeed('GET', `/audit?action=retraction.created`)).data).toMatchObject([
    { targetId: body.id },
    {},
  ]);

  // An alert that was still waiting to be sent has lost it too.
  const sent = chat.requests.length;
  chat.answerWith(200);
  await world.advance('10m');
  const late = chat.requests
    .slice(sent)
    .map((request) => request.body)
    .join();
  expect([late.includes('Lale'), late.toLowerCase().includes(MARKS[0])]).toEqual([true, false]);
});
