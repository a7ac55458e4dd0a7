import { expect, test } from 'vitest';
import { latest, minutesFromNow, publish } from '@/test/deliveries/calls';
import { APPLICATIONS_ON_NODE, hostOf } from '@/test/support/citus';
import { addPerson } from '@/test/support/people';
import { worldOnOwnCluster } from './own-cluster';

test("an application's lists, searches, edits and recoveries need no node but its own", async ({ skip }) => {
  const { citus, db, world } = await worldOnOwnCluster(skip);
  world.ctx.log.level = 'silent';

  // Citus sends a statement that names no shard to the first node, so that is the one to lose.
  const [lost, left] = citus.nodes;
  let app;
  while (!app) {
    await world.app();
    [app] = await db.sql(APPLICATIONS_ON_NODE, [hostOf(left.url)]);
  }
  const rejecting = await world.endpoint({ app, policy: 'iletiniz', answers: { status: 404, body: 'Unknown' } });
  const retrying = await world.endpoint({ app, ordered: true, answers: 500 });
  const since = minutesFromNow(world, -1);
  const msgId = await publish(world, rejecting, 'order.created', { eventId: 'order-1', tags: ['web'] });
  await world.settle();
  const dead = await latest(world, rejecting, 'status=dead');
  const pending = await latest(world, retrying, 'status=pending');
  const { as } = await addPerson(world, 'developer', { app });
  await world.stopWorkers();
  await lost.stop('SIGQUIT');

  async function call(method, path, body?, caller = as) {
    const answer = await world.api(method, path, body, caller);
    expect.soft(answer.status, `${method} ${path}: ${answer.text}`).toBeLessThan(300);
    return answer.body;
  }
  const inApp = `/app/${app.id}`;
  const lengths = {
    '/app?exclude_apps_with_disabled_endpoints=true': 1,
    '/delivery': 2,
    '/delivery?msg_id=order-1': 2,
    '/background-task': 0,
    [`${inApp}/delivery?missed=true`]: 1,
    [`${inApp}/delivery?q=order-1&attempt_code=404`]: 1,
    [`${inApp}/delivery?q=absent`]: 0,
    [`${inApp}/delivery?response_q=unknown`]: 1,
    [`${inApp}/msg?tag=web&event_types=order.created`]: 1,
    [`${inApp}/msg?tag=absent`]: 0,
    [`${inApp}/msg/${msgId}/fate`]: 2,
    [`${inApp}/msg/${msgId}/endpoint`]: 2,
    [`${inApp}/attempt/msg/${msgId}`]: 2,
    [`${inApp}/attempt/endpoint/${rejecting.id}`]: 1,
    [`${inApp}/attempt/endpoint/${rejecting.id}?status_code_class=200`]: 0,
    [`${inApp}/endpoint`]: 2,
    [`${rejecting.path}/msg`]: 1,
    [`${rejecting.path}/msg?status=0`]: 0,
  };
  for (const [path, length] of Object.entries(lengths))
    expect.soft((await call('GET', path)).data?.length, path).toBe(length);
  for (const path of [dead.path, pending.path, '/policy', `${inApp}/feed?start=oldest`]) await call('GET', path);
  for (const part of ['backlog', 'missed', 'history', `replayable?kind=bulk-replay&since=${since}`])
    await call('GET', `${retrying.path}/${part}`);
  await call('GET', `${retrying.path}/trace`, undefined, {});

  await call('POST', `${retrying.path}/retry-now`);
  await call('POST', `${pending.path}/give-up`);
  await call('POST', `${pending.path}/redeliver`);
  const { id: cancelled } = await call('POST', `${rejecting.path}/recover`);
  await call('POST', `${rejecting.path}/recovery/${cancelled}/cancel`);
  const { id: madeId } = await call('POST', `${inApp}/endpoint`, { url: rejecting.url });
  await call('PATCH', `${inApp}/endpoint/${madeId}`, { disabled: true });
  await call('DELETE', `${inApp}/endpoint/${madeId}`);

  rejecting.answerWith(200);
  await world.addWorker();
  for (const kind of ['recover', 'bulk-replay']) {
    const { id } = await call('POST', `${rejecting.path}/${kind}`, { since });
    // An operator's lookup by id alone finds it too.
    const progress = async () => (await world.api('GET', `/background-task/${id}`)).body;
    await expect.poll(progress).toMatchObject({ status: 'finished', data: { total: 1, succeeded: 1 } });
  }

  // Nothing that spans all applications passes for complete.
  for (const path of ['/delivery', '/background-task', '/background-task/rec_none'])
    expect((await world.api('GET', path)).status, path).toBe(503);
});
