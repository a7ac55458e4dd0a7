import { describe, expect } from 'vitest';
import { publishMessages } from '@/lib/engine/publish/publish';
import { PRESETS } from '@/policy/presets';
import { seededRandom } from '@/policy/simulator/chance';
import { HOUR_MS } from '@/policy/time';
import { healthOf, tallyOf } from '@/test/support/deliveries';
import { test } from '@/test/support/world';

/** `a1` is a message with the key `a`, and `1` one without a key. They are published in one commit. */
async function publish(world, { appId }, names: string[] | string) {
  const all = typeof names === 'string' ? names.split(' ') : names;
  const drafts = all.map((name) => ({
    app: appId,
    eventType: 'a',
    payload: `"${name}"`,
    orderingKey: keyOf(name) || null,
  }));
  const messages = await publishMessages(world.ctx, drafts);
  return Object.fromEntries(all.map((name, index) => [name, messages[index].id]));
}

const keyOf = (name) => name.replace(/\d+$/, '');
const nameOf = ({ body }) => JSON.parse(body);
const received = (endpoint, from = 0) => endpoint.requests.slice(from).map(nameOf);
const ofKey = (names, key) => names.filter((name) => keyOf(name) === key);
const series = (key, count) => Array.from({ length: count }, (_, n) => key + n);
const failing =
  (...names) =>
  (request) =>
    names.includes(nameOf(request)) ? 500 : 200;
const ordered = (world, fields = {}) => world.endpoint({ ordered: true, policy: 'svix', ...fields });

async function deliveryOf(world, endpoint, id) {
  const [row] = (await world.succeed('GET', `/app/${endpoint.appId}/delivery?msg_id=${id}`)).data;
  return { ...row, path: `/app/${endpoint.appId}/delivery/${row.id}` };
}

async function underPolicy(world, changes, fields) {
  await world.succeed('PUT', '/policy/own', { ...PRESETS.svix, ...changes });
  return ordered(world, { policy: 'own', ...fields });
}

/** The line of `a` stands behind a retry, and is longer than a lane reads. */
async function stuck(world, count = 8) {
  const endpoint = await ordered(world, { maxConcurrency: 4, answers: failing('a0') });
  const ids = await publish(world, endpoint, series('a', count));
  await world.settle();
  return { endpoint, ids };
}

test('keys go side by side up to maxConcurrency, and messages without one share a line', async ({ world }) => {
  const endpoint = await ordered(world, { maxConcurrency: 3 });
  await publish(world, endpoint, 'w0');
  await world.settle();
  await endpoint.nextRequest();
  endpoint.answerWith('hang');
  const ids = await publish(world, endpoint, 'a0 a1 0 1 b0 c0');
  const out = [await endpoint.nextRequest(), await endpoint.nextRequest(), await endpoint.nextRequest()];
  expect(out.map(nameOf).sort()).toEqual(['0', 'a0', 'b0']);
  const states = {};
  for (const [name, id] of Object.entries(ids)) {
    const { inFlight, waitingFor } = await deliveryOf(world, endpoint, id);
    states[name] = inFlight ? 'out' : waitingFor;
  }
  expect(states).toEqual({ a0: 'out', a1: 'order', 0: 'out', 1: 'order', b0: 'out', c0: 'turn' });
  expect(endpoint.requests).toHaveLength(4);

  endpoint.answerWith(200);
  for (const { response } of out) response.end();
  await world.settle();
  expect(await tallyOf(world, endpoint)).toEqual({ succeeded: 7 });
});

test('3,000 messages behind a retry delay no other key, and are not read again', async ({ world }) => {
  const { endpoint, ids } = await stuck(world, 3000);
  const { db } = world.ctx;
  const [read, rowCounts] = [db.directSql, []];
  db.directSql = async (...query) => {
    const rows = await read.apply(db, query);
    rowCounts.push(rows.length);
    return rows;
  };
  const versions = () => db.sql(`select count(*), sum(xmin::text::bigint) from teslim.pending_delivery`);
  const before = await versions();
  await publish(world, endpoint, 'b0 0 b1');
  await world.settle();
  db.directSql = read;

  expect(received(endpoint).sort()).toEqual(['0', 'a0', 'b0', 'b1']);
  // The endpoint, the retry, its first follower, and the three.
  expect(Math.max(...rowCounts)).toBe(6);
  expect(await versions()).toEqual(before);
  expect(await world.succeed('GET', `${endpoint.path}/backlog`)).toMatchObject({
    due: { count: 2999 },
    heldBy: 'ordered',
    goneAt: (await deliveryOf(world, endpoint, ids.a0)).nextAttemptAt,
  });
});

