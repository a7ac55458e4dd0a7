import { expect, vi } from 'vitest';
import { Refusal } from '@/lib/base/errors';
import { test } from '@/test/support/world';
import { addHook, ALLOW } from './fixture';

test('failMode decides a call that a fault of Teslim’s own cuts short, and the endpoint is not blamed', async ({
  world,
}) => {
  world.ctx.log.level = 'silent';
  const noSockets = Object.assign(new Error('connect EMFILE'), { code: 'EMFILE' });
  for (const [fault, fields, decision] of [
    [noSockets, { kind: 'gate', failMode: 'open' }, 'allow'],
    [new Refusal('process-stalled'), { kind: 'action', failMode: 'closed' }, 'deny'],
  ] as const) {
    const hook = await addHook(world, ALLOW, fields);
    const before = await hook.health();
    vi.spyOn(world.ctx.sender, 'post').mockRejectedValueOnce(fault);
    const answer = await hook.call();
    expect(answer).toMatchObject({ decision, source: 'failMode', reason: expect.stringContaining('fault of its own') });
    await expect
      .poll(async () => (await world.api('GET', `/app/${hook.endpoint.appId}/delivery/${answer.deliveryId}`)).body)
      .toMatchObject({
        skipReason: 'fault',
        attemptCount: 0,
        hookCall: { decision, notCalled: 'fault', probe: false },
      });
    expect(await hook.health()).toEqual(before);
    expect(await hook.call()).toMatchObject({ source: 'receiver' });
  }
  expect((await world.ctx.metrics.faults.get()).values).toContainEqual({ labels: { work: 'delivery' }, value: 2 });
});
