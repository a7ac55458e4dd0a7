import { expect } from 'vitest';
import { see, test } from '@/test/support/browser';
import { publishMany } from '@/test/support/deliveries';
import { slowReceiver } from '@/test/support/slow-receiver';

test('an endpoint’s page says that its receiver holds a backlog, until that is gone', async ({ world, portal }) => {
  const endpoint = await world.endpoint({ policy: 'muditapos' });
  const receiver = slowReceiver(world, endpoint, { workers: 1, workMs: 3000 });
  await publishMany(world, endpoint, 24);
  await receiver.pass(12_000);
  const path = `/app/${endpoint.appId}/endpoints/${endpoint.id}?tab=settings`;
  const page = await portal.signIn('developer', { app: { id: endpoint.appId }, path });
  await see(page.getByText('20 deliveries are waiting their turn')).toBeVisible();
  await see(page.getByText(/keeps up with .* of the 16 allowed/)).toBeVisible();
  await see(page.getByText(/gone in about [56]0 sec/)).toBeVisible();

  await receiver.pass();
  await see(page.getByText('waiting their turn')).toHaveCount(0);
  await see(page.getByRole('region', { name: 'Pace' })).toContainText(/now allows [12]\./);
});

test('an operator sets a type’s priority, and a developer sees it in the catalog', async ({ world, portal }) => {
  await world.succeed('POST', '/event-type', { name: 'order.created', description: '' });
  const page = await portal.signIn('operator', { path: '/operator/event-types' });
  await page.getByRole('button', { name: 'Edit', exact: true }).click();
  await page.getByLabel('Priority').selectOption('High');
  await page.getByRole('button', { name: 'Save' }).click();
  await see(page.getByText('High priority')).toBeVisible();
  expect((await world.succeed('GET', '/event-type/order.created')).priority).toBe('high');

  const app = await world.app();
  const reader = await portal.signIn('developer', { app, path: `/app/${app.id}/events`, locale: 'tr' });
  await see(reader.getByText('Yüksek öncelik')).toBeVisible();
});
