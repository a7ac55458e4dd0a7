import { expect } from 'vitest';
import { systemClock } from '@/lib/base/clock';
import { publishMessages } from '@/lib/engine/publish/publish';
import { testContext } from '@/test/support/context';
import { addGonePolicy } from '@/test/support/gone-policy';
import { test } from '@/test/support/world';
import { get, publish } from './calls';

test('a reader beside concurrent publishers misses nothing and sees nothing twice', async ({ world }) => {
  const app = await world.app();
  // A context each, as separate processes have: they share no group commit, and their clocks disagree.
  const publishers = [0, -5000, 5000, 0].map((skewMs) =>
    testContext(world.ctx.db, { clock: { ...systemClock, now: () => world.ctx.clock.now() + skewMs } }),
  );
  let publishing = true;
  const published = Promise.all(
    publishers.map(async (ctx) => {
      const ids = [];
      for (let round = 0; round < 40; round++) {
        const drafts = Array.from({ length: 1 + (round % 5) }, () => ({
          app: app.id,
          eventType: 'tick',
          payload: '{}',
        }));
        ids.push(...(await publishMessages(ctx, drafts)).map(({ id }) => id));
      }
      return ids;
    }),
  ).finally(() => (publishing = false));

  const seen: string[] = [];
  for (let iterator = '', last = false; !last;) {
    const finished = !publishing;
    const page = await get(world, `/app/${app.id}/feed?limit=100&iterator=${iterator}`);
    seen.push(...page.data.map(({ id }: { id: string }) => id));
    [iterator, last] = [page.iterator, finished && page.done];
  }

  expect(seen).toHaveLength(480);
  for (const ids of await published) expect(seen.filter((id) => ids.includes(id))).toEqual(ids);
});

test('the feed keeps bytes, works while the endpoint is disabled, and holds no test or notice', async ({ world }) => {
  const endpoint = await world.endpoint({
    filterTypes: ['*', 'delivery.*'],
    policy: await addGonePolicy(world),
    answers: 410,
  });
  const feed = `/app/${endpoint.appId}/feed`;
  await publish(world, endpoint, 'before');
  await world.settle();
  const end = await get(world, `${feed}?start=now`);
  await world.succeed('POST', `${endpoint.path}/test`);
  const rawPayload = '{"id":9007199254740993,"price":1.10}';
  await publish(world, endpoint, 'after', { payload: {}, transformationsParams: { rawPayload } });

  expect(end).toMatchObject({ data: [], done: true });
  expect((await get(world, feed)).data).toMatchObject([{ eventType: 'before' }, { eventType: 'after' }]);
  const next = await world.api('GET', `${feed}?iterator=${end.iterator}`);
  expect(next.body.data).toHaveLength(1);
  expect(next.text).toContain(`"payload":${rawPayload}`);
  expect(await get(world, `${feed}?iterator=${next.body.iterator}`)).toMatchObject({
    data: [],
    iterator: next.body.iterator,
  });
  const other = await world.app();
  expect((await world.api('GET', `/app/${other.id}/feed?iterator=${end.iterator}`)).status).toBe(422);
});
