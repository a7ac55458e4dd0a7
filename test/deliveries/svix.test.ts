import { expect } from 'vitest';
import { SDKS, svixOf } from '@/test/api/requests';
import { test } from '@/test/support/world';
import { publish } from './calls';

test.for(SDKS)('svix $version reads attempts, resends, recovers and erases', async ({ sdk }, { world }) => {
  const { messageAttempt, message, backgroundTask, endpoint: endpoints } = svixOf(sdk, world);
  const endpoint = await world.endpoint({ policy: 'iletiniz', answers: { status: 404, body: 'no such page' } });
  const { appId, id } = endpoint;
  const since = new Date(world.ctx.clock.now());
  const rejected = await publish(world, endpoint, 'first', { tags: ['vip'] });
  await world.advance('1m');
  endpoint.answerWith('reset');
  const retrying = await publish(world, endpoint, 'second');
  await world.settle();
  endpoint.answerWith(200);

  const attempts = async (options = {}) => (await messageAttempt.listByEndpoint(appId, id, options)).data;
  const [cut, first] = await attempts({ withMsg: true, withContent: true });
  expect(cut).toMatchObject({ msgId: retrying, responseStatusCode: 0, status: 2, msg: { payload: { n: 1 } } });
  expect(first).toMatchObject({
    response: 'no such page',
    responseStatusCode: 404,
    statusText: 'fail',
    triggerType: 0,
    timestamp: since,
  });
  for (const options of [
    { statusCodeClass: 400 },
    { tag: 'vip' },
    { eventTypes: ['first'] },
    { before: cut?.timestamp },
  ]) {
    expect((await attempts(options)).map((attempt) => attempt.id)).toEqual([first?.id]);
  }
  expect(await attempts({ status: 0 })).toEqual([]);
  expect((await messageAttempt.listAttemptedDestinations(appId, retrying)).data).toMatchObject([
    { id, url: endpoint.url, statusText: 'sending', nextAttempt: expect.any(Date) },
  ]);
  expect((await messageAttempt.listAttemptedMessages(appId, id, { status: 2 })).data).toMatchObject([{ id: rejected }]);

  const task = await endpoints.recover(appId, id, { since });
  await world.advance('1m');
  expect(task).toMatchObject({ task: 'endpoint.recover', status: 'running' });
  expect(await backgroundTask.get(task.id)).toMatchObject({ status: 'finished', data: { succeeded: 1 } });
  expect((await backgroundTask.list()).data).toMatchObject([{ id: task.id }]);

  await messageAttempt.resend(appId, rejected, id);
  await world.settle();
  expect((await messageAttempt.listByMsg(appId, rejected)).data.map((each) => [each.status, each.triggerType])).toEqual(
    [
      [0, 1],
      [0, 1],
      [2, 0],
    ],
  );
  expect((await messageAttempt.listAttemptedMessages(appId, id)).data).toMatchObject([
    { id: rejected, status: 0 },
    { id: retrying, status: 0 },
  ]);
  expect(await endpoints.getStats(appId, id)).toEqual({ success: 3, fail: 1, pending: 0, sending: 0, canceled: 0 });

  await messageAttempt.expungeContent(appId, rejected, first?.id ?? '');
  expect(await messageAttempt.get(appId, rejected, first?.id ?? '')).toMatchObject({
    response: '',
    responseStatusCode: 404,
  });
  await message.expungeContent(appId, rejected);
  expect((await message.get(appId, rejected, { withContent: true })).payload).toEqual({ expired: true });
});
