import { expect } from 'vitest';
import { latest } from '@/test/deliveries/calls';
import { see, test } from '@/test/support/browser';
import { publishMany } from '@/test/support/deliveries';
import { button } from './pages';

async function openLatest(world, portal, endpoint) {
  const { id } = await latest(world, endpoint, 'kind=message');
  return portal.signIn('developer', { app: { id: endpoint.appId }, path: `/app/${endpoint.appId}/deliveries/${id}` });
}

test('an old attempt shows and copies its own body, and says what to fill in', async ({ world, portal }) => {
  const endpoint = await world.endpoint({ policy: 'muditapos', format: 'envelope', answers: 500 });
  await world.succeed('PATCH', endpoint.path, { url: endpoint.url.replace('//', '//bob:pw@') });
  await world.publish('order.created');
  await world.settle();
  await world.succeed('PATCH', endpoint.path, { format: 'payload' });
  await world.advance('1h');
  const page = await openLatest(world, portal, endpoint);
  const body = page.getByRole('group', { name: 'Request body' });
  await page.getByRole('radio', { name: 'Raw' }).click();
  await see(body).toHaveText('{"order":1}');

  await button(page, 'Attempt 1').click();
  await see(body).toHaveText(endpoint.requests[0].body);
  await button(page, 'Copy as curl').click();
  await see(page.getByText('Before you run it, fill in <user:password>.')).toBeVisible();
  const command = await page.evaluate(() => navigator.clipboard.readText());
  expect(command).toContain(`--data-raw '${endpoint.requests[0].body}'`);
  expect(command).toContain(`webhook-timestamp: ${world.clock.now() / 1000}`);
  await world.jump('6m');
  await see(page.getByText('signature is too old now')).toBeVisible();
});

test('behind a breaker or a pause there is no timetable, and Retry now says that nothing went', async ({
  world,
  portal,
}) => {
  const endpoint = await world.endpoint({ answers: 500 });
  await publishMany(world, endpoint, 30);
  await world.settle();
  const page = await openLatest(world, portal, endpoint);
  const timeline = page.getByRole('region', { name: 'Timeline' });
  await see(timeline).toContainText('after a probe succeeds');
  await see(page.getByRole('main')).toContainText('Next probe:');
  await see(page.getByRole('main')).not.toContainText(/planned|Next attempt/);
  await button(page, 'Retry now').click();
  await see(page.getByText('Not sent: the breaker is open.')).toBeVisible();

  await world.succeed('PATCH', endpoint.path, { paused: true });
  await see(timeline).toContainText('once the endpoint is resumed');
  await button(page, 'Retry now').click();
  await see(page.getByText('Not sent: the endpoint is paused.')).toBeVisible();
});

test('a request is in flight until it ends, and its diagnosis outlives a change of policy', async ({
  world,
  portal,
}) => {
  const endpoint = await world.endpoint({ policy: 'muditapos', answers: 'hang' });
  await world.publish('order.created', null);
  await endpoint.nextRequest();
  const page = await openLatest(world, portal, endpoint);
  await see(page.getByText('Attempt 1, in flight')).toBeVisible();
  await see(page.getByText('Attempt 1, planned')).toHaveCount(0);
  await see(page.getByRole('group', { name: 'Request body' })).toHaveText('null');

  await world.jump('10s');
  await world.settle();
  await world.succeed('PATCH', `/app/${endpoint.appId}`, { policy: 'standard' });
  await see(page.getByText('It was given 10 sec')).toBeVisible();
});
