import { expect } from 'vitest';
import { MAX_CHANNELS } from '@/lib/alerts/create-channel';
import { TRIGGERS } from '@/policy/alerts/facts';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { addChat, rejectingEndpoint } from './fixture';
import { BOT_TOKEN, startChat } from './services';

test('a channel is made, changed and deleted, and its secret is never returned or stored in the clear', async ({
  world,
}) => {
  const app = await world.app();
  const telegram = await addChat(world, app.id, 'telegram', { botToken: ` bot${BOT_TOKEN}\n`, chatId: -42 });
  const slack = await addChat(world, app.id, 'slack');
  const list = await world.api('GET', `/app/${app.id}/alert-channel`);
  expect(list.body.data).toMatchObject([
    { kind: 'telegram', destination: '-42', language: 'en', triggers: TRIGGERS, state: 'working' },
    { kind: 'slack', destination: `${new URL(slack.origin).host}/***` },
  ]);
  const stored = await world.ctx.db.sql('select c::text from teslim.alert_channel c');
  expect(list.text + JSON.stringify(stored)).not.toContain('secret');

  await world.api('PATCH', telegram.path, { language: 'tr', chatId: '@lale', triggers: ['disabled', 'dead', 'dead'] });
  expect((await world.api('PATCH', telegram.path, {})).body).toMatchObject({
    language: 'tr',
    triggers: ['dead', 'disabled'],
  });
  expect((await world.api('POST', `${telegram.path}/test`)).body.succeeded).toBe(true);
  expect(telegram.messages()).toMatchObject([{ chat_id: '@lale', text: expect.stringContaining('Test Uyarısı') }]);

  expect((await world.api('DELETE', telegram.path)).status).toBe(204);
  expect((await world.api('GET', telegram.path)).status).toBe(404);
});

test('a senseless channel is refused by its field', async ({ world }) => {
  const list = `/app/${(await world.app({ environment: 'production' })).id}/alert-channel`;
  const telegram = { kind: 'telegram', botToken: BOT_TOKEN, chatId: '1' };
  for (const [field, body] of [
    ['kind', { kind: 'sms' }],
    ['botToken', { ...telegram, botToken: '1:a/../../getMe?' }],
    ['chatId', { ...telegram, chatId: 'my group' }],
    ['language', { ...telegram, language: 'de' }],
    ['triggers', { ...telegram, triggers: [] }],
    ['url', { ...telegram, url: 'https://hooks.test/a' }],
    ['url', { kind: 'slack', url: 'http://hooks.test/a' }],
    ['address', { kind: 'email', address: 'a@example.com, b@example.com' }],
    ['kind', { kind: 'email', address: 'no-smtp@example.com' }],
  ] as const) {
    expect(await world.api('POST', list, body)).toMatchObject({
      status: 422,
      body: { detail: [{ loc: ['body', field] }] },
    });
  }
  expect((await world.api('GET', list)).body.data).toEqual([]);

  const { body } = await world.api('POST', list, telegram);
  expect((await world.api('PATCH', `${list}/${body.id}`, { url: 'https://hooks.test/a' })).status).toBe(422);
  for (let count = 1; count < MAX_CHANNELS; count++) await world.api('POST', list, telegram);
  expect((await world.api('POST', list, telegram)).text).toContain(`The limit is ${MAX_CHANNELS}`);
});

test('a channel is found only under its owner', async ({ world }) => {
  const [app, other] = [await world.app(), await world.app()];
  const [own, operators] = [await addChat(world, app.id, 'slack'), await addChat(world, null, 'slack')];
  for (const path of [
    own.path.replace(app.id, other.id),
    own.path.replace(`/app/${app.id}`, ''),
    `/app/${app.id}${operators.path}`,
  ]) {
    for (const [method, tail] of [
      ['GET', ''],
      ['PATCH', ''],
      ['DELETE', ''],
      ['POST', '/test'],
    ] as const) {
      expect((await world.api(method, path + tail)).status).toBe(404);
    }
  }
});

test('a test reports the service’s own error, and a developer has 60 a minute', async ({ world }) => {
  const app = await world.app();
  const chat = await addChat(world, app.id, 'telegram', { botToken: '1:wrong' });
  const developer = await addPerson(world, 'developer', { app });
  const press = () => world.api('POST', `${chat.path}/test`, undefined, developer.as);
  expect((await press()).body).toEqual({ succeeded: false, error: 'HTTP 401: Unauthorized' });
  await Promise.all(Array.from({ length: 59 }, press));
  expect([(await press()).status, chat.requests.length]).toEqual([429, 60]);
});

