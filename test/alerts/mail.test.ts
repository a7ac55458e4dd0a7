import { Socket } from 'node:net';
import { expect, onTestFinished, vi } from 'vitest';
import { email } from '@/lib/alerts/services/email';
import { addGonePolicy } from '@/test/support/gone-policy';
import { addPerson } from '@/test/support/people';
import { test, type World } from '@/test/support/world';
import { addChat, addSmtp, rejectingEndpoint } from './fixture';

async function addMailbox(world: World, appId: string) {
  const list = `/app/${appId}/alert-channel`;
  const { body } = await world.api('POST', list, { kind: 'email', address: ' ops@example.com ', language: 'tr' });
  return async () => (await world.api('GET', `${list}/${body.id}`)).body;
}

/** Its first delivery is dead and disables it. */
async function goneEndpoint(world: World) {
  const app = await world.app({ policy: await addGonePolicy(world) });
  await world.endpoint({ app: app.id, answers: 410 });
  return app;
}

test('a mailbox gets ten alerts, and the rest as a digest an hour later', async ({ world }) => {
  const smtp = await addSmtp(world);
  const endpoint = await rejectingEndpoint(world, 'Lale Lokantası');
  await addMailbox(world, endpoint.appId);
  const messages = Array(25).fill({ appId: endpoint.appId, eventType: 'order.created', payload: {} });
  await world.api('POST', '/msg/batch', { messages });
  await world.advance('10m');
  expect(smtp.mails).toHaveLength(10);
  expect(smtp.mails[0]).toMatchObject({
    to: ['ops@example.com'],
    text: expect.stringContaining('Müşteri: Lale Lokantası'),
  });
  await world.advance('51m');
  // The endpoint has by then been failing for 15 minutes, which is one alert more.
  expect(smtp.mails.slice(10).map(({ text }) => text.split('\n')[0])).toEqual(['🔴 Webhook Uyarı Özeti: 16']);
});

test('that an endpoint is disabled does not wait for the hour of a digest of dead deliveries', async ({ world }) => {
  const smtp = await addSmtp(world);
  const endpoint = await rejectingEndpoint(world);
  await addMailbox(world, endpoint.appId);
  const messages = Array(25).fill({ appId: endpoint.appId, eventType: 'order.created', payload: {} });
  await world.succeed('POST', '/msg/batch', { messages });
  await world.advance('5m');
  expect(smtp.mails).toHaveLength(10);
  await world.succeed('POST', '/msg/batch', { messages });
  await world.settle();
  expect(smtp.mails.slice(10).map(({ text }) => text)).toEqual([expect.stringContaining('\n⛔ Endpoint Devre Dışı')]);
});

test('no digest goes for an application that has been deleted', async ({ world }) => {
  const smtp = await addSmtp(world);
  const endpoint = await rejectingEndpoint(world);
  await world.succeed('POST', '/alert-channel', { kind: 'email', address: 'ops@example.com' });
  const messages = Array(15).fill({ appId: endpoint.appId, eventType: 'order.created', payload: {} });
  await world.succeed('POST', '/msg/batch', { messages });
  await world.advance('1m');
  await world.succeed('DELETE', `/app/${endpoint.appId}`);
  await world.advance('2h');
  expect(smtp.mails).toHaveLength(10);
});

test('a mailbox that is busy is tried again, and one that is gone refuses the channel', async ({ world }) => {
  const smtp = await addSmtp(world);
  const endpoint = await rejectingEndpoint(world);
  const read = await addMailbox(world, endpoint.appId);
  smtp.refuse(450, 'Try again later');
  await endpoint.kill();
  expect(await read()).toMatchObject({ state: 'failing', lastError: 'SMTP 450 Try again later' });
  smtp.refuse(550);
  await world.advance('5s');
  expect(await read()).toMatchObject({ state: 'refused', lastError: 'SMTP 550 5.1.1 User unknown', nextTextAt: null });
});

test('what is wrong with the relay or the sender is retried, and only a gone mailbox refuses', async ({ world }) => {
  const smtp = await addSmtp(world);
  for (const [code, message, state] of [
    [554, '5.7.1 <ops@example.com>: Relay access denied', 'failing'],
    [550, 'relay not permitted', 'failing'],
    [550, '5.1.0 <teslim@example.com>: Sender address rejected: User unknown in virtual mailbox table', 'failing'],
    [530, '5.7.0 Authentication required', 'failing'],
    [552, '5.2.2 Mailbox full', 'failing'],
    [550, '5.1.1 <ops@example.com>: Recipient address rejected: User unknown in relay recipient table', 'refused'],
  ]) {
    const endpoint = await rejectingEndpoint(world);
    const read = await addMailbox(world, endpoint.appId);
    smtp.refuse(code, message);
    await endpoint.kill();
    expect.soft(await read()).toMatchObject({ state, lastError: `SMTP ${code} ${message}` });
  }
  smtp.refuse(null);
  await world.advance('5s');
  expect(smtp.mails).toHaveLength(5);
});

