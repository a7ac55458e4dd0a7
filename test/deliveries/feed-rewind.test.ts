import { expect } from 'vitest';
import { test } from '@/test/support/world';

const read = (world, app, query = '') => world.api('GET', `/app/${app.id}/feed?${query}`);
const typesOf = ({ body }) => body.data.map(({ eventType }) => eventType);

async function publishAll(world, ...types) {
  for (const type of types) {
    await world.jump('5m');
    await world.publish(type, {}, { eventId: type });
  }
}

/** Leaves what a replica has that got no further than this number. */
async function rewindTo({ ctx }, seq) {
  await ctx.db.sql('delete from teslim.message where seq > $1', [seq]);
  await ctx.db.sql('update teslim.numbering set last_seq = $1', [seq]);
}

test.for([
  ['no new message', []],
  ['fewer new messages than it lost', ['x']],
  ['more new messages than it lost', ['x', 'y', 'z']],
  ['the same event at the same number', ['x', 'd', 'z']],
] as const)(
  'a reader ahead of a database that went back and has %s is told, and skips none',
  async ([, later], { world }) => {
    const app = await world.app();
    await publishAll(world, 'a', 'b', 'c', 'd');
    const readers = [await read(world, app), await read(world, app, 'start=now')];
    const behind = await read(world, app, 'limit=2');
    await rewindTo(world, 2);
    await publishAll(world, ...later);

    for (const { body } of readers) {
      const told = await read(world, app, `iterator=${body.iterator}`);
      expect(told).toMatchObject({ status: 410, body: { code: 'iterator_expired', missed: 0 } });
      expect(told.body.detail).toContain('The database has gone back');
      expect(typesOf(await read(world, app, `iterator=${told.body.iterator}`))).toEqual(later);
    }
    expect(typesOf(await read(world, app, `iterator=${behind.body.iterator}`))).toEqual(later);
  },
);

test('a reader that began after the last message had been deleted is told too', async ({ world }) => {
  const app = await world.app();
  await publishAll(world, 'a', 'b');
  await world.ctx.db.sql('delete from teslim.message');
  const { body } = await read(world, app, 'start=now');
  await rewindTo(world, 0);
  await publishAll(world, 'x', 'y', 'z');
  const told = await read(world, app, `iterator=${body.iterator}`);
  expect(told.status).toBe(410);
  expect(typesOf(await read(world, app, `iterator=${told.body.iterator}`))).toEqual(['x', 'y', 'z']);
});

test('an iterator of release 0.1 goes on, and is guarded from its next page', async ({ world }) => {
  const app = await world.app();
  await publishAll(world, 'a', 'b');
  expect(typesOf(await read(world, app, `iterator=${app.id}.1`))).toEqual(['b']);
  const { body } = await read(world, app, `iterator=${app.id}.2`);
  await rewindTo(world, 1);
  await publishAll(world, 'x');
  expect((await read(world, app, `iterator=${body.iterator}`)).status).toBe(410);
});
