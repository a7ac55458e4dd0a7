import { pino } from 'pino';
import { expect } from 'vitest';
import { pauseEndpoint } from '@/lib/engine/state/command';
import { addGonePolicy } from '@/test/support/gone-policy';
import { test, type World } from '@/test/support/world';

function healthLines(world: World) {
  const lines = [];
  world.ctx.log = pino({ base: null, timestamp: false }, { write: (line) => lines.push(JSON.parse(line)) });
  return () => lines.filter(({ health }) => health);
}

test('each change of health is one log line, with ids and no URL', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: await addGonePolicy(world), answers: 503 });
  await world.succeed('PATCH', endpoint.path, { url: `${endpoint.url}?token=hunter2` });
  const lines = healthLines(world);
  await world.publish('order.created');
  await world.advance('15m');
  endpoint.answerWith(410);
  await world.advance('1h');
  await world.succeed('POST', `${endpoint.path}/activate`);
  endpoint.answerWith(200);
  await world.publish('order.created');
  await world.settle();
  for (const paused of [true, true, false]) await world.succeed('PATCH', endpoint.path, { paused });

  const ids = { appId: endpoint.appId, endpointId: endpoint.id, msg: expect.stringMatching(/^An endpoint/) };
  expect(lines()).toEqual([
    { ...ids, level: 40, health: 'failing', lastResult: '503' },
    { ...ids, level: 40, health: 'disabled', reason: 'gone', lastResult: '410' },
    ...['enabled', 'answering', 'paused', 'resumed'].map((health) => ({ ...ids, level: 30, health })),
  ]);
});

test('a change that is rolled back is not logged', async ({ world }) => {
  const endpoint = await world.endpoint();
  const { ctx } = world;
  const lines = healthLines(world);
  const pauseAndFail = (sql) => pauseEndpoint(ctx, sql, endpoint, null).then(() => Promise.reject(new Error('Undone')));
  await expect(ctx.db.sqlTransaction(pauseAndFail)).rejects.toThrow('Undone');
  await expect(ctx.db.transaction(({ sql }) => pauseAndFail(sql))).rejects.toThrow('Undone');
  expect(lines()).toEqual([]);
});