test('a mail that is turned down after its body, for the sender’s quota, is tried again', async ({ world }) => {
  const smtp = await addSmtp(world);
  const endpoint = await rejectingEndpoint(world);
  const read = await addMailbox(world, endpoint.appId);
  smtp.afterBody(() => Promise.reject(Object.assign(new Error('5.4.5 Daily quota exceeded'), { responseCode: 550 })));
  await endpoint.kill();
  smtp.afterBody(() => {});
  await world.advance('5s');
  expect([smtp.mails.length, (await read()).state]).toEqual([2, 'working']);
});

test('a server that takes 12 s after the body gets the mail once, and the lease outlasts any wait', async ({
  world,
}) => {
  const smtp = await addSmtp(world);
  const endpoint = await rejectingEndpoint(world);
  const read = await addMailbox(world, endpoint.appId);
  const idleLimits = vi.spyOn(Socket.prototype, 'setTimeout');
  onTestFinished(() => idleLimits.mockRestore());
  let leaseSeconds;
  smtp.afterBody(async () => {
    [{ leaseSeconds }] = await world.ctx.db.sql(
      'select extract(epoch from lease_until - now())::int as "leaseSeconds" from teslim.alert_channel',
    );
    // A socket's own timer does not follow the moved clock, so those that 12 s would reach are fired here.
    const client = idleLimits.mock.contexts.find(({ remotePort }) => remotePort === Number(new URL(smtp.url).port));
    if (client.timeout <= 12_000) client.emit('timeout');
    await world.jump('12s');
  });
  await endpoint.kill();
  smtp.afterBody(() => {});
  await world.advance('1m');
  expect(smtp.mails).toHaveLength(1);
  expect(await read()).toMatchObject({ state: 'working', nextTextAt: null });
  expect(leaseSeconds).toBeGreaterThan(120);
});

test('a server that never answers the body is given up on after two minutes', async ({ world }) => {
  const smtp = await addSmtp(world);
  const endpoint = await rejectingEndpoint(world);
  const read = await addMailbox(world, endpoint.appId);
  smtp.afterBody(() => world.jump('2m').then(() => new Promise(() => {})));
  await endpoint.kill();
  expect(await read()).toMatchObject({ state: 'failing', nextTextAt: expect.any(String) });
});

test('the developers are mailed when the application’s only channel is refused', async ({ world }) => {
  const smtp = await addSmtp(world);
  const app = await goneEndpoint(world);
  const developer = await addPerson(world, 'developer', { app });
  const chat = await addChat(world, app.id, 'slack');
  chat.answerWith({ status: 404, body: 'no_service' });
  await world.succeed('POST', `${chat.path}/test`);
  await world.publish('order.created', {}, { app: app.id });
  await world.settle();
  expect(smtp.mails.flatMap(({ to }) => to)).toEqual([developer.email]);
});

test('with no channel, the developers are mailed that an endpoint is disabled, and nobody else', async ({ world }) => {
  const smtp = await addSmtp(world);
  const [app, chatty] = [await goneEndpoint(world), await goneEndpoint(world)];
  const developers = [await addPerson(world, 'developer', { app }), await addPerson(world, 'developer', { app })];
  await addPerson(world, 'read-only', { app });
  await addPerson(world, 'developer', { app: chatty });
  await addChat(world, chatty.id, 'slack');
  for (const { id } of [app, chatty]) await world.publish('order.created', {}, { app: id });
  await world.advance('1m');
  expect(smtp.mails.flatMap(({ to }) => to).sort()).toEqual(developers.map(({ email }) => email).sort());
  expect(smtp.mails[0]?.text).toMatch(/^⛔ Endpoint disabled/);
  expect((await world.api('GET', `/app/${app.id}/alert-channel`)).body.data).toEqual([]);
});

test('a developer who is removed while a mail waits never gets it', async ({ world }) => {
  const smtp = await addSmtp(world);
  const app = await goneEndpoint(world);
  const [leaver, stayer] = [await addPerson(world, 'developer', { app }), await addPerson(world, 'developer', { app })];
  smtp.refuse(450, 'Try again later');
  await world.publish('order.created', {}, { app: app.id });
  await world.settle();
  await world.api('DELETE', `/app/${app.id}/member/${leaver.id}`);
  smtp.refuse(null);
  await world.advance('5s');
  expect(smtp.mails.flatMap(({ to }) => to)).toEqual([stayer.email]);
});

test('an enhanced code alone decides whether a mailbox is gone, and "mailbox unavailable" proves nothing', async ({
  world,
}) => {
  const smtp = await addSmtp(world);
  for (const [message, result] of [
    ['Requested action not taken: mailbox unavailable', 'failed'],
    ['Mailbox unavailable. Reject due to policy restrictions', 'failed'],
    ['Mailbox unavailable: unable to relay', 'failed'],
    ['Unknown user. Authentication required', 'failed'],
    ['5.2.2 Mailbox not found or over quota', 'failed'],
    ['5.1.1 Mailbox unavailable; the sender should check the address', 'refused'],
    ['No such user here', 'refused'],
  ]) {
    smtp.refuse(550, message);
    const verdict = await email.send(world.ctx, { address: 'ops@example.com' }, { subject: 'Alert', body: 'Text' });
    expect.soft(verdict.result, message).toBe(result);
  }
});
