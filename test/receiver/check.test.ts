import { createHmac } from 'node:crypto';
import { verify as verifyGitHub } from '@octokit/webhooks-methods';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { Webhook as SvixWebhook } from 'svix';
import { expect, test as plainTest } from 'vitest';
import { createSender } from '@/lib/engine/send/sender';
import { CHECK_NAMES, FINDINGS, trialPayloads } from '@/policy/receiver-check';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { TEXTS } from '@/text/portal';

function passes(verify) {
  try {
    verify();
    return true;
  } catch {
    return false;
  }
}

const verifies = (secret, { body, headers }) => passes(() => new Webhook(secret).verify(body, headers));

function hasSignature(secret, { body, headers }) {
  const mac = createHmac('sha256', Buffer.from(secret.slice('whsec_'.length), 'base64'));
  const signature = mac.update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`).digest('base64');
  return headers['webhook-signature'] === `v1,${signature}`;
}

/** An endpoint whose receiver is right, but for the habits that are given. */
async function receiver(world, habits = {}, fields = {}) {
  const { isGenuine = verifies, refusal = 401, duplicate = 200, success = 200, workMs = () => 0, before } = habits;
  const endpoint = await world.endpoint(fields);
  const seen = new Set();
  endpoint.answerWith(async (request) => {
    const early = before?.(endpoint.requests.length);
    if (early) return early;
    if (!(await isGenuine(endpoint.secret, request))) return refusal;
    if (seen.has(request.headers['webhook-id'])) return duplicate;
    seen.add(request.headers['webhook-id']);
    await world.jump(workMs(seen.size));
    return success;
  });
  return endpoint;
}

/** The checks that failed, each with its reason and status. */
async function failuresOf(world, { path }, body?) {
  const { passed, checks } = await world.succeed('POST', `${path}/check`, body);
  expect(checks.map(({ name }) => name)).toEqual(CHECK_NAMES);
  const failed = checks.filter((check) => !check.passed);
  expect(passed).toBe(failed.length === 0);
  for (const { reason, advice } of checks) expect(advice).toBe(reason && TEXTS.en.receiver.check.advice[reason]);
  return Object.fromEntries(failed.map(({ name, reason, statusCode }) => [name, `${reason} ${statusCode}`]));
}

const [BYTES, SIGNATURE, TIMESTAMP, DUPLICATE, TIME] = CHECK_NAMES;
const UNTRIED = Object.fromEntries(CHECK_NAMES.map((name) => [name, 'not-tried null']));
const both = (failure) => ({ [SIGNATURE]: failure, [TIMESTAMP]: failure });

const rewritten = (write) => (secret, request) =>
  verifies(secret, { ...request, body: write(JSON.parse(request.body)) });

const RECEIVERS = {
  'is right': [{}, {}],
  'refuses with 400': [{ refusal: 400 }, {}],
  'is slow only from a cold start': [{ workMs: (count) => (count === 1 ? 4000 : 50) }, {}],
  'skips the signature': [
    { isGenuine: () => true },
    { [SIGNATURE]: 'skips-signature 200', [TIMESTAMP]: 'ignores-timestamp 200' },
  ],
  'answers a forgery with a 2xx that is no success': [
    { refusal: 202 },
    { [SIGNATURE]: 'skips-signature 202', [TIMESTAMP]: 'ignores-timestamp 202' },
    { policy: 'muditapos' },
  ],
  'verifies JSON written again': [{ isGenuine: rewritten(JSON.stringify) }, { [BYTES]: 'rewrites-body 401' }],
  'verifies JSON written again with spaces': [
    { isGenuine: rewritten((value) => JSON.stringify(value, null, 1)) },
    { ...UNTRIED, [BYTES]: 'refuses-genuine 401' },
  ],
  'ignores the timestamp': [{ isGenuine: hasSignature }, { [TIMESTAMP]: 'ignores-timestamp 200' }],
  'answers 409 to a duplicate': [{ duplicate: 409 }, { [DUPLICATE]: 'refuses-duplicate 409' }],
  'answers 500 to a duplicate': [{ duplicate: 500 }, { [DUPLICATE]: 'refuses-duplicate 500' }],
  'works before it answers': [{ workMs: () => 1500 }, { [TIME]: 'works-first 200' }],
  'throws on a bad signature': [{ refusal: 500 }, both('unclear-refusal 500')],
  'hangs up on a bad signature': [{ refusal: 'reset' }, both('no-answer null')],
  'refuses everything': [{ isGenuine: () => false }, { ...UNTRIED, [BYTES]: 'refuses-genuine 401' }],
  'has a CSRF check': [{ before: () => 419 }, { ...UNTRIED, [BYTES]: 'not-accepted 419' }],
  'refuses everything after one message': [
    { before: (count) => count > 1 && 403 },
    { ...both('unproven 403'), [BYTES]: 'stopped-accepting 403', [DUPLICATE]: 'stopped-accepting 403' },
  ],
  'limits its rate for a moment, and verifies nothing': [
    { isGenuine: () => true, before: (count) => [4, 5].includes(count) && 429 },
    both('unclear-refusal 429'),
  ],
};

test.for(Object.entries(RECEIVERS))('a receiver that %s is judged so', async ([, row], { world }) => {
  const [habits, failures, fields] = row;
  expect(await failuresOf(world, await receiver(world, habits, fields))).toEqual(failures);
});

test('a receiver that is down passes nothing, and one that hangs is waited for once', async ({ world }) => {
  const down = await world.endpoint();
  await down.close();
  expect(await failuresOf(world, down)).toEqual({ ...UNTRIED, [BYTES]: 'no-answer null' });

  const hanging = await world.endpoint({ answers: [200, 'hang'] });
  const checking = failuresOf(world, hanging);
  await hanging.nextRequest();
  await hanging.nextRequest();
  await world.jump('2m');
  expect(await checking).toEqual({ ...UNTRIED, [BYTES]: 'no-answer null', [TIME]: 'timed-out null' });
  expect(hanging.requests).toHaveLength(2);
});

test.for(['envelope', 'payload', 'svix'])(
  'it works in the %s format, and during a rotation',
  async (format, { world }) => {
    const ofSvix = (secret, { body, headers }) => {
      const own = Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('svix-')));
      return passes(() => new SvixWebhook(secret).verify(body, own));
    };
    const right = await receiver(world, format === 'svix' ? { isGenuine: ofSvix } : {}, { format });
    await world.succeed('POST', `${right.path}/secret/rotate`, {});
    expect(await failuresOf(world, right)).toEqual({});
    for (const { headers } of right.requests) expect(headers['webhook-signature'].split(' ')).toHaveLength(2);
    const [first, , again] = right.requests;
    expect([again.body, again.headers['webhook-id']]).toEqual([first.body, first.headers['webhook-id']]);

    const rewriting = await receiver(world, { isGenuine: rewritten(JSON.stringify) }, { format });
    expect(await failuresOf(world, rewriting)).toEqual({ [BYTES]: 'rewrites-body 401' });
  },
);

test('a receiver that reads only the extra signature is checked by that one', async ({ world }) => {
  const secret = 'their old secret';
  const design = (header, signed, value) => ({ extraSignature: { header, secret, signed, value, encoding: 'hex' } });
  const stripe = await receiver(
    world,
    {
      isGenuine: (_, { body, headers }) =>
        passes(() => Stripe.webhooks.constructEvent(body, headers['stripe-signature'], secret)),
    },
    design('Stripe-Signature', '{timestamp}.{body}', 't={timestamp},v1={signature}'),
  );
  expect(await failuresOf(world, stripe)).toEqual({});

  const gitHub = await receiver(
    world,
    { isGenuine: (_, { body, headers }) => verifyGitHub(secret, body, headers['x-hub-signature-256']) },
    design('X-Hub-Signature-256', '{body}', 'sha256={signature}'),
  );
  expect(await failuresOf(world, gitHub)).toEqual({ [TIMESTAMP]: 'timestamp-unsigned 200' });
});

test('it sends the example of a type as tests, with the endpoint’s own headers', async ({ world }) => {
  await world.succeed('PUT', '/event-type/order.paid', {
    description: '',
    schemas: { 1: { examples: [{ total: 7 }] } },
  });
  const endpoint = await receiver(world, {}, { headers: { 'x-api-key': 'let me in' } });
  expect(await failuresOf(world, endpoint, { eventType: 'order.paid' })).toEqual({});
  expect(endpoint.requests).toHaveLength(6);
  for (const { headers, body } of endpoint.requests) {
    expect(headers).toMatchObject({ 'teslim-test': 'true', 'x-api-key': 'let me in' });
    expect(JSON.parse(body)).toMatchObject({ type: 'order.paid', data: { total: 7 } });
  }
});

test('it counts for health in neither direction, and logs nothing', async ({ world }) => {
  const sick = await world.endpoint({ answers: 500 });
  await world.publish('order.created');
  await world.advance('20m');
  const well = await world.endpoint({ app: sick.appId });
  await world.succeed('POST', `${well.path}/test`);
  const look = () =>
    Promise.all([sick.path, well.path, `/app/${sick.appId}/delivery`].map((path) => world.succeed('GET', path)));
  const before = await look();
  expect(before[0].health.state).not.toBe('healthy');

  sick.answerWith(200);
  well.answerWith([200, 410]);
  for (const endpoint of [sick, well]) await failuresOf(world, endpoint);
  await world.settle();
  expect(await look()).toEqual(before);
});

test('it takes one of a developer’s sends for each request, and is not for read-only access', async ({ world }) => {
  const endpoint = await receiver(world);
  const app = { id: endpoint.appId };
  const [developer, viewer] = [
    await addPerson(world, 'developer', { app }),
    await addPerson(world, 'read-only', { app }),
  ];
  const check = async ({ as }) => (await world.api('POST', `${endpoint.path}/check`, {}, as)).status;
  expect(await check(viewer)).toBe(403);
  for (let count = 0; count < 10; count++) expect(await check(developer)).toBe(200);
  expect(await check(developer)).toBe(429);
  expect(endpoint.requests).toHaveLength(60);
});

test('it goes to no address that the guard refuses', async ({ world }) => {
  const endpoint = await world.endpoint();
  await world.succeed('PATCH', endpoint.path, { url: endpoint.url.replace('127.0.0.1', 'shop.test') });
  await world.ctx.sender.close();
  world.ctx.sender = createSender({ clock: world.clock, allowNetworks: [], lookup: async () => ['127.0.0.1'] });
  const { checks } = await world.succeed('POST', `${endpoint.path}/check`);
  expect(checks[0]).toMatchObject({ passed: false, error: 'blocked' });
  expect(endpoint.requests).toEqual([]);
});

plainTest.for(['{}', '[]', '{ "a": [1, {"b": "ç"}] }', '[1, 2]', '"text"', 'null'])(
  'of the example %s, only the plain payload survives being written again',
  (example) => {
    const { plain, unusual } = trialPayloads(example);
    expect(JSON.stringify(JSON.parse(plain))).toBe(plain);
    expect(JSON.stringify(JSON.parse(unusual))).not.toBe(unusual);
    expect(JSON.parse(unusual)).toMatchObject(JSON.parse(plain));
  },
);

plainTest('each finding has its advice', () => {
  expect(Object.keys(TEXTS.en.receiver.check.advice)).toEqual(FINDINGS);
});
