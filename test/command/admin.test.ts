import { expect, onTestFinished } from 'vitest';
import { serve } from '@/cli/server';
import { run } from '@/test/support/command';
import { OPERATOR_KEY } from '@/test/support/context';
import { addGonePolicy } from '@/test/support/gone-policy';
import { test } from '@/test/support/world';

const admin = (world, ...args) => run(['admin', ...args, '--url', world.url, '--key', OPERATOR_KEY]);

test('create-key prints a key that reads the metrics, which nobody else may', async ({ world }) => {
  await world.endpoint({ answers: [200, 500] });
  await world.publish('order.created');
  await world.settle();
  await world.publish('order.created');
  await world.settle();
  await world.advance('1s');

  const { url, close } = await serve(world.ctx, { port: 0, host: '127.0.0.1' });
  onTestFinished(close);
  const key = (await admin(world, 'create-key', 'Prometheus')).stdout.trim();
  expect((await fetch(`${url}/metrics`)).status).toBe(401);
  const text = await (await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${key}` } })).text();
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'teslim_messages_published_total 2',
      'teslim_attempts_total{outcome="success"} 1',
      'teslim_attempt_duration_seconds_count 2',
      'teslim_backlog_deliveries 1',
      'teslim_backlog_age_seconds 1',
      'teslim_open_breakers 0',
      'teslim_live_workers 1',
    ]),
  );
});

test('recover leaves a disabled endpoint alone until --activate', async ({ world }) => {
  const receiver = await world.endpoint({ policy: await addGonePolicy(world), answers: [410, 200] });
  const since = new Date(world.ctx.clock.now()).toISOString();
  await world.publish('order.created');
  await world.settle();

  expect((await admin(world, 'recover', '--since', since)).stdout).toContain('1 missed, not sent');
  expect((await admin(world, 'recover', '--since', since, '--activate')).stdout).toContain('1 missed, being sent');
  await world.advance('1m');
  expect(receiver.requests).toHaveLength(2);
});
