import { expect } from 'vitest';
import { SEARCHED_RESPONSES, searchResponses } from '@/lib/deliveries/search-responses';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { get, list } from './calls';

const search = (text) => `response_q=${encodeURIComponent(text)}`;

test('text in any response finds a delivery, in the list, the count and Recover alike', async ({ world }) => {
  const latin = { 'content-type': 'text/plain; charset=iso-8859-9' };
  const failures = {
    first: ({ headers }) => ({ body: headers['teslim-attempt'] === '1' ? 'Deadlock found' : 'Busy' }),
    escaped: () => ({ body: '{"error":"Ma\\u011faza yok"}' }),
    latin: () => ({ headers: latin, body: Buffer.from('MA\xd0AZA YOK', 'latin1') }),
    late: () => ({ body: `${'x'.repeat(1024)} deadlock` }),
    empty: () => ({}),
  };
  const endpoint = await world.endpoint({
    policy: 'muditapos',
    answers: (request) => ({ status: 500, ...failures[request.headers['teslim-event-type']](request) }),
  });
  for (const type of Object.keys(failures)) await world.publish(type, { note: `deadlock of ${type}` });
  await world.advance('5m');
  const typesOf = async (query) => (await list(world, endpoint, query)).map(({ eventType }) => eventType).sort();
  expect(await typesOf(search(' DEADLOCK '))).toEqual(['first']);
  expect(await typesOf(search('mağaza'))).toEqual(['escaped', 'latin']);
  expect(await typesOf(`${search('mağaza')}&q=of+latin&missed=true`)).toEqual(['latin']);
  expect(await typesOf(search('%'))).toEqual([]);
  expect(await typesOf(search(''))).toHaveLength(5);
  expect((await get(world, `${endpoint.path}/missed?${search('mağaza')}`)).missed.count).toBe(2);

  endpoint.answerWith(200);
  await world.succeed('POST', `${endpoint.path}/recover`, { responseQ: 'mağaza' });
  await world.settle();
  expect(await typesOf('status=succeeded')).toEqual(['escaped', 'latin']);

  const [{ msgId }] = await list(world, endpoint, search('deadlock'));
  await world.succeed('DELETE', `/app/${endpoint.appId}/msg/${msgId}/content`);
  expect(await typesOf(search('deadlock'))).toEqual([]);
});

test('read-only access searches the responses that it can read, and no masked one', async ({ world }) => {
  const endpoint = await world.endpoint({
    policy: 'muditapos',
    answers: ({ headers, path }) => ({
      status: 404,
      body: headers['teslim-event-type'] === 'echo' ? `Cannot POST ${path}` : 'Cannot connect',
    }),
  });
  await world.succeed('PATCH', endpoint.path, { url: `${endpoint.origin}/in/zebra7391` });
  await world.advance('2m');
  for (const type of ['echo', 'plain']) await world.publish(type);
  await world.advance('5m');

  const app = { id: endpoint.appId };
  async function foundBy({ as }, text) {
    const read = async (path) => (await world.api('GET', `${path}?${search(text)}`, undefined, as)).body;
    const [own, all, { missed }] = await Promise.all(
      [`/app/${app.id}/delivery`, '/delivery', `${endpoint.path}/missed`].map(read),
    );
    return [own.data.length, all.data.length, missed.count];
  }
  const [developer, viewer] = [
    await addPerson(world, 'developer', { app }),
    await addPerson(world, 'read-only', { app }),
  ];
  expect(await foundBy(developer, 'zebra7')).toEqual([1, 1, 1]);
  expect(await foundBy(developer, 'cannot')).toEqual([2, 2, 2]);
  expect(await foundBy(viewer, 'zebra7')).toEqual([0, 0, 0]);
  expect(await foundBy(viewer, 'cannot')).toEqual([1, 1, 1]);
});

test('one look reads a bounded number of responses, and says which deliveries it left', async ({ world }) => {
  const endpoint = await world.endpoint({ answers: { status: 200, body: 'needle' } });
  for (let count = 0; count < 3; count++) await world.publish('order.created');
  await world.settle();
  const rows = (await list(world, endpoint)).map((row) => ({ ...row, attemptCount: SEARCHED_RESPONSES / 2 }));
  const found = await searchResponses(world.ctx.db, rows, 'needle');
  expect(rows.map(({ id }) => found.get(id))).toEqual([true, true, undefined]);
});
