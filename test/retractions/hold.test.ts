import { expect } from 'vitest';
import { PRESETS } from '@/policy/presets';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { deliveriesOf, idsIn, retract } from './calls';

const REASON = { reason: 'A bad deploy' };

test('a hold over all stops messages, also to an application made under it, until it is released', async ({
  world,
}) => {
  const before = await world.endpoint({ throttleRate: 1 });
  await world.publish('order.created');
  await world.settle();
  before.requests.length = 0;
  expect(await world.succeed('PUT', '/hold', REASON)).toMatchObject({ held: true, scope: 'all', ...REASON });
  const after = await world.endpoint();
  for (const { appId } of [before, after]) await world.publish('order.created', {}, { app: appId });
  await world.advance('1h');
  expect([...before.requests, ...after.requests]).toEqual([]);
  expect(await deliveriesOf(world, after)).toMatchObject([{ waitingFor: 'hold', nextAttemptAt: null }]);
  for (let n = 0; n < 19; n++) await world.publish('order.created', {}, { app: before.appId });
  expect(await world.succeed('GET', `${before.path}/backlog`)).toMatchObject({ heldBy: null, goneAt: null });
  expect(await world.succeed('POST', `${after.path}/retry-now`)).toMatchObject({ waitingFor: 'hold' });

  await world.succeed('DELETE', '/hold');
  await world.advance('1m');
  expect([before.requests.length, after.requests.length]).toEqual([20, 1]);
  expect(await world.succeed('GET', '/hold')).toMatchObject({ held: false, reason: null });
  expect(await world.ctx.db.prisma.hold.count()).toBe(0);
});

test('an application’s hold is its own, outlasts the one over all, and only an operator lifts it', async ({
  world,
}) => {
  const [held, other] = [await world.endpoint(), await world.endpoint()];
  const path = `/app/${held.appId}/hold`;
  await world.succeed('PUT', path, REASON);
  await world.succeed('PUT', '/hold', { reason: 'Everyone' });
  for (const { appId } of [held, other]) await world.publish('order.created', {}, { app: appId });
  await world.succeed('DELETE', '/hold');
  const { as } = await addPerson(world, 'developer', { app: { id: held.appId } });
  expect((await world.api('GET', path, undefined, as)).body).toMatchObject({ scope: 'application', ...REASON });
  expect((await world.api('DELETE', path, undefined, as)).status).toBe(403);
  for (const paused of [true, false]) await world.api('PATCH', held.path, { paused }, as);
  await world.api('POST', `${held.path}/activate`, {}, as);
  await world.settle();
  expect([held.requests.length, other.requests.length]).toEqual([0, 1]);
  expect((await world.succeed('GET', '/hold/application')).data).toMatchObject([{ appId: held.appId, ...REASON }]);

  await world.succeed('DELETE', path);
  await world.settle();
  expect(held.requests).toHaveLength(1);
  expect((await world.api('PUT', path, { reason: '  ' })).status).toBe(422);
});

test('a release reaches every lane, past one page of them', async ({ world }) => {
  const { appId, id, requests } = await world.endpoint();
  await world.succeed('PUT', '/hold', REASON);
  await world.publish('order.created');
  await world.settle();
  // Idle endpoints, whose ids sort before its own.
  await world.ctx.db.sql(
    `insert into teslim.endpoint select (jsonb_populate_record(e, jsonb_build_object('id', 'ep_00' || n))).*
     from teslim.endpoint e, generate_series(1, 600) as n where app_id = $1 and id = $2`,
    [appId, id],
  );
  await world.succeed('DELETE', '/hold');
  await world.settle();
  expect(requests).toHaveLength(1);
});

