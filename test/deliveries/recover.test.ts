import { expect } from 'vitest';
import { publishMany } from '@/test/support/deliveries';
import { addGonePolicy } from '@/test/support/gone-policy';
import { test } from '@/test/support/world';
import { get, latest, list, minutesFromNow, publish, type World } from './calls';

async function missing(world: World, count: number, fields = {}) {
  const endpoint = await world.endpoint(fields);
  await world.succeed('PATCH', endpoint.path, { disabled: true });
  await publishMany(world, endpoint, count);
  await world.settle();
  await world.succeed('POST', `${endpoint.path}/activate`);
  await world.settle();
  return endpoint;
}

test('disable, publish, activate: the message shows as skipped, and Recover sends it', async ({ world }) => {
  const endpoint = await world.endpoint();
  await world.succeed('PATCH', endpoint.path, { disabled: true });
  const message = await publish(world, endpoint);
  await world.settle();
  expect((await world.api('POST', `${endpoint.path}/recover`)).status).toBe(409);
  await world.succeed('POST', `${endpoint.path}/activate`);
  await world.settle();
  const skipped = await latest(world, endpoint);
  expect(skipped).toMatchObject({ status: 'skipped', skipReason: 'disabled' });
  expect(endpoint.requests).toHaveLength(0);

  const { status, body } = await world.api('POST', `${endpoint.path}/recover`, { since: minutesFromNow(world, -1) });
  await world.settle();

  expect(status).toBe(202);
  expect(endpoint.requests.map(({ headers }) => headers['webhook-id'])).toEqual([message]);
  expect(await latest(world, endpoint)).toMatchObject({ origin: 'recover', sourceId: skipped.id });
  expect(await get(world, `/background-task/${body.id}`)).toMatchObject({
    status: 'finished',
    data: { total: 1, succeeded: 1 },
  });
  expect((await get(world, '/background-task?status=running')).data).toEqual([]);
  expect((await get(world, `${endpoint.path}/missed`)).missed).toEqual({ count: 0, exact: true, expired: 0 });
});

test('10,000 missed messages arrive once each, behind live traffic, with no hook, test or notice among them', async ({
  world,
}) => {
  const app = await world.app({ policy: await addGonePolicy(world) });
  const endpoint = await world.endpoint({ app: app.id, filterTypes: ['order.*', 'delivery.*'], answers: 410 });
  await world.succeed('PUT', `/app/${app.id}/hook/check`, { endpointId: endpoint.id, kind: 'gate', failMode: 'open' });
  await publish(world, endpoint);
  await world.settle();
  await world.succeed('POST', `/app/${app.id}/hook/check/call`, { payload: {} });
  await world.succeed('POST', `${endpoint.path}/test`);
  await publishMany(world, endpoint, 9999);
  await world.settle();
  const failedKinds = (await list(world, endpoint, 'kind=hook,test,notice&status=dead,skipped')).map(
    ({ kind }) => kind,
  );
  expect(new Set(failedKinds)).toEqual(new Set(['hook', 'test', 'notice']));
  endpoint.answerWith(200);
  await world.succeed('POST', `${endpoint.path}/activate`);
  await world.settle();
  endpoint.requests.length = 0;
  expect((await get(world, `${endpoint.path}/missed?up_to=20000`)).missed).toEqual({
    count: 10_000,
    exact: true,
    expired: 0,
  });

  // The recovery's requests are held, so the live message can only arrive by passing all of them.
  let release = () => {};
  const released = new Promise<number>((resolve) => (release = () => resolve(200)));
  endpoint.answerWith(({ headers }) => (headers['teslim-event-type'] === 'order.live' ? 200 : released));
  const { body: recovery } = await world.api('POST', `${endpoint.path}/recover`);
  const progress = () => get(world, `${endpoint.path}/recovery/${recovery.id}`);
  await expect.poll(async () => (await progress()).data.queued, { interval: 250 }).toBe(10_000);
  expect((await world.api('POST', `${endpoint.path}/recover`)).status).toBe(409);
  const live = await publish(world, endpoint, 'order.live');
  await expect.poll(async () => (await latest(world, endpoint, `msg_id=${live}`)).status).toBe('succeeded');
  expect(await progress()).toMatchObject({ status: 'running', data: { waiting: 10_000 } });
  release();
  await world.settle();

  const recovered = endpoint.requests.filter(({ headers }) => headers['webhook-id'] !== live);
  expect(recovered).toHaveLength(10_000);
  expect(new Set(recovered.map(({ headers }) => headers['webhook-id'])).size).toBe(10_000);
  expect(new Set(recovered.map(({ headers }) => headers['teslim-event-type']))).toEqual(new Set(['order.created']));
  expect(await progress()).toMatchObject({ status: 'finished', data: { total: 10_000, succeeded: 10_000 } });
});