describe('a line that stood behind a retry goes on in order', () => {
  const messagePath = ({ appId }, id) => `/app/${appId}/msg/${id}`;
  test.for([
    [
      'give up',
      async (world, endpoint, id) => world.succeed('POST', `${(await deliveryOf(world, endpoint, id)).path}/give-up`),
    ],
    ['erasure', (world, endpoint, id) => world.succeed('DELETE', `${messagePath(endpoint, id)}/content`)],
    ['its last attempt', (world) => world.advance('2d')],
  ])('after %s', async ([, end], { world }) => {
    const { endpoint, ids } = await stuck(world);
    await world.succeed('DELETE', `${messagePath(endpoint, ids.a1)}/content`);
    await world.settle();
    expect(received(endpoint)).toEqual(['a0']);
    await end(world, endpoint, ids.a0);
    await world.settle();
    expect(received(endpoint).filter((name) => name !== 'a0')).toEqual(series('a', 8).slice(2));
  });

  test('under another worker, though other keys have gone since', async ({ world }) => {
    const { endpoint } = await stuck(world);
    await world.advance('2s');
    await publish(world, endpoint, 'b0');
    await world.settle();
    await world.stopWorkers();
    await world.addWorker();
    endpoint.answerWith(200);
    await world.advance('8s');
    expect(received(endpoint)).toEqual(['a0', 'b0', ...series('a', 8)]);
  });
});

test('a resend stands outside the order, but never shares its key with another request', async ({ world }) => {
  const { endpoint, ids } = await stuck(world);
  const resend = (name) =>
    world.succeed('POST', `/app/${endpoint.appId}/msg/${ids[name]}/endpoint/${endpoint.id}/resend`);
  await resend('a5');
  await world.settle();
  expect(received(endpoint)).toEqual(['a0', 'a5']);

  endpoint.answerWith(['hang', 200]);
  await resend('a5');
  const [, , { response }] = [await endpoint.nextRequest(), await endpoint.nextRequest(), await endpoint.nextRequest()];
  await world.succeed('POST', `${endpoint.path}/retry-now`);
  await publish(world, endpoint, 'b0');
  expect(nameOf(await endpoint.nextRequest())).toBe('b0');
  response.end();
  await world.settle();
  expect(received(endpoint, 4).join(' ')).toBe('a0 a1 a2 a3 a4 a6 a7');
});

test('switching order off lets a line go, and switching it on again holds what is left', async ({ world }) => {
  const { endpoint } = await stuck(world);
  await world.succeed('PATCH', endpoint.path, { ordered: false });
  await world.settle();
  expect(await tallyOf(world, endpoint)).toEqual({ succeeded: 7, pending: 1 });
  expect(await world.ctx.db.sql('select has_followers from teslim.lane')).toEqual([{ has_followers: false }]);

  await world.succeed('PATCH', endpoint.path, { paused: true });
  await publish(world, endpoint, 'a8 b0');
  await world.succeed('PATCH', endpoint.path, { ordered: true, paused: false });
  await world.settle();
  endpoint.answerWith(200);
  await world.advance('10s');
  expect(received(endpoint, 8)).toEqual(['b0', 'a0', 'a8']);
});

test('disabling skips whole lines, and a recovery keeps the order within each key', async ({ world }) => {
  const { endpoint } = await stuck(world, 600);
  await world.succeed('PATCH', endpoint.path, { disabled: true });
  await publish(world, endpoint, series('b', 6));
  await world.settle();
  expect(await tallyOf(world, endpoint)).toEqual({ 'skipped disabled': 606 });

  endpoint.answerWith(failing('a9'));
  await world.succeed('PATCH', endpoint.path, { disabled: false });
  await world.succeed('POST', `${endpoint.path}/recover`);
  await world.settle();
  expect(ofKey(received(endpoint, 1), 'a')).toEqual(series('a', 10));
  expect(ofKey(received(endpoint, 1), 'b')).toEqual(series('b', 6));
});

