import { expect } from 'vitest';
import { seedDeliveries } from '@/test/support/seed';
import { publishMany } from '@/test/support/deliveries';
import { test } from '@/test/support/world';
import { get, latest, list, minutesFromNow, publish } from './calls';

test('every filter narrows the list, alone and together', async ({ world }) => {
  const app = await world.app({ policy: 'iletiniz' });
  const byType: Record<string, number | 'reset'> = { good: 200, gone: 404, down: 503, cut: 'reset' };
  const main = await world.endpoint({
    app: app.id,
    answers: ({ headers }) => byType[headers['teslim-event-type'] ?? ''] ?? 200,
  });
  const other = await world.endpoint({ app: app.id, filterTypes: ['good'], uid: 'other', answers: 201 });
  await publish(world, main, 'good');
  const gone = await publish(world, main, 'gone', { eventId: 'evt-7' });
  await world.advance('1m');
  const between = minutesFromNow(world, 0);
  await publish(world, main, 'down');
  await publish(world, main, 'cut');
  await world.succeed('POST', `${main.path}/test`, { eventType: 'probe' });
  await world.settle();

  const shown = async (query: string) =>
    (await list(world, main, query))
      .map((row) => `${row.eventType}${row.endpointId === other.id ? '@other' : ''}`)
      .sort();
  const cases = {
    '': 'cut down gone good good@other probe',
    'endpoint_id=other': 'good@other',
    [`msg_id=${gone}`]: 'gone',
    'msg_id=evt-7': 'gone',
    'kind=test': 'probe',
    'kind=message,notice': 'cut down gone good good@other',
    'status=pending': 'cut down',
    'status=DEAD, succeeded': 'gone good good@other probe',
    'status=dead,dead': 'gone',
    'event_types=gone,cut': 'cut gone',
    'status_code=200': 'good probe',
    'status_code=2xx': 'good good@other probe',
    'status_code=4xx,5xx': 'down gone',
    'status_code=reset': 'cut',
    [`after=${between}`]: 'cut down probe',
    [`before=${between}`]: 'gone good good@other',
    'status=pending&event_types=down,good': 'down',
    'status=dead&status_code=503': '',
    [`endpoint_id=other&msg_id=${gone}`]: '',
  };
  for (const [query, expected] of Object.entries(cases)) expect((await shown(query)).join(' '), query).toBe(expected);

  expect(await latest(world, main, 'event_types=cut')).toMatchObject({
    lastStatusCode: null,
    lastError: 'reset',
    maxAttempts: 5,
  });
  expect(await latest(world, main, 'status=dead')).toMatchObject({
    deadReason: 'rejected',
    lastStatusCode: 404,
    eventId: 'evt-7',
  });
  for (const query of ['status=lost', 'status_code=20', 'after=yesterday', 'iterator=x', 'limit=251']) {
    expect((await world.api('GET', `/app/${app.id}/delivery?${query}`)).status, query).toBe(422);
  }
});

test('pages lead both ways across endpoints, and new rows shift nothing', async ({ world }) => {
  const app = await world.app();
  const endpoint = await world.endpoint({ app: app.id });
  await world.endpoint({ app: app.id, answers: 500 });
  await publishMany(world, endpoint, 5);
  await world.settle();
  const all = (await list(world, endpoint)).map(({ id }) => id);
  expect(all).toEqual([...all].sort().reverse());

  const page = (query: string) => get(world, `/app/${app.id}/delivery?limit=4&${query}`);
  const ids = ({ data }: { data: { id: string }[] }) => data.map(({ id }) => id);
  const first = await page('');
  await publish(world, endpoint);
  const second = await page(`iterator=${first.iterator}`);
  const third = await page(`iterator=${second.iterator}`);
  expect([first, second, third].flatMap(ids)).toEqual(all);
  expect([first.done, second.done, third.done]).toEqual([false, false, true]);
  expect(ids(await page(`iterator=${second.prevIterator}`))).toEqual(ids(first));
  expect((await page(`iterator=${first.prevIterator}`)).data).toHaveLength(2);
});

test('one search box takes any id, or text however its publisher escaped it', async ({ world }) => {
  const endpoint = await world.endpoint();
  const stranger = await world.endpoint();
  const raw = (rawPayload: string, eventType: string) =>
    publish(world, endpoint, eventType, { payload: {}, transformationsParams: { rawPayload } });
  await raw('{"city":"\\u015ei\\u015fli","url":"a\\/b"}', 'escaped');
  await raw('{"city":"Şişli","rate":"50%_off"}', 'plain');
  const message = await publish(world, endpoint, 'named', { eventId: 'order-9', payload: { ref: 'AbC123' } });
  await publish(world, stranger, 'foreign', { payload: { ref: 'AbC123' } });
  await world.settle();
  const delivery = await latest(world, endpoint);
  const [attempt] = (await get(world, delivery.path)).attempts;

  const found = async (q: string) =>
    (await list(world, endpoint, `q=${encodeURIComponent(q)}`)).map((row) => row.eventType).join(' ');
  for (const q of [
    delivery.id,
    ` ${delivery.id.toLowerCase()} `,
    attempt.id,
    message,
    message.toUpperCase(),
    'order-9',
    'abc123',
  ]) {
    expect(await found(q), q).toBe('named');
  }
  expect(await found(endpoint.id)).toBe('named plain escaped');
  expect(await found('Şişli')).toBe('plain escaped');
  expect(await found('şişli')).toBe('plain escaped');
  expect(await found('a/b')).toBe('escaped');
  expect(await found('%_')).toBe('plain');
  expect(await found((await latest(world, stranger)).id)).toBe('');
  expect((await world.api('GET', `/app/${stranger.appId}/delivery/${delivery.id}`)).status).toBe(404);
});

test('a search looks at a bounded number of rows, says how far it got, and goes on from there', async ({ world }) => {
  const endpoint = await world.endpoint();
  const from = world.ctx.clock.now() - 10_000;
  const [oldest] = await seedDeliveries(world.ctx.db.sql, endpoint, { count: 6000, from });
  const path = `/app/${endpoint.appId}/delivery?q=${encodeURIComponent('"n":1}')}`;

  const first = await get(world, path);
  expect(first).toMatchObject({ data: [], done: false, searchedTo: new Date(from + 6000 - 5051).toISOString() });
  expect(await get(world, `${path}&iterator=${first.iterator}`)).toMatchObject({
    data: [{ id: oldest }],
    done: true,
    searchedTo: null,
  });
});

test('a search of large payloads stops by bytes', async ({ world }) => {
  const endpoint = await world.endpoint();
  await seedDeliveries(world.ctx.db.sql, endpoint, { count: 20, from: world.ctx.clock.now() - 1000 });
  await world.ctx.db.sql(`update teslim.message set payload = '"' || repeat('x', 1048574) || '"'`);
  const path = `/app/${endpoint.appId}/delivery?q=needle`;

  const first = await get(world, path);
  expect(first).toMatchObject({ data: [], done: false });
  expect(await get(world, `${path}&iterator=${first.iterator}`)).toMatchObject({ data: [], done: true });
});
