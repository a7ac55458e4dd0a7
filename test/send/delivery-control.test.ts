import { expect } from 'vitest';
import { contractOf } from '@/policy/contract/contract';
import { markdownOf } from '@/policy/contract/markdown';
import { PRESETS } from '@/policy/presets';
import { compilePolicy } from '@/policy/schema';
import { settingOfTrace } from '@/policy/simulator/replay';
import { scenarioOfAtMost } from '@/policy/simulator/scenario';
import { resultOfRun, settingOf } from '@/policy/simulator/simulate';
import { healthOf, tallyOf } from '@/test/support/deliveries';
import { test } from '@/test/support/world';

const asking = (status, word) => ({ status, headers: { 'Webhook-Delivery': word } });

test.for([
  ['svix', 500, 'abort-message', { 'dead rejected': 1, succeeded: 1 }, null],
  ['svix', 200, 'abort-message', { succeeded: 2 }, null],
  ['svix', 500, 'Disable', { 'skipped disabled': 2 }, 'asked'],
  ['svix', 200, 'disable', { succeeded: 1, 'skipped disabled': 1 }, 'asked'],
  ['svix', 500, 'later', { succeeded: 2 }, null],
  ['standard', 500, 'abort-message', { succeeded: 2 }, null],
  ['standard', 500, 'disable', { succeeded: 2 }, null],
])('under %s, a %i with webhook-delivery: %s', async ([policy, status, word, tally, disabledReason], { world }) => {
  const endpoint = await world.endpoint({ policy, answers: [asking(status, word), 200] });
  for (let count = 0; count < 2; count++) {
    await world.publish('order.created');
    await world.advance('1m');
  }
  expect(await tallyOf(world, endpoint)).toEqual(tally);
  expect(await healthOf(world, endpoint)).toMatchObject({ disabledReason });
});

test('the answer to a test disables nothing', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'svix', answers: asking(200, 'disable') });
  await world.succeed('POST', `${endpoint.path}/test`);
  expect(await healthOf(world, endpoint)).toMatchObject({ state: 'healthy' });
});

test('a replay and a simulation obey it as the worker did', async ({ world }) => {
  const endpoint = await world.endpoint({
    policy: 'svix',
    answers: [asking(500, 'abort-message'), asking(200, 'disable')],
  });
  for (let count = 0; count < 3; count++) {
    await world.publish('order.created');
    await world.advance('1m');
  }
  const policy = compilePolicy(PRESETS.svix);
  const scenario = scenarioOfAtMost(3).parse({
    traffic: [{ type: 'order.created', count: 3, every: '1m' }],
    receiver: [
      { status: 500, webhookDelivery: 'abort-message' },
      { from: '1m', status: 200, webhookDelivery: 'disable' },
    ],
  });
  const trace = await world.succeed('GET', `${endpoint.path}/trace`);
  for (const setting of [settingOfTrace(trace, policy), settingOf(scenario)]) {
    expect(resultOfRun(policy, setting)).toMatchObject({
      attempts: 2,
      deliveries: { dead: 1, succeeded: 1, skipped: 1 },
    });
  }
});

test.for(['en', 'tr'])('the contract says so only where it holds (%s)', (language) => {
  const said = (name) => markdownOf(contractOf(name, PRESETS[name], language)).match(/webhook-delivery: [\w-]+/g);
  expect(said('svix')).toEqual(['webhook-delivery: abort-message', 'webhook-delivery: disable']);
  expect(said('standard')).toBeNull();
});
