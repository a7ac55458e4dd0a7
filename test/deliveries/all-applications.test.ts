import { expect } from 'vitest';
import { MERGED_ENDPOINTS } from '@/lib/deliveries/list-all';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { list, publish } from './calls';

async function pagesOf(world, query, as?) {
  const pages = [];
  for (let iterator = ''; !pages.at(-1)?.done; iterator = pages.at(-1).iterator) {
    const { status, body, text } = await world.api('GET', `/delivery?${query}&iterator=${iterator}`, undefined, as);
    expect(status, text).toBe(200);
    expect(pages.push(body)).toBeLessThan(50);
  }
  return pages;
}

const idsOf = (rows) => rows.map(({ id }) => id);
const rowsOf = (pages) => pages.flatMap(({ data }) => data);
const newestFirst = (rows) => idsOf(rows).sort().reverse();

test('a member has one log of their applications, under every filter, each row as their role allows', async ({
  world,
}) => {
  const installs = [];
  for (const name of ['Lale', 'Gül', 'Not theirs']) {
    const app = await world.app({ name, policy: 'muditapos' });
    const answers = ({ headers }) =>
      headers['teslim-event-type'] === 'order.paid' ? { status: 502, body: 'Down' } : 200;
    installs.push(await world.endpoint({ app, answers, uid: 'main' }));
  }
  const [lale, gul, other] = installs;
  for (const round of [1, 2, 3]) {
    for (const [index, install] of installs.entries()) {
      // One id in every application, with another payload in each.
      const fields = { id: String(round).repeat(32), eventId: `order-${round}`, payload: { city: `city${index}` } };
      await publish(world, install, round === 2 ? 'order.paid' : 'order.created', fields);
      await world.advance('1s');
    }
  }
  await world.advance('5m');
  const { id: userId, as } = await addPerson(world, 'developer', { app: { id: lale.appId } });
  await world.ctx.db.prisma.member.create({
    data: { appId: gul.appId, userId, readOnly: true, createdAt: new Date() },
  });

  const [[own], [foreign]] = [await list(world, gul), await list(world, other)];
  const counts = {
    '': 6,
    'status=dead': 2,
    'status_code=5xx': 2,
    'attempt_code=200': 4,
    'event_types=order.created': 4,
    'kind=test': 0,
    'missed=true': 2,
    'missed=true&q=city1': 1,
    'q=city1': 3,
    'q=city2': 0,
    'q=order-3': 2,
    [`q=${own.id}`]: 1,
    [`q=${foreign.id}`]: 0,
    'msg_id=order-1': 2,
    [`msg_id=${own.msgId}`]: 2,
    'response_q=down': 2,
    'endpoint_id=main': 6,
    [`after=${own.createdAt}`]: 1,
  };
  for (const [query, count] of Object.entries(counts)) {
    const expected = newestFirst([...(await list(world, lale, query)), ...(await list(world, gul, query))]);
    expect(expected, query).toHaveLength(count);
    expect(idsOf(rowsOf(await pagesOf(world, `${query}&limit=4`, as))), query).toEqual(expected);
  }
  for (const query of [`endpoint_id=${other.id}`, 'msg_id=none'])
    expect(rowsOf(await pagesOf(world, query, as))).toEqual([]);

  expect(await pagesOf(world, 'msg_id=order-1', as)).toMatchObject([
    {
      inGroups: false,
      data: [
        { appId: gul.appId, appName: 'Gül', endpointUrl: gul.origin },
        { appId: lale.appId, appName: 'Lale', endpointUrl: lale.url },
      ],
    },
  ]);
  expect(rowsOf(await pagesOf(world, ''))).toHaveLength(9);
  await world.stopWorkers();
  await world.succeed('DELETE', `/app/${other.appId}`);
  await world.succeed('DELETE', gul.path);
  expect(rowsOf(await pagesOf(world, '')).map(({ appName }) => appName)).toEqual(['Lale', 'Lale', 'Lale']);
});

test('past the endpoints that one call merges, the list goes group by group, and gives each delivery once', async ({
  world,
}) => {
  await world.stopWorkers();
  const apps = [];
  for (let made = 0; made <= MERGED_ENDPOINTS; made += 100) {
    const { id: appId } = await world.app();
    apps.push({ appId });
    // Only the first of each hundred wants `order.paid`, so one range is far busier than the others.
    const bodyOf = (index) => ({
      url: 'http://127.0.0.1:1/',
      filterTypes: index === 0 ? ['order.*'] : ['order.created'],
    });
    await Promise.all(
      Array.from({ length: 100 }, (_, index) => world.succeed('POST', `/app/${appId}/endpoint`, bodyOf(index))),
    );
  }
  const [first, tenth, last] = [apps[0], ...apps.slice(-2)];
  await publish(world, tenth, 'order.created');
  for (let count = 0; count < 30; count++) await publish(world, [first, first, last][count % 3], 'order.paid');
  await publish(world, first, 'order.created');

  const all = (app) => list(world, app, 'limit=250');
  const expected = [...newestFirst([...(await all(first)), ...(await all(tenth))]), ...newestFirst(await all(last))];
  expect(expected).toHaveLength(230);
  const pages = await pagesOf(world, 'limit=45');
  expect(idsOf(rowsOf(pages))).toEqual(expected);
  expect(pages.map(({ inGroups }) => inGroups)).not.toContain(false);
  const back = await world.succeed('GET', `/delivery?limit=45&iterator=${pages[3].prevIterator}`);
  expect(idsOf(back.data)).toEqual(idsOf(pages[2].data));
  expect(idsOf(rowsOf(await pagesOf(world, `q=${expected.at(-1)}`)))).toEqual([expected.at(-1)]);

  // Deleting makes room in the first group for the last application, which must not slip into it half read.
  await world.succeed('DELETE', `/app/${apps[1].appId}`);
  const rest = await world.succeed('GET', `/delivery?limit=250&iterator=${pages[3].iterator}`);
  const next = await world.succeed('GET', `/delivery?limit=250&iterator=${rest.iterator}`);
  expect([idsOf([...rest.data, ...next.data]), next.done]).toEqual([expected.slice(180), true]);
});