test('what waits for a broken URL goes to the mended one at once', async ({ world }) => {
  const endpoint = await rejectingEndpoint(world);
  const [broken, mended] = [await addChat(world, endpoint.appId, 'slack'), await startChat('slack')];
  await broken.close();
  await endpoint.kill();
  expect((await broken.read()).lastError).toContain('refused the connection');
  await world.api('PATCH', broken.path, { url: mended.url });
  await world.settle();
  expect([mended.requests.length, (await broken.read()).state]).toEqual([1, 'working']);
});

test('the operator’s own Telegram server needs no allowed network, and opens none to developers', async ({ world }) => {
  const { id } = await world.app();
  const telegram = await addChat(world, id, 'telegram');
  const intruder = await addChat(world, id, 'slack', { url: telegram.url });
  world.ctx.settings.allowNetworks.length = 0;
  expect((await world.api('POST', `${telegram.path}/test`)).body.succeeded).toBe(true);
  expect((await world.api('POST', `${intruder.path}/test`)).body.error).toContain('not a public address');
  expect(telegram.requests).toHaveLength(1);
});

test('under open sign-up, a sandbox’s developer can have only its members mailed', async ({ world }) => {
  Object.assign(world.ctx.settings, { signup: 'open', smtpUrl: 'smtp://127.0.0.1:1' });
  const app = await world.app();
  const { email, as } = await addPerson(world, 'developer', { app });
  const path = `/app/${app.id}/alert-channel`;
  expect((await world.api('POST', path, { kind: 'email', address: 'stranger@example.com' }, as)).status).toBe(422);
  const { body } = await world.api('POST', path, { kind: 'email', address: email.toUpperCase() }, as);
  expect((await world.api('PATCH', `${path}/${body.id}`, { address: 'stranger@example.com' }, as)).status).toBe(422);
  await world.succeed('PATCH', `${path}/${body.id}`, { address: 'on-call@example.com' });
});

test('a channel keeps its state until its destination really changes, and is then not tested', async ({ world }) => {
  const chat = await addChat(world, (await world.app()).id, 'telegram', { botToken: '1:wrong', name: ' Nöbet ' });
  const { destination: chatId, ...fresh } = await chat.read();
  expect(fresh).toMatchObject({ name: 'Nöbet', tested: false });
  await world.succeed('POST', `${chat.path}/test`);
  for (const same of [{ language: 'tr' }, { name: 'Mutfak', chatId, threadId: null, botToken: 'bot1:wrong' }])
    expect(await world.succeed('PATCH', chat.path, same)).toMatchObject({ state: 'refused', tested: true });

  await world.succeed('PATCH', chat.path, { botToken: BOT_TOKEN });
  await world.succeed('POST', `${chat.path}/test`);
  expect(await chat.read()).toMatchObject({ name: 'Mutfak', state: 'working', tested: true });
  expect(await world.succeed('PATCH', chat.path, { chatId: '-7' })).toMatchObject({ state: 'working', tested: false });
});

test('changes to different parts of a destination, made at once, all hold', async ({ world }) => {
  const chat = await addChat(world, (await world.app()).id, 'telegram', { botToken: '1:wrong' });
  const changes = [{ botToken: BOT_TOKEN }, { chatId: '-7' }, { threadId: 3 }];
  // Opens a connection for each, or the first would be done before the others had one.
  await Promise.all(changes.map(chat.read));
  await Promise.all(changes.map((change) => world.succeed('PATCH', chat.path, change)));
  expect((await world.succeed('POST', `${chat.path}/test`)).succeeded).toBe(true);
  expect(chat.messages()).toMatchObject([{ chat_id: '-7', message_thread_id: 3 }]);
});

test('a test that arrives sends the alerts that were waiting out a failure', async ({ world }) => {
  const endpoint = await rejectingEndpoint(world);
  const chat = await addChat(world, endpoint.appId, 'slack');
  chat.answerFirst(503);
  await endpoint.kill();
  expect(await chat.read()).toMatchObject({ state: 'failing', nextTextAt: expect.any(String) });
  await world.succeed('POST', `${chat.path}/test`);
  await world.settle();
  expect(chat.requests).toHaveLength(3);
  expect(await chat.read()).toMatchObject({ state: 'working', nextTextAt: null });
});

test('an error in Teslim’s own words comes with a name for its cause', async ({ world }) => {
  const chat = await addChat(world, (await world.app()).id, 'slack');
  chat.answerFirst(503);
  await world.succeed('POST', `${chat.path}/test`);
  expect(await chat.read()).toMatchObject({ state: 'failing', lastErrorCause: null });
  const closed = await startChat('slack');
  await closed.close();
  await world.succeed('PATCH', chat.path, { url: closed.url });
  expect(await world.succeed('POST', `${chat.path}/test`)).toMatchObject({ succeeded: false, cause: 'refused' });
  expect((await chat.read()).lastErrorCause).toBe('refused');
});
