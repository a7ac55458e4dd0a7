import { expect, onTestFinished, vi } from 'vitest';
import { allAttempts, deliveriesOf, tallyOf } from '@/test/support/deliveries';
import { notOnCluster } from '@/test/support/needs';
import { test } from '@/test/support/world';
import { addHook, ALLOW } from './fixture';

function spyOn({ ctx }, method) {
  const spy = vi.spyOn(ctx.db, method);
  onTestFinished(() => spy.mockRestore());
  return spy;
}

test('a gate at a healthy endpoint is one read and one write, and is stored as the recorder stores it', async ({
  world,
  skip,
}) => {
  notOnCluster(skip, 'there the recorder stores every call');
  const { endpoint, call, decisions } = await addHook(world, [ALLOW, 500, ALLOW]);
  await call();
  await world.stopWorkers();
  // These two change the endpoint's state, so they go through the recorder.
  await call();
  await call();
  await expect.poll(() => tallyOf(world, endpoint, 'hook')).toEqual({ succeeded: 2, 'dead exhausted': 1 });

  const [statements, transactions] = [spyOn(world, 'sql'), spyOn(world, 'sqlTransaction')];
  await call();
  expect([statements.mock.calls.length, transactions.mock.calls.length]).toEqual([2, 0]);

  await expect.poll(async () => (await decisions()).data).toHaveLength(4);
  const succeeded = (await deliveriesOf(world, endpoint, 'hook')).filter(({ status }) => status === 'succeeded');
  const rows = succeeded.map((row) => ({ ...row, id: null, messageId: null }));
  expect(rows).toEqual([rows[1], rows[1], rows[1]]);
  expect((await allAttempts(world)).map(({ number }) => number)).toEqual([1, 1, 1, 1]);
  expect(await world.ctx.db.sql('select sum(attempts)::int from teslim.counter')).toEqual([{ sum: 4 }]);
});

test('a call does not undo what happened to its endpoint while the request was out', async ({ world }) => {
  const { endpoint, call, health } = await addHook(world, 'hang');
  const calling = call();
  const { response } = await endpoint.nextRequest();
  await world.succeed('PATCH', endpoint.path, { paused: true });
  response.end(JSON.stringify(ALLOW.body));
  expect(await calling).toMatchObject({ decision: 'allow' });
  await expect.poll(() => tallyOf(world, endpoint, 'hook')).toEqual({ succeeded: 1 });
  expect(await health()).toMatchObject({ state: 'paused' });
  expect(await world.ctx.db.sql('select sum(attempts)::int from teslim.counter')).toEqual([{ sum: 1 }]);
});