test('Recover takes a filter, and a message only by its latest delivery', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'iletiniz', answers: 404 });
  const send = (name: string, type = 'order.created') => publish(world, endpoint, type, { payload: { name } });
  await send('early');
  await world.advance('1h');
  const since = minutesFromNow(world, 0);
  const [twice, mended, erased] = [await send('twice'), await send('mended'), await send('erased')];
  const invoice = await send('invoice', 'invoice.paid');
  await world.settle();
  const resend = async (id: string) => {
    await world.succeed('POST', `/app/${endpoint.appId}/msg/${id}/endpoint/${endpoint.id}/resend`);
    await world.settle();
  };
  await resend(twice);
  endpoint.answerWith(200);
  await resend(mended);
  await world.succeed('DELETE', `/app/${endpoint.appId}/msg/${erased}/content`);

  const count = async (query: string) => (await get(world, `${endpoint.path}/missed?${query}`)).missed.count;
  const counts = {
    '': 3,
    [`after=${since}`]: 2,
    [`before=${since}`]: 1,
    'event_types=invoice.paid': 1,
    'q=twice': 1,
    'status=skipped': 0,
    'status_code=4xx': 3,
  };
  for (const [query, expected] of Object.entries(counts)) expect(await count(query), query).toBe(expected);

  endpoint.requests.length = 0;
  await world.succeed('POST', `${endpoint.path}/recover`, { since, statusCodes: ['404'] });
  await world.settle();
  expect(endpoint.requests.map(({ headers }) => headers['webhook-id']).sort()).toEqual([twice, invoice].sort());
  expect(
    (await world.api('POST', `${endpoint.path}/recover`, { since, until: minutesFromNow(world, -5) })).status,
  ).toBe(422);
});

test('a cancelled recovery sends no more, and what it had not tried is missed again', async ({ world }) => {
  const endpoint = await missing(world, 600, { throttleRate: 10 });
  const { body } = await world.api('POST', `${endpoint.path}/recover`);
  await world.settle();
  expect((await get(world, `/app/${endpoint.appId}/overview`)).endpoints[0].recoveryId).toBe(body.id);

  const cancelled = await world.api('POST', `${endpoint.path}/recovery/${body.id}/cancel`);
  await world.advance('1m');

  expect(cancelled.body).toMatchObject({ status: 'finished', data: { cancelled: true, succeeded: 10, failed: 590 } });
  expect(endpoint.requests).toHaveLength(10);
  expect((await get(world, `${endpoint.path}/missed`)).missed.count).toBe(590);
  expect((await world.api('POST', `${endpoint.path}/recover`)).status).toBe(202);
});

test('an operator recovers everywhere, and activates only what a policy disabled', async ({ world }) => {
  const enabled = await missing(world, 2);
  const gone = await world.endpoint({ policy: await addGonePolicy(world), answers: [410, 200] });
  const switchedOff = await world.endpoint({ app: gone.appId, disabled: true });
  await world.endpoint({ app: gone.appId });
  await publish(world, gone);
  await world.settle();
  const recoverAll = async (activate: boolean) => {
    const { body } = await world.api('POST', '/admin/recover', { since: minutesFromNow(world, -1), activate });
    await world.settle();
    return body.data.map((row: Record<string, unknown>) => [row.endpointId, row.outcome, row.total]);
  };

  const stillOff = [switchedOff.id, 'disabled', 1];
  expect(await recoverAll(false)).toEqual([[enabled.id, 'started', 2], [gone.id, 'disabled', 1], stillOff]);
  expect(await recoverAll(true)).toEqual([[gone.id, 'started', 1], stillOff]);
  expect([enabled, gone, switchedOff].map(({ requests }) => requests.length)).toEqual([2, 2, 0]);
});
