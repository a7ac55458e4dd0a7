import { expect } from 'vitest';
import { PRESETS } from '@/policy/presets';
import { test } from '@/test/support/world';
import { addChat, highlightOrders, rejectingEndpoint } from './fixture';

const titles = (texts: string[]) => texts.map((text) => text.split('\n')[0]);

test('under muditapos, a delivery that is dead after three 502s reaches Telegram in Turkish', async ({ world }) => {
  const app = await world.app({ policy: 'muditapos', name: 'Lale Lokantası' });
  const endpoint = await world.endpoint({ app: app.id, answers: 502 });
  const chat = await addChat(world, app.id, 'telegram', { language: 'tr', threadId: 7 });
  world.ctx.settings.url = undefined;
  await highlightOrders(world);
  await world.publish('order.created', { id: '7c1e90aa', source: { platform: 'GETIR' } }, { app: app.id });
  await world.advance('119s');
  expect(chat.requests).toEqual([]);
  await world.advance('1s');
  expect(chat.messages()).toEqual([
    {
      chat_id: '-42',
      message_thread_id: 7,
      link_preview_options: { is_disabled: true },
      entities: [],
      text: `🔴 Webhook Delivery Hatası

Müşteri: Lale Lokantası
Sipariş: 7c1e90aa
Platform: GETIR
URL: ${endpoint.url}
Son Hata: HTTP 502 Bad Gateway
Deneme: 3/3`,
    },
  ]);
});

test('without highlights it names the message, masks the URL’s secrets and links to the delivery', async ({
  world,
}) => {
  const endpoint = await rejectingEndpoint(world);
  await world.api('PATCH', endpoint.path, { url: `${endpoint.url.replace('//', '//bob:p%40ss@')}?token=hunter2` });
  const chat = await addChat(world, endpoint.appId, 'slack');
  world.ctx.settings.url = 'https://teslim.test';
  await endpoint.kill();
  const [delivery] = (await world.api('GET', `/app/${endpoint.appId}/delivery`)).body.data;
  expect(chat.texts()).toEqual([
    `🔴 Webhook delivery failed

Application: Lale
Event: order.created
Message: ${delivery.msgId}
URL: ${endpoint.url.replace('//', '//***@')}?…
Last error: HTTP 404 Not Found
Attempts: 1/5

https://teslim.test/app/${endpoint.appId}/deliveries/${delivery.id}`,
  ]);
});

test('with two workers, 500 dead deliveries make ten alerts and one digest', async ({ world }) => {
  await world.addWorker();
  const app = await world.app({ policy: 'muditapos' });
  await world.endpoint({ app: app.id, answers: 502 });
  const chat = await addChat(world, app.id, 'telegram');
  await highlightOrders(world);
  const messages = Array.from({ length: 500 }, (_, n) => ({
    appId: app.id,
    eventType: 'order.created',
    payload: { id: `no-${n}` },
  }));
  await world.api('POST', '/msg/batch', { messages });
  await world.advance('10m');

  expect(titles(chat.texts())).toEqual([...Array(10).fill('🔴 Webhook delivery failed'), '🔴 Webhook alerts: 490']);
  const named =
    chat
      .texts()
      .join('\n')
      .match(/Sipariş: no-\d+/g) ?? [];
  const counted = Number(/… and (\d+) more/.exec(chat.texts()[10] ?? '')?.[1]);
  expect([new Set(named).size, named.length + counted]).toEqual([named.length, 500]);
  expect(chat.texts()[10]?.length).toBeGreaterThan(3900);
  expect(await chat.read()).toMatchObject({ state: 'working', nextTextAt: null });
});

test('a digest puts the disabling before the dead deliveries that caused it', async ({ world }) => {
  const endpoint = await rejectingEndpoint(world);
  const chat = await addChat(world, endpoint.appId, 'discord');
  const messages = Array(50).fill({ appId: endpoint.appId, eventType: 'order.created', payload: {} });
  await world.api('POST', '/msg/batch', { messages });
  await world.advance('2m');
  expect(chat.texts()[10]).toMatch(/^🔴 Webhook alerts: 41\n\n⛔ Endpoint disabled · Lale · .*\n• Lale/);
});

