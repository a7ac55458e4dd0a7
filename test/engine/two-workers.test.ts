import { fork } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'vitest';
import { deliveriesOf, publishMany, tallyOf, typesReceived } from '@/test/support/deliveries';
import { test as worldTest } from '@/test/support/world';
import { settle } from '@/worker/move-clock';

const test = worldTest.extend({
  async pair({ world }, use) {
    await world.stopWorkers();
    const args = [world.databaseUrl, String(world.clock.now())];
    const children = [1, 2].map(() => fork('test/support/worker-process.ts', args, { execArgv: ['--import', 'tsx'] }));
    const hearAll = async () =>
      String(await Promise.all(children.map((child) => once(child, 'message').then(([count]) => count))));
    const askAll = () => {
      for (const child of children) child.send(world.clock.now());
      return hearAll();
    };
    await hearAll();

    // Done is when the queue is empty between two answers that show no new wake.
    async function settleBoth() {
      for (let before = await askAll(); ;) {
        const nextAt = await settle(world.ctx, []);
        const after = await askAll();
        if (after === before) return nextAt;
        before = after;
      }
    }
    async function advance(ms) {
      const until = world.clock.now() + ms;
      for (let nextAt = await settleBoth(); world.clock.now() < until; nextAt = await settleBoth()) {
        world.clock.moveTo(Math.min(nextAt ?? until, until));
      }
    }
    /** Makes both processes try for a lane at once, whichever of them the job falls to. */
    async function wakeOften(endpoint) {
      const wake = `select teslim_queue.add_job('wake', $1)::text`;
      for (let count = 0; count < 6; count++)
        await world.ctx.db.sql(wake, [{ lanes: [[endpoint.appId, endpoint.id]] }]);
    }

    await use({ advance, wakeOften });
    await Promise.all(children.map((child) => (child.kill('SIGKILL'), once(child, 'exit'))));
  },
});

const MINUTE = 60_000;

test('one probe goes per cooldown, and one notice per change', async ({ world, pair }) => {
  const sick = await world.endpoint({ policy: 'restomenum', answers: 503 });
  const observer = await world.endpoint({ app: sick.appId, filterTypes: ['delivery.*'] });
  const orders = () => typesReceived(sick).filter((type) => type === 'order.created').length;
  await publishMany(world, sick, 20);
  await pair.advance(0);
  expect(orders()).toBe(20);

  for (const [index, minutes] of [5, 10, 20].entries()) {
    await pair.advance(minutes * MINUTE - 1);
    await pair.wakeOften(sick);
    await pair.advance(0);
    expect(orders()).toBe(20 + index);
    await world.jump(1);
    await pair.wakeOften(sick);
    await pair.advance(0);
    expect(orders()).toBe(21 + index);
  }

  sick.answerWith(200);
  await pair.advance(40 * MINUTE);
  expect(await tallyOf(world, sick)).toEqual({ succeeded: 20 });
  expect(typesReceived(observer)).toEqual(['delivery.degraded', 'delivery.restored']);
});

test('a burst of 2,000 under restomenum sends 120 at once and drops exactly 680', async ({ world, pair }) => {
  const app = await world.app({ policy: 'restomenum' });
  const types = ['order.a', 'order.b', 'order.c', 'order.d'];
  const endpoints = await Promise.all(types.map((type) => world.endpoint({ app, filterTypes: [type] })));
  await Promise.all(
    types.map(async (type) => {
      for (let batch = 0; batch < 10; batch++) await publishMany(world, { appId: app.id }, 50, type);
    }),
  );
  const sent = () => endpoints.flatMap(typesReceived).filter((type) => type.startsWith('order.')).length;

  await pair.advance(0);
  expect(sent()).toBe(120);
  const dropped = await world.ctx.db.sql(`
    select m.seq::int, d.cap_count, d.reason from teslim.delivery d join teslim.message m on m.app_id = d.app_id and m.id = d.message_id
    where status = 'dropped' order by 1`);
  expect(dropped.map(Object.values)).toEqual(
    Array.from({ length: 680 }, (_, index) => [1321 + index, 1320, 'standard']),
  );
  expect(typesReceived(endpoints[0]).filter((type) => type === 'delivery.throttled')).toHaveLength(1);

  await pair.advance(MINUTE);
  expect(sent()).toBe(240);
  await pair.advance(9 * MINUTE);
  expect(sent()).toBe(1320);
});

test('maxConcurrency and order hold', async ({ world, pair }) => {
  // Each answer waits for a round trip of its own, so that requests overlap if they are allowed to.
  const overlap = () => {
    const seen = { now: 0, most: 0 };
    const answer = async ({ headers, body }) => {
      seen.most = Math.max(seen.most, ++seen.now);
      await world.ctx.db.sql('select 1');
      seen.now--;
      return JSON.parse(body).data.n === 7 && headers['teslim-attempt'] === '1' ? 500 : 200;
    };
    return { seen, answer };
  };
  const [three, one] = [overlap(), overlap()];
  const limited = await world.endpoint({
    policy: 'svix',
    format: 'envelope',
    maxConcurrency: 3,
    answers: three.answer,
  });
  const ordered = await world.endpoint({ app: limited.appId, format: 'envelope', ordered: true, answers: one.answer });
  for (let n = 0; n < 60; n++) await world.publish('order.created', { n });
  await publishMany(world, limited, 6);
  await Promise.all([pair.wakeOften(limited), pair.wakeOften(ordered)]);

  await pair.advance(0);
  expect(ordered.requests).toHaveLength(8);
  await pair.advance(MINUTE);
  const published = (await deliveriesOf(world, ordered))
    .sort((a, b) => Number(a.seq - b.seq))
    .map(({ messageId }) => messageId);
  expect(ordered.requests.map(({ headers }) => headers['webhook-id'])).toEqual(published.toSpliced(7, 0, published[7]));
  expect(one.seen.most).toBe(1);
  expect(three.seen.most).toBeLessThanOrEqual(3);
  expect(limited.requests).toHaveLength(67);
});
