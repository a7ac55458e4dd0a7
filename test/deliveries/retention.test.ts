import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { DAY_MS } from '@/policy/time';
import { addChat } from '@/test/alerts/fixture';
import { run } from '@/test/support/command';
import { OPERATOR_KEY } from '@/test/support/context';
import { publishMany } from '@/test/support/deliveries';
import { seedDeliveries } from '@/test/support/seed';
import { test } from '@/test/support/world';
import { get, retain } from './calls';

async function pass(world, duration) {
  await world.jump(duration);
  await retain(world);
  await world.advance('5s');
}

describe('missed messages that outlast the retention', () => {
  test('are announced before the first is deleted, once, and are counted ever after', async ({ world }) => {
    const endpoint = await world.endpoint({ disabled: true });
    const healthy = await world.endpoint({ app: endpoint.appId });
    const chat = await addChat(world, endpoint.appId, 'slack', { triggers: ['disabled'] });
    const missed = async ({ path } = endpoint) => (await get(world, `${path}/missed`)).missed;
    await publishMany(world, endpoint, 3);
    await world.settle();
    await pass(world, '1d');
    await publishMany(world, endpoint, 2);
    await world.settle();

    await pass(world, '25d');
    expect(chat.texts()).toEqual([]);
    await pass(world, '25h');
    expect(chat.texts()).toEqual([expect.stringContaining('Missed messages will soon be deleted')]);
    expect(await missed()).toMatchObject({ count: 5, expired: 0 });
    await pass(world, '3d');
    expect(await missed()).toMatchObject({ count: 2, expired: 3 });
    await pass(world, '400d');
    expect(await missed()).toMatchObject({ count: 0, expired: 5 });
    expect(await missed(healthy)).toMatchObject({ count: 0, expired: 0 });
    expect(chat.texts()).toHaveLength(1);

    await publishMany(world, endpoint, 1);
    await world.settle();
    await pass(world, '28d');
    expect(chat.texts()).toHaveLength(2);
  });

  test('count once however often they failed, and not at all once recovered', async ({ world }) => {
    const endpoint = await world.endpoint({ policy: 'iletiniz', answers: 400 });
    const mended = await world.endpoint({ app: endpoint.appId, answers: [400, 200] });
    const chat = await addChat(world, endpoint.appId, 'slack', { triggers: ['disabled'] });
    await publishMany(world, endpoint, 1);
    await world.settle();
    await world.jump('1d');
    for (const { path } of [endpoint, mended]) await world.succeed('POST', `${path}/recover`, {});
    await world.settle();
    for (const duration of ['27d', '60h', '1d']) await pass(world, duration);
    expect((await get(world, `${endpoint.path}/missed`)).missed.expired).toBe(1);
    expect((await get(world, `${mended.path}/missed`)).missed.expired).toBe(0);
    expect(chat.texts()).toEqual([expect.stringContaining(endpoint.url)]);
  });

  test('do not include one that arrived before a copy of it was refused', async ({ world }) => {
    const endpoint = await world.endpoint({ policy: 'iletiniz', answers: [200, 400] });
    const { id } = await world.publish('order.created');
    await pass(world, '2d');
    await world.succeed('POST', `/app/${endpoint.appId}/msg/${id}/endpoint/${endpoint.id}/resend`);
    for (const duration of ['1s', '29d', '2d']) {
      await pass(world, duration);
      expect((await get(world, `${endpoint.path}/missed`)).missed).toMatchObject({ count: 0, expired: 0 });
    }
  });

  test('Resume says that a pause has become a disable, and Activate is the way back', async ({ world }) => {
    const endpoint = await world.endpoint({ paused: true });
    await publishMany(world, endpoint, 2);
    await world.advance('31d');
    const resumed = await world.api('PATCH', endpoint.path, { paused: false });
    expect(resumed).toMatchObject({ status: 409, body: { detail: expect.stringMatching(/disabled.*Activate/) } });
    await world.succeed('PATCH', endpoint.path, { paused: false, disabled: true, description: 'As it was read' });
    await world.succeed('POST', `${endpoint.path}/activate`);
    await world.succeed('POST', `${endpoint.path}/recover`, {});
    await world.settle();
    expect(endpoint.requests).toHaveLength(2);
  });
});