test('under a hold longer than the retention, ceilings and openFor stand still, and nothing is disabled or alerted', async ({
  world,
}) => {
  const breaker = { ...PRESETS.restomenum.breaker, whileOpen: 'skip', consecutiveDead: 1 };
  await world.succeed('PUT', '/policy/strict', {
    ...PRESETS.restomenum,
    breaker,
    permanent: ['400'],
    notices: undefined,
  });
  const open = await world.endpoint({ policy: 'strict', answers: 400 });
  await world.publish('order.created');
  const failing = await world.endpoint({ answers: [500, 200] });
  await world.publish('order.created');
  const healthy = await world.endpoint();
  await world.settle();
  const alerts = await world.endpoint();
  await world.succeed('POST', '/alert-channel', {
    kind: 'slack',
    url: alerts.url,
    triggers: ['failing', 'behind', 'disabled', 'dead'],
  });

  await world.succeed('PUT', '/hold', REASON);
  for (const { appId } of [open, healthy]) await world.publish('order.created', {}, { app: appId });
  await world.advance('40d');
  await world.workers[0].sweep();
  await world.settle();
  expect((await world.succeed('GET', open.path)).health).toMatchObject({
    state: 'open',
    disablesAt: null,
    nextProbeAt: null,
  });
  expect(await deliveriesOf(world, open, '?status=pending')).toMatchObject([{ waitingFor: 'hold' }]);
  expect([open, failing, healthy].map(({ requests }) => requests.length)).toEqual([1, 1, 0]);

  open.answerWith(200);
  await world.stopWorkers();
  await world.succeed('DELETE', '/hold');
  const { disablesAt } = (await world.succeed('GET', open.path)).health;
  expect(disablesAt).toBe(new Date(world.clock.now() + 72 * 3_600_000).toISOString());
  await world.addWorker();
  await world.advance('20m');
  expect([open, failing, healthy].map(({ requests }) => requests.length)).toEqual([2, 2, 1]);
  // But for the retention's warning about the message that was rejected before the hold.
  expect(alerts.requests.map(({ body }) => body).filter((body) => !body.includes('soon be deleted'))).toEqual([]);
});

test('tests, hooks and notices go under a hold, also behind a redelivery that waits', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'restomenum', maxConcurrency: 1 });
  const { appId } = endpoint;
  await world.succeed('PUT', `/app/${appId}/hook/accept`, {
    endpointId: endpoint.id,
    kind: 'action',
    failMode: 'open',
  });
  const { id } = await world.publish('order.created');
  await world.settle();
  await world.succeed('PUT', '/hold', REASON);
  const again = await world.succeed('POST', `/app/${appId}/msg/${id}/endpoint/${endpoint.id}/resend`);
  expect(again.waitingFor).toBe('hold');
  await world.advance('1s');

  await world.succeed('POST', `${endpoint.path}/test`, { eventType: 'tested' });
  await world.succeed('POST', `/app/${appId}/hook/accept/call`, { payload: {} });
  const other = await world.endpoint({ app: appId });
  await world.succeed('PATCH', other.path, { disabled: true });
  await world.succeed('POST', `${other.path}/activate`);
  await world.settle();
  const types = endpoint.requests.map(({ headers }) => headers['teslim-event-type']);
  expect(types).toEqual(['order.created', 'tested', 'accept', 'delivery.restored']);
  expect(idsIn(endpoint).filter((each) => each === id)).toHaveLength(1);
});

test('under a hold the feed gives nothing, and its readers then go on from where they were', async ({ world }) => {
  const path = `/app/${(await world.app()).id}/feed`;
  const ids = [(await world.publish('a')).id, (await world.publish('a')).id];
  const first = await world.succeed('GET', `${path}?limit=1`);
  await world.succeed('PUT', '/hold', REASON);
  ids.push((await world.publish('a')).id);
  const old = await world.succeed('GET', `${path}?iterator=${first.iterator}`);
  const fresh = await world.succeed('GET', path);
  expect([old, fresh]).toMatchObject(Array(2).fill({ data: [], done: true }));

  await world.succeed('DELETE', '/hold');
  const after = async ({ iterator }) =>
    (await world.succeed('GET', `${path}?iterator=${iterator}`)).data.map(({ id }) => id);
  expect([await after(old), await after(fresh)]).toEqual([ids.slice(1), ids]);
});

test('operational webhooks go under a hold over all, and no retraction takes them back', async ({ world }) => {
  const listener = await world.endpoint({ answers: [500, 200] });
  await world.succeed('POST', '/operational-webhook/endpoint', {
    url: listener.url,
    filterTypes: ['endpoint.created'],
  });
  await world.succeed('PUT', '/hold', REASON);
  await world.endpoint();
  await world.settle();
  expect(await retract(world, { since: new Date(0) })).toMatchObject({ matched: 0 });
  await world.advance('1h');
  expect(listener.requests).toHaveLength(2);
});
