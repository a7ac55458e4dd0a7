import { expect, onTestFinished, vi } from 'vitest';
import { ScriptThread } from '@/lib/engine/send/scripts/thread';
import { PENDING_COUNTED } from '@/lib/insights/pending';
import { HOUR_MS, MINUTE_MS } from '@/policy/time';
import { get } from '@/test/deliveries/calls';
import { test } from '@/test/support/world';
import { deliver, scripted } from './fixture';

test('attempts that a script cancelled are counted for their endpoint and period', async ({ world }) => {
  const endpoint = await scripted(world, 'webhook.cancel = webhook.payload.n === 1');
  const stats = (query = '', { path } = endpoint) => get(world, `${path}/attempt-stats${query}`);
  await deliver(world, endpoint);
  await deliver(world, endpoint, '{"n":2}');
  await world.advance(HOUR_MS);
  const between = new Date(world.clock.now() - 30 * MINUTE_MS).toISOString();
  await deliver(world, endpoint);
  expect(await stats()).toEqual({ success: 1, fail: 0, canceled: 2 });
  expect(await stats(`?since=${between}`)).toEqual({ success: 0, fail: 0, canceled: 1 });
  expect(await stats(`?until=${between}`)).toEqual({ success: 1, fail: 0, canceled: 1 });
  expect(await stats('', await world.endpoint({ app: endpoint.appId }))).toMatchObject({ canceled: 0 });

  // Past what is counted, the table's statistics give the rest.
  await world.ctx.db.sql(`
    insert into teslim.finished_delivery
    select copy.* from teslim.finished_delivery d, generate_series(1, ${PENDING_COUNTED}) n,
      jsonb_populate_record(d, jsonb_build_object('id', md5(d.id::text || n), 'attempt_id', null)) copy
    where d.last_result = 'script-cancelled'`);
  await world.ctx.db.sql('analyze teslim.finished_delivery');
  expect((await stats()).canceled).toBeGreaterThan(1.5 * PENDING_COUNTED);
});

test('a delivery whose script gets no turn spends no attempt, and is sent once it gets one', async ({ world }) => {
  const endpoint = await scripted(world, 'webhook.payload = "shaped"');
  const { health } = await get(world, endpoint.path);
  world.ctx.log.level = 'silent';
  // What the queue answers once a call has waited out its timeout, which runs on the real clock.
  const busy = { fault: 'busy', message: '', line: null, tookMs: 0 } as const;
  const run = vi.spyOn(ScriptThread.prototype, 'run').mockResolvedValueOnce({ results: [busy] });
  onTestFinished(() => run.mockRestore());
  const delivery = await deliver(world, endpoint);
  expect(run).toHaveBeenCalledOnce();
  expect(delivery).toMatchObject({ status: 'pending', attemptCount: 0, attempts: [] });
  expect([endpoint.requests, (await get(world, endpoint.path)).health]).toEqual([[], health]);

  await world.advance(MINUTE_MS);
  await world.settle();
  expect(await get(world, delivery.path)).toMatchObject({ status: 'succeeded', attemptCount: 1 });
  expect(endpoint.requests.map(({ body }) => body)).toEqual(['"shaped"']);
});
