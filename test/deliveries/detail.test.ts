import { expect } from 'vitest';
import { publishMany } from '@/test/support/deliveries';
import { test } from '@/test/support/world';
import { get, latest, list, minutesFromNow, publish } from './calls';

test('a delivery shows its exact request, its highlights, and past and planned attempts', async ({ world }) => {
  const endpoint = await world.endpoint({
    policy: 'muditapos',
    answers: { status: 502, body: `${'a'.repeat(1023)}ş` },
  });
  const highlights = [{ label: 'Sipariş', pointer: '/id' }];
  await world.succeed('POST', '/event-type', { name: 'order.created', description: '', highlights });
  const rawPayload = '{"id":9007199254740993,  "price":1.10}';
  await publish(world, endpoint, 'order.created', { payload: {}, transformationsParams: { rawPayload } });
  await world.settle();
  await world.succeed('PATCH', endpoint.path, { format: 'envelope' });

  const detail = await get(world, (await latest(world, endpoint)).path);
  expect(detail).toMatchObject({
    status: 'pending',
    waitingFor: 'backoff',
    attemptCount: 1,
    maxAttempts: 3,
    policy: 'muditapos',
    highlights: [{ label: 'Sipariş', value: '9007199254740993' }],
    requestBody: endpoint.requests[0]?.body,
    nextAttemptAt: minutesFromNow(world, 1),
    plannedAttempts: [
      { number: 2, at: minutesFromNow(world, 1) },
      { number: 3, at: minutesFromNow(world, 2) },
    ],
    givesUpAt: minutesFromNow(world, 2),
    attempts: [{ number: 1, statusCode: 502, responseBody: 'a'.repeat(1023), responseCut: true }],
  });
  expect(detail.attempts[0].requestHeaders['webhook-signature']).toBe(
    endpoint.requests[0]?.headers['webhook-signature'],
  );

  await world.advance('2m');
  expect(await get(world, (await latest(world, endpoint)).path)).toMatchObject({
    deadReason: 'exhausted',
    finishedAt: detail.givesUpAt,
    plannedAttempts: [],
  });
});

test('a pending delivery says what it waits for', async ({ world }) => {
  const waits = async (fields: object, count: number) => {
    const endpoint = await world.endpoint(fields);
    await publishMany(world, endpoint, count);
    await world.settle();
    const { waitingFor, nextAttemptAt } = await latest(world, endpoint, 'kind=message');
    return [waitingFor, nextAttemptAt];
  };
  expect(await waits({ paused: true }, 1)).toEqual(['pause', null]);
  expect(await waits({ ordered: true, answers: 500 }, 2)).toEqual(['order', null]);
  expect(await waits({ throttleRate: 1 }, 2)).toEqual(['rate', minutesFromNow(world, 0)]);
  expect(await waits({ answers: 500 }, 25)).toEqual(['breaker', null]);
  expect(await waits({ policy: 'restomenum' }, 121)).toEqual(['cap', minutesFromNow(world, 1)]);
});

test("a message says why each endpoint did or didn't get it, and can be sent now", async ({ world }) => {
  const app = await world.app();
  const add = (description: string, fields = {}) => world.endpoint({ app: app.id, description, ...fields });
  const got = await add('got');
  const typed = await add('type', { filterTypes: ['invoice.*'] });
  await add('channel', { channels: ['eu'] });
  await add('off', { disabled: true });
  const edited = await add('edited', { filterTypes: ['invoice.*'] });
  const message = await publish(world, got);
  await world.advance('1s');
  await world.succeed('PATCH', edited.path, { filterTypes: null });
  await add('late');

  const fates = async () =>
    (await get(world, `/app/${app.id}/msg/${message}/fate`)).data.map(
      (row: Record<string, unknown>) => `${row.description} ${row.fate} ${row.canSend}`,
    );
  expect(await fates()).toEqual([
    'got succeeded true',
    'type filtered-type true',
    'channel filtered-channel true',
    'off skipped false',
    'edited not-subscribed true',
    'late created-later true',
  ]);

  expect((await world.api('POST', `/app/${app.id}/msg/${message}/endpoint/${typed.id}/resend`)).status).toBe(202);
  await world.settle();
  expect(typed.requests.map(({ headers }) => headers['webhook-id'])).toEqual([message]);
  expect(await fates()).toContain('type succeeded true');
  expect(await list(world, got)).toHaveLength(3);
});