describe('the retention', () => {
  async function restart(world, retention?: number) {
    await world.stopWorkers();
    world.ctx.settings.retentionMs = retention && retention * DAY_MS;
    await world.addWorker();
  }
  const seed = async (world, endpoint, days, status?) =>
    seedDeliveries(world.ctx.db.sql, endpoint, { count: 2, from: world.clock.now() - days * DAY_MS, status });
  const stored = (world) => world.ctx.db.prisma.finishedDelivery.count();

  test('is the installation’s: unset keeps it, a longer one replaces it, and a shorter one stops the start', async ({
    world,
  }) => {
    const endpoint = await world.endpoint();
    await restart(world, 90);
    await seed(world, endpoint, 89);
    await seed(world, endpoint, 91);
    await restart(world);
    await retain(world);
    expect(await stored(world)).toBe(2);
    await expect(restart(world, 30)).rejects.toThrow(/is 30d.*keeps 90d.*`teslim admin set-retention 30d`/);
    await restart(world, 90);
  });

  test('is shortened by a command that says what will go', async ({ world }) => {
    const endpoint = await world.endpoint();
    const paused = await world.endpoint({ app: endpoint.appId, paused: true });
    await world.advance('8d');
    await Promise.all([seed(world, endpoint, 20), seed(world, endpoint, 10, 'dead'), seed(world, endpoint, 5)]);
    const set = (...args) => run(['admin', 'set-retention', ...args, '--url', world.url, '--key', OPERATOR_KEY]);

    expect(await set('7')).toMatchObject({ code: 1, stderr: expect.stringContaining('a number and a unit') });
    expect((await set('7d', '--dry-run')).stdout).toContain(
      'would delete 4 messages and 4 deliveries, 2 of which never',
    );
    await retain(world);
    expect(await stored(world)).toBe(6);
    expect((await set('7d')).stdout).toContain('7d, in place of 30d, is set');
    await retain(world);
    expect(await stored(world)).toBe(2);
    expect((await get(world, paused.path)).health.disabledReason).toBe('paused-too-long');
    await restart(world, 7);
  });

  test('keeps an edit in the history for as long as an attempt from before it', async ({ world }) => {
    const endpoint = await world.endpoint({ policy: 'svix', answers: 500 });
    await world.publish('order.created');
    await world.settle();
    await world.succeed('PATCH', endpoint.path, { url: `${endpoint.origin}/new` });
    await pass(world, '31d');
    expect((await get(world, `${endpoint.path}/history`)).data).toContainEqual(
      expect.objectContaining({ action: 'edited' }),
    );
  });

  test('deletes nothing after an upgrade that finds a longer history than it was told of', async ({ world }) => {
    const endpoint = await world.endpoint();
    await world.settle();
    await world.stopWorkers();
    await world.ctx.db.prisma.setting.delete({ where: { name: 'retention-ms' } });
    await seed(world, endpoint, 80);
    await restart(world);
    await retain(world);
    expect(await stored(world)).toBe(2);
    await expect(restart(world, 30)).rejects.toThrow('keeps at least 79d');
    await restart(world, 90);
    await pass(world, '11d');
    expect(await stored(world)).toBe(0);
  });
});

describe('a reader of the feed', () => {
  const read = (world, appId, iterator?, limit = 50) =>
    world.api('GET', `/app/${appId}/feed?limit=${limit}${iterator ? `&iterator=${iterator}` : ''}`);

  test('that has fallen behind the retention is told, and given an iterator to go on from', async ({ world }) => {
    const { id: appId } = await world.app();
    await publishMany(world, { appId }, 5);
    const [behind, caughtUp] = [(await read(world, appId, null, 2)).body, (await read(world, appId)).body];
    await pass(world, '31d');
    expect(await read(world, appId, behind.iterator)).toMatchObject({ status: 410, body: { missed: 3 } });
    expect((await read(world, appId, caughtUp.iterator)).body).toMatchObject({ data: [], done: true });
    const late = (await read(world, appId)).body;

    const { id } = await world.publish('order.created');
    const { body } = await read(world, appId, behind.iterator);
    expect(body).toMatchObject({ code: 'iterator_expired', missed: 3 });
    for (const { iterator } of [body, caughtUp, late])
      expect((await read(world, appId, iterator)).body.data).toMatchObject([{ id }]);
  });

  test('is told of exactly the messages that went after it began, in whatever order they go', async ({ world }) => {
    const numbers = fc.uniqueArray(fc.integer({ min: 1, max: 12 }), { maxLength: 4 });
    const story = fc.record({
      before: numbers,
      between: fc.array(numbers, { maxLength: 5 }),
      limit: fc.integer({ min: 1, max: 4 }),
    });
    await world.stopWorkers();
    const holds = async ({ before, between, limit }) => {
      const { id: appId } = await world.app();
      await publishMany(world, { appId }, 12);
      await world.jump('31d');
      const expire = (seqs) => world.ctx.db.prisma.message.deleteMany({ where: { appId, seq: { in: seqs } } });
      await expire(before);
      let [iterator, seen, missed] = [null, [], 0];
      for (let step = 0, done = false; !done && step < 30; step++) {
        const { body } = await read(world, appId, iterator, limit);
        ({ iterator, done } = body);
        seen = [...seen, ...(body.data ?? []).map(({ payload }) => payload.n)];
        missed += body.missed ?? 0;
        await expire(between[step] ?? []);
      }
      expect(seen).toEqual([...new Set(seen)].sort((a, b) => a - b));
      expect(seen.length + missed).toBe(12 - before.length);
    };
    await fc.assert(fc.asyncProperty(story, holds), { seed: 1, numRuns: 30 });
  });
});
