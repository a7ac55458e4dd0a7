import { expect, onTestFinished } from 'vitest';
import { see, test } from '@/test/support/browser';
import { startReceiver } from '@/test/support/receiver';
import { button, link } from './pages';

test('an operator adds an operational endpoint, reads its deliveries, and sends what it missed', async ({
  world,
  portal,
}) => {
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const page = await portal.signIn('operator', { path: '/operator/webhooks' });
  const dialog = page.getByRole('dialog');
  await see(page.getByText('No operational endpoint yet')).toBeVisible();
  await button(page, 'Add endpoint').click();
  await dialog.getByLabel('URL').fill(receiver.url);
  await dialog.getByLabel('endpoint.created').check();
  await button(dialog, 'Add').click();
  await button(page, 'Test').click();
  await see(page.getByText('The test arrived: 200').first()).toBeVisible();
  const [made] = (await world.succeed('GET', '/operational-webhook/endpoint')).data;
  expect(made.filterTypes).toEqual(['endpoint.created']);

  const path = `/operational-webhook/endpoint/${made.id}`;
  await button(page, 'Signing secret').click();
  await see(dialog).toContainText((await world.succeed('GET', `${path}/secret`)).key);
  await page.keyboard.press('Escape');

  await world.succeed('PATCH', path, { disabled: true });
  const customer = await world.endpoint({ forwardTrace: true });
  await world.settle();
  await page.reload();
  await button(page, 'Activate').click();
  await button(page, 'Send them').click();
  await see(page.getByText('Sending 1 event').first()).toBeVisible();
  await world.settle();
  await page.reload();
  await link(page, 'endpoint.created').first().click();
  await see(dialog).toContainText(customer.id);
  await button(dialog, 'Redeliver').click();
  await expect.poll(() => receiver.requests.filter(({ body }) => body.includes(customer.id)).length).toBe(2);

  await page.goto(`/app/${customer.appId}/endpoints/${customer.id}?tab=settings`);
  const forward = page.getByRole('switch', { name: 'Pass the trace on' });
  await forward.click();
  await button(page.locator('form', { has: forward }), 'Save').click();
  await see(forward).toBeHidden();
  expect((await world.succeed('GET', customer.path)).forwardTrace).toBe(false);
});
