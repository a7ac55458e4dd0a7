import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { PASSWORD } from '@/test/access/calls';
import { button, link } from '@/test/portal/pages';
import { see, test } from '@/test/support/browser';
import { addPerson } from '@/test/support/people';

test('a look at a secret is one entry, which the log shows, filters by and exports', async ({ world, portal }) => {
  const { id, appId, path, secret } = await world.endpoint();
  const { email } = await addPerson(world, 'developer', { app: { id: appId }, password: PASSWORD });
  const page = await portal.newPage();
  await page.clock.install();
  await page.goto('/sign-in');
  await page.getByLabel('E-mail').fill(email);
  await page.getByLabel('Password', { exact: true }).fill(PASSWORD);
  await button(page, 'Sign in').click();
  await see(page.getByRole('navigation', { name: 'Main' })).toBeVisible();
  await page.goto(`/app/${appId}/endpoints/${id}?tab=settings`);
  await button(page, 'Reveal').first().click();
  await see(page.getByText(secret)).toBeVisible();
  for (let poll = 0; poll < 2; poll++) await Promise.all([page.waitForResponse('**/status*'), page.clock.runFor(3500)]);
  expect((await world.succeed('GET', `/audit?actor_name=${email}`)).data).toMatchObject([
    { action: 'endpoint.secret.read' },
    { action: 'user.signed-in', ip: '127.0.0.1', actor: { sessionId: expect.any(String) } },
  ]);

  // It follows a teammate's rotation.
  await world.jump('1s');
  await world.succeed('POST', `${path}/secret/rotate`, {});
  await see(page.getByText((await world.succeed('GET', `${path}/secret`)).key)).toBeVisible();

  await link(page, 'Audit log').click();
  const rows = page.getByRole('list', { name: 'Audit log' }).locator('> li');
  await see(rows.filter({ hasText: 'Signing secret rotated' })).toContainText('An operator');
  await button(rows.filter({ hasText: email }).first(), email).click();
  await see(rows).toHaveText([/Signing secret read/, /Signing secret read/]);
  const [file] = await Promise.all([page.waitForEvent('download'), link(page, 'Export as CSV').click()]);
  expect(
    readFileSync(await file.path(), 'utf8')
      .trimEnd()
      .split('\r\n'),
  ).toHaveLength(3);
  await page.getByLabel('Action').selectOption('hook');
  await button(page, 'Clear filters').click();
  await see(rows.last()).toContainText('Application created');
});

test('an operator makes a narrow key and, once read-only, is offered no change', async ({ world, portal }) => {
  const app = await world.app({ uid: 'lale' });
  const page = await portal.signIn('operator', { path: '/operator/keys' });
  portal.expectRefusal(404);
  await button(page, 'Create a key').click();
  await page.getByLabel('Name').fill('Orders');
  await page.getByRole('checkbox', { name: /^Read/ }).check();
  await page.getByLabel('Only for this application').fill('tulip');
  await button(page, 'Create').click();
  await see(page.getByLabel('Only for this application')).toHaveAttribute('aria-invalid', 'true');
  await page.getByLabel('Only for this application').fill('lale');
  await button(page, 'Create').click();
  await see(page.getByText('Copy it now')).toBeVisible();
  expect((await world.succeed('GET', '/key')).data).toMatchObject([{ scopes: ['publish', 'read'], appId: app.id }]);

  const [{ email }] = (await world.succeed('GET', '/user')).data;
  const other = await portal.signIn('operator', { path: '/operator/users' });
  await button(other, `Make ${email} read-only`).click();
  await other.getByRole('checkbox', { name: /Orders/ }).check();
  await button(other, 'Make read-only').click();
  await see(other.getByText('Read-only operator')).toBeVisible();
  await see(page.getByText('Your account has been made read-only.')).toBeVisible();
  await see(page.getByRole('row', { name: /Orders/ })).toContainText('Only in Lale Lokantası');
  await see(page.getByRole('button', { name: /Create a key|Revoke/ })).toHaveCount(0);
});
