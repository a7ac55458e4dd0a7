import { expect } from 'vitest';
import { run } from '@/test/support/command';
import { OPERATOR_KEY } from '@/test/support/context';
import { test } from '@/test/support/world';
import { idsIn } from './calls';

test('the command holds, counts before it retracts, says who has the messages, and releases', async ({ world }) => {
  const admin = (...args) => run(['admin', ...args, '--url', world.url, '--key', OPERATOR_KEY]);
  const endpoint = await world.endpoint();
  const gone = await world.publish('price.changed');
  await world.settle();
  expect((await admin('hold', 'Wrong prices')).stdout).toMatch(/^All applications are on hold since .*: Wrong prices/);
  await world.publish('price.changed');
  const right = await world.publish('order.created');

  const unasked = await admin('retract', '--type', 'price.changed');
  expect(unasked).toMatchObject({ code: 1, stderr: expect.stringMatching(/would be retracted: 2.*Add --yes/s) });
  expect((await admin('retract', '--type', 'price.*')).stderr).toMatch(/^error: eventTypes: must be/);
  const misspelt = await admin('retract', '--type', 'price.change', '--yes');
  expect(misspelt).toMatchObject({ code: 1, stderr: expect.stringContaining('No message matches') });
  expect((await world.succeed('GET', '/retraction')).data).toEqual([]);

  // On the database itself, with no worker to do it.
  await world.stopWorkers();
  const env = { DATABASE_URL: world.databaseUrl, TESLIM_SECRET: world.ctx.settings.secret };
  const { stdout, stderr } = await run(['admin', 'retract', '--type', 'price.changed', '--yes'], { env });
  expect(stdout.split('\n'), stderr).toEqual([
    'Messages retracted: 2',
    'Deliveries stopped: 1',
    'Already delivered: 1',
    'Possibly received: 0',
    `  Lale Lokantası (${endpoint.appId}) ${endpoint.url}: 1 delivered, 0 possibly`,
    '',
  ]);

  const other = await world.app({ name: 'Other' });
  await world.succeed('PUT', `/app/${other.id}/hold`, { reason: 'Unpaid' });
  expect((await admin('release', '--force')).stdout).toMatch(
    new RegExp(`no hold over all.*Other \\(${other.id}\\): Unpaid`, 's'),
  );
  world.clock.moveTo(Date.now());
  await world.addWorker();
  await world.settle();
  expect(idsIn(endpoint)).toEqual([gone.id, right.id]);
});
