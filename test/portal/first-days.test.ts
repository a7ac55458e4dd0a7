import { expect, onTestFinished } from 'vitest';
import { PASSWORD } from '@/test/access/calls';
import { see, test } from '@/test/support/browser';
import { startReceiver } from '@/test/support/receiver';
import { button } from './pages';

test('a newcomer signs up, adds an endpoint, tests it, and sees the first delivery arrive without a reload', async ({
  world,
  portal,
}) => {
  world.ctx.settings.signup = 'open';
  const receiver = await startReceiver({ answers: [200] });
  onTestFinished(() => receiver.close());
  const page = await portal.newPage();
  await page.goto('/sign-in');
  await page.getByRole('link', { name: 'Create an account' }).click();
  await page.getByLabel('Application name').fill('Çınar Kahve');
  await page.getByLabel('E-mail').fill('deniz@example.com');
  await page.getByLabel('Password').fill(PASSWORD);
  await button(page, 'Create account').click();
  await see(page.getByRole('heading', { name: 'Çınar Kahve' })).toBeVisible();
  await page.waitForLoadState();
  let loads = 0;
  page.on('load', () => loads++);

  await button(page, 'Add endpoint').click();
  await page.getByLabel('URL', { exact: true }).fill(receiver.url);
  await button(page.getByRole('dialog'), 'Add').click();
  await button(page, 'Test').first().click();
  await see(page.getByText('The test arrived')).toBeVisible();
  expect(receiver.requests).toHaveLength(1);
  await see(page.getByRole('row', { name: /Succeeded/ })).toContainText('Test');

  const [app] = (await world.succeed('GET', '/app')).data;
  await world.jump('1s');
  await world.publish('order.created', { order: 1 }, { app });
  await button(page, '1 new').click();
  await see(page.getByRole('row', { name: /order\.created/ })).toContainText('Succeeded');
  expect([receiver.requests.length, loads]).toEqual([2, 0]);
});

test('an operator makes an application, picks its policy and invites a developer, who gets in', async ({
  world,
  portal,
}) => {
  const page = await portal.signIn('operator');
  await button(page, 'New application').first().click();
  await page.getByLabel('Name', { exact: true }).fill('Martı Kargo');
  await page.getByLabel('Policy', { exact: true }).selectOption('iletiniz');
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /^Create/ })
    .click();
  await page.getByRole('link', { name: 'Members' }).click();
  await button(page, 'Invite a member').click();
  await page.getByLabel('E-mail').fill('deniz@example.com');
  await button(page, 'Invite').click();
  const url = await page.getByRole('group', { name: 'Invitation link' }).textContent();
  await button(page, 'Done').click();
  await see(page.getByRole('table', { name: 'Open invitations' })).toContainText('deniz@example.com');

  const invited = await portal.newPage();
  await invited.goto(url);
  await see(invited.getByRole('heading', { name: 'Join Martı Kargo' })).toBeVisible();
  await invited.getByLabel('Password').fill(PASSWORD);
  await button(invited, 'Continue').click();
  await see(invited.getByText('Delivered under the iletiniz policy')).toBeVisible();
  await see(button(invited, 'Add endpoint')).toBeVisible();

  await see(page.getByLabel('Role of deniz@example.com')).toHaveValue('developer');
  expect((await world.succeed('GET', '/app')).data).toMatchObject([{ name: 'Martı Kargo', policy: 'iletiniz' }]);
});