describe('behind an open breaker', () => {
  const breaker = { consecutiveDead: 1, cooldown: '1m', maxCooldown: '1m' };
  async function opened(world, whileOpen, retry = {}) {
    const answers = (request) => (nameOf(request) === 'x0' ? 400 : 500);
    const changes = {
      permanent: ['400'],
      breaker: { ...breaker, whileOpen },
      retry: { waits: Array(9).fill('10s'), ...retry },
    };
    const endpoint = await underPolicy(world, changes, { maxConcurrency: 2, answers });
    await publish(world, endpoint, [...series('a', 6), ...series('b', 6)]);
    await world.settle();
    await publish(world, endpoint, 'x0');
    await world.settle();
    expect((await healthOf(world, endpoint)).state).toBe('open');
    return endpoint;
  }

  test('the probe is the first of a line, and a key that the receiver chokes on cannot take each one', async ({
    world,
  }) => {
    const endpoint = await opened(world, 'hold');
    await publish(world, endpoint, 'b6');
    endpoint.answerWith(failing('a0'));
    await world.advance('2m');
    expect(received(endpoint, 3).slice(0, 2)).toEqual(['a0', 'b0']);
    expect(ofKey(received(endpoint, 3), 'b')).toEqual(series('b', 7));
    expect(new Set(ofKey(received(endpoint), 'a'))).toEqual(new Set(['a0']));
  });

  test('what waits in line untried is skipped, if the policy skips', async ({ world }) => {
    const endpoint = await opened(world, 'skip');
    expect(await tallyOf(world, endpoint)).toEqual({ pending: 2, 'skipped open': 10, 'dead rejected': 1 });
  });

  test('what waits in line expires at its ceiling', async ({ world }) => {
    const endpoint = await opened(world, 'hold', { ceiling: '50s' });
    await world.advance('50s');
    expect(await tallyOf(world, endpoint)).toEqual({ 'dead expired': 12, 'dead rejected': 1 });
  });
});

test('a message that waits for the cap holds back its own key alone', async ({ world }) => {
  const cap = { maxDelay: '1m', classes: [{ name: 'few', types: ['a'], perMinute: 1 }] };
  const endpoint = await underPolicy(world, { cap }, { maxConcurrency: 1 });
  await publish(world, endpoint, 'a0 a1 a2');
  for (const name of ['a3', 'a4', 'b0'])
    await world.publish('free', {}, { orderingKey: keyOf(name), transformationsParams: { rawPayload: `"${name}"` } });
  await world.settle();
  expect(received(endpoint)).toEqual(['a0', 'b0']);
  await world.advance('1m');
  expect(received(endpoint, 2)).toEqual(['a1', 'a3', 'a4']);
});

test('a message that commits late, with an early time, goes after those that committed before it', async ({
  world,
}) => {
  const { endpoint } = await stuck(world);
  await world.stopWorkers();
  await publish(world, endpoint, 'a8');
  await world.ctx.db.sql(`update teslim.pending_delivery set due_at = $1 where seq = 9`, [
    new Date(world.clock.now() - HOUR_MS),
  ]);
  await world.addWorker();
  endpoint.answerWith(200);
  await world.advance('10s');
  expect(received(endpoint, 1)).toEqual(series('a', 9));
});

test.for([1, 2, 3])('order holds within each key under retries and lost workers (seed %i)', async (seed, { world }) => {
  const random = seededRandom(seed);
  const [chance, arrived, faults] = [seededRandom(-seed), new Set(), []];
  const endpoint = await underPolicy(world, { retry: { waits: Array(30).fill('1s') } }, { maxConcurrency: 1 + seed });
  endpoint.answerWith((request) => {
    const [name, key] = [nameOf(request), keyOf(nameOf(request))];
    const number = Number(name.slice(key.length));
    if (number > 0 && !arrived.has(key + (number - 1))) faults.push(`${name} came early`);
    if (chance() < 0.25) return 500;
    arrived.add(name);
    return 200;
  });
  await world.addWorker();

  const counts = { '': 0, a: 0, b: 0, c: 0 };
  for (let step = 0; step < 8; step++) {
    const keys = Array.from({ length: 8 }, () => ['', 'a', 'a', 'b', 'c'][Math.floor(random() * 5)]);
    await publish(
      world,
      endpoint,
      keys.map((key) => key + counts[key]++),
    );
    // As when a worker is buried: what it has out is recorded late, and another takes the lane.
    if (random() < 0.5) await world.ctx.db.sql('update teslim.lane set worker_id = null, woken = true');
    if (random() < 0.5) await world.advance('1s');
  }
  await world.advance('1m');
  expect(faults).toEqual([]);
  expect(await tallyOf(world, endpoint)).toEqual({ succeeded: 64 });
});
