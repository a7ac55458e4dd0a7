import { expect } from 'vitest';
import { PRESETS } from '@/policy/presets';
import { test, type World } from '@/test/support/world';
import { addChat, addSmtp } from './fixture';

const BEHIND = '🟡 Endpoint is behind';
const CAUGHT_UP = '🟢 Endpoint has caught up';

function publishMany(world: World, appId: string, count: number) {
  const messages = Array(count).fill({ appId, eventType: 'order.created', payload: {} });
  return world.succeed('POST', '/msg/batch', { messages });
}

/** It takes one delivery each time that the clock is moved. */
async function slowEndpoint(world: World, count: number, options = {}) {
  const endpoint = await world.endpoint({ throttleRate: 1, ...options });
  const chat = await addChat(world, endpoint.appId, 'slack');
  await publishMany(world, endpoint.appId, count);
  await world.settle();
  return { ...endpoint, titles: () => chat.texts().map((text) => text.split('\n')[0]) };
}

async function step(world: World, ...durations: string[]) {
  for (const duration of durations) {
    await world.jump(duration);
    await world.settle();
  }
}

test('an endpoint is reported once when a delivery has waited 15 minutes, across workers and restarts', async ({
  world,
}) => {
  await world.addWorker();
  const endpoint = await slowEndpoint(world, 12);
  const picky = await addChat(world, endpoint.appId, 'slack', { triggers: ['failing', 'restored'] });
  await step(world, '14m', '59s');
  expect(endpoint.titles()).toEqual([]);
  await step(world, '1s');
  expect(endpoint.titles()).toEqual([BEHIND]);

  await world.stopWorkers();
  await world.addWorker();
  await world.succeed('POST', `${endpoint.path}/activate`);
  await step(world, '20m', '2m', '2m');
  expect(endpoint.titles()).toEqual([BEHIND]);

  await world.advance('2m');
  expect([endpoint.requests.length, endpoint.titles(), picky.texts()]).toEqual([12, [BEHIND, CAUGHT_UP], []]);
  await publishMany(world, endpoint.appId, 5);
  await step(world, '0s', '14m', '1m');
  expect(endpoint.titles()).toEqual([BEHIND, CAUGHT_UP, BEHIND]);
});

test('with no channel, a contact is mailed that an endpoint is behind, and that it has caught up', async ({
  world,
}) => {
  const smtp = await addSmtp(world);
  const app = await world.app({ contactEmails: ['ayse@lale.example'] });
  await world.endpoint({ app, throttleRate: 1 });
  await publishMany(world, app.id, 6);
  await step(world, '0s', '14m', '1m');
  await world.advance('2m');
  expect(smtp.mails.map(({ text }) => text.split('\n')[0])).toEqual([BEHIND, CAUGHT_UP]);
});

test('a pause is not counted, and the 15 minutes start again at the resume', async ({ world }) => {
  const endpoint = await slowEndpoint(world, 10);
  await world.succeed('PATCH', endpoint.path, { paused: true });
  await world.advance('1h');
  await world.succeed('PATCH', endpoint.path, { paused: false });
  await step(world, '0s', '14m', '59s');
  expect(endpoint.titles()).toEqual([]);
  await step(world, '1s');
  expect(endpoint.titles()).toEqual([BEHIND]);
});

test('nobody hears of a backlog that is gone within a minute of Teslim coming back', async ({ world }) => {
  const endpoint = await slowEndpoint(world, 10);
  await world.stopWorkers();
  await world.jump('1h');
  await world.addWorker();
  await world.advance('5m');
  expect([endpoint.requests.length, endpoint.titles()]).toEqual([10, []]);
});

test('what waited out an outage does not make an endpoint behind as soon as it works again', async ({ world }) => {
  const endpoint = await slowEndpoint(world, 8, { ordered: true, answers: 503 });
  await world.advance('20m');
  endpoint.answerWith(200);
  await world.succeed('POST', `${endpoint.path}/retry-now`);
  await step(world, '1s', '2m', '2m', '2m');
  expect(endpoint.titles()).toEqual(['🟠 Endpoint is failing', '🟢 Endpoint is working again']);
  await step(world, '8m', '1m');
  expect(endpoint.titles().slice(2)).toEqual([BEHIND]);
});

test('a delivery that waits for its place under the cap is not due', async ({ world }) => {
  const cap = { maxDelay: '1h', classes: [{ name: 'all', types: ['*'], perMinute: 1 }] };
  await world.succeed('PUT', '/policy/tight', { ...PRESETS.standard, cap });
  const endpoint = await slowEndpoint(world, 20, { policy: 'tight' });
  await world.advance('25m');
  expect([endpoint.requests.length, endpoint.titles()]).toEqual([20, []]);
});