test('a quiet endpoint is reported once after 15 minutes of failure, and again when it works', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'svix', answers: 503 });
  const chat = await addChat(world, endpoint.appId, 'slack');
  await world.publish('order.created', {}, { app: endpoint.appId });
  await world.advance('899s');
  expect(chat.requests).toEqual([]);
  await world.advance('1s');
  expect(titles(chat.texts())).toEqual(['🟠 Endpoint is failing']);
  await world.advance('1h');
  endpoint.answerWith(200);
  await world.advance('2h');
  expect(titles(chat.texts())).toEqual(['🟠 Endpoint is failing', '🟢 Endpoint is working again']);
});

test('a breaker that opens and closes is told of in that order', async ({ world }) => {
  const app = await world.app({ policy: 'restomenum' });
  const endpoint = await world.endpoint({ app: app.id, answers: 503 });
  const chat = await addChat(world, app.id, 'slack', { triggers: ['degraded', 'restored'] });
  await world.api('POST', '/msg/batch', {
    messages: Array(30).fill({ appId: app.id, eventType: 'order.created', payload: {} }),
  });
  await world.advance('10s');
  endpoint.answerWith(200);
  await world.advance('10m');
  expect(titles(chat.texts())).toEqual(['🟠 Circuit breaker opened', '🟢 Endpoint is working again']);
});

test('a channel hears its own application and its own triggers, and the operator’s hears all', async ({ world }) => {
  const [lale, gul] = [await rejectingEndpoint(world, 'Lale'), await rejectingEndpoint(world, 'Gül')];
  const own = await addChat(world, lale.appId, 'slack');
  const picky = await addChat(world, lale.appId, 'slack', { triggers: ['disabled'] });
  const operators = await addChat(world, null, 'slack');
  await lale.kill();
  await gul.kill();
  await world.advance('1s');
  const heard = [own, picky, operators].map((chat) => chat.texts().map((text) => /Application: (.*)/.exec(text)?.[1]));
  expect(heard).toEqual([['Lale'], [], ['Lale', 'Gül']]);
});

test('a waiting alert holds no payload, so erasing the message takes its highlights too', async ({ world }) => {
  const endpoint = await rejectingEndpoint(world);
  const chat = await addChat(world, endpoint.appId, 'slack');
  await highlightOrders(world);
  chat.answerFirst(500);
  await endpoint.kill({ id: 'private-order' });
  const waiting = await world.ctx.db.sql<{ row: string }>('select w::text as row from teslim.waiting_alert w');
  expect(waiting).toEqual([{ row: expect.not.stringContaining('private-order') }]);
  await world.api('DELETE', `/app/${endpoint.appId}/msg/${endpoint.requests[0]?.headers['webhook-id']}/content`);
  await world.advance('5s');
  expect(chat.texts().map((text) => text.includes('private-order'))).toEqual([true, false]);
});

test('nothing is said of an endpoint that was deleted meanwhile', async ({ world }) => {
  const endpoint = await rejectingEndpoint(world);
  const chat = await addChat(world, endpoint.appId, 'slack');
  chat.answerFirst(500);
  await endpoint.kill();
  await world.api('DELETE', endpoint.path);
  await world.advance('1m');
  expect([chat.requests.length, (await chat.read()).nextTextAt]).toEqual([1, null]);
});

test('a burst past the cap makes one alert', async ({ world }) => {
  const cap = { maxDelay: '1m', classes: [{ name: 'orders', types: ['order.*'], perMinute: 2 }] };
  await world.succeed('PUT', '/policy/tight', { ...PRESETS.restomenum, cap });
  const { appId } = await world.endpoint({ policy: 'tight' });
  const chat = await addChat(world, appId, 'slack');
  await world.succeed('POST', '/msg/batch', {
    messages: Array(10).fill({ appId, eventType: 'order.created', payload: {} }),
  });
  await world.advance('30s');
  expect(chat.texts()).toEqual([expect.stringContaining('Class: orders\nLimit per minute: 2\nPlaces taken: 4')]);
});
