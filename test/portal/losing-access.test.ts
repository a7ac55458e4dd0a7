import { expect } from 'vitest';
import { make, PASSWORD } from '@/test/access/calls';
import { see, test } from '@/test/support/browser';
import { addPerson } from '@/test/support/people';
import { button, link, pathOf } from './pages';

const heading = (page, name: string) => page.getByRole('heading', { name, exact: true });

async function follow(page, { url }) {
  await page.goto(pathOf(url));
  await button(page, 'Continue').click();
  await see(page).toHaveURL(/\/app\/app_/);
}

test('a member who is demoted, then removed, then deleted is told so each time, and sees nothing cached', async ({
  world,
  portal,
}) => {
  const app = await world.app();
  const endpoint = await world.endpoint({ app, description: 'Kitchen display' });
  const page = await portal.signIn('developer', { app, path: `/app/${app.id}/endpoints/${endpoint.id}?tab=settings` });
  for (const status of [401, 403, 404]) portal.expectRefusal(status);
  const [member] = (await world.succeed('GET', `/app/${app.id}/member`)).data;
  await button(page, 'Reveal').first().click();
  await see(page.getByText(endpoint.secret)).toBeVisible();

  const operator = await portal.signIn('operator', { path: `/app/${app.id}/members` });
  await operator.getByLabel(`Role of ${member.email}`).selectOption('read-only');
  await button(operator, 'Make read-only').click();
  await see(page.getByText('Your access to this application has been made read-only.')).toBeVisible();
  await see(page.getByText(endpoint.secret)).toBeHidden();
  await see(button(page, 'Reveal')).toBeHidden();

  await link(page.getByRole('navigation', { name: 'Main' }), 'Members').click();
  await see(heading(page, 'Members')).toBeVisible();
  await button(operator, `Remove ${member.email}`).click();
  await button(operator, 'Remove').click();
  await see(page.getByText('You were removed from it')).toBeVisible();
  // Whatever Back now shows comes from the cache.
  await page.route('**/api/v1/**', () => undefined);
  await page.goBack();
  await see(page).toHaveURL(/endpoints/);
  expect(await page.content()).not.toContain('Kitchen display');
  await page.unrouteAll();

  await world.succeed('DELETE', `/user/${member.id}`);
  await link(page, 'Applications').click();
  await see(page.getByText('Your sign-in has ended.')).toBeVisible();
});

test('a guest whose link is ended is told so and gets no password form, and another guest stays', async ({
  world,
  portal,
}) => {
  const app = await world.app();
  const [ending, staying] = [await portal.newPage(), await portal.newPage()];
  portal.expectRefusal(401);
  await follow(ending, await make(world, `/auth/app-portal-access/${app.id}`, { sessionId: 'ayse' }));
  await follow(staying, await make(world, `/auth/app-portal-access/${app.id}`, { sessionId: 'mehmet' }));
  await see(link(staying, 'Alerts')).toBeVisible();
  await see(link(staying, 'Members')).toBeHidden();

  const operator = await portal.signIn('operator', { path: `/app/${app.id}/members` });
  await button(operator, 'End ayse').click();
  await button(operator, 'End').click();
  await see(heading(ending, 'Your portal link has ended')).toBeVisible();
  await ending.reload();
  await see(heading(ending, 'Your portal link has ended')).toBeVisible();
  await see(ending.getByLabel('Password')).toBeHidden();
  await link(staying, 'Alerts').click();
  await see(heading(staying, 'Alerts')).toBeVisible();
});

test('a link warns before it replaces a sign-in or another link, and the earlier tab does nothing in the new name', async ({
  world,
  portal,
}) => {
  const app = await world.app();
  const makeLink = () => make(world, `/auth/app-portal-access/${app.id}`, {});
  const first = await portal.signIn('developer', { app, path: `/app/${app.id}/tokens` });
  portal.expectRefusal(401);
  const other = await addPerson(world, 'developer', { app });
  await button(first, 'Create a token').click();
  await first.getByLabel('Name').fill('Deploy');
  // So that no poll gives the change away before the click.
  await first.route('**/api/v1/**', (route) => (route.request().method() === 'GET' ? undefined : route.continue()));

  const second = await first.context().newPage();
  await second.goto(pathOf((await make(world, '/admin/sign-in-link', { email: other.email })).url));
  await see(second.getByText(/This browser is signed in as developer\d+@/)).toBeVisible();
  await button(second, 'Continue').click();
  await see(button(second, other.email)).toBeVisible();
  await button(first, 'Create').click();
  await see(first.getByRole('dialog').getByRole('alert')).toContainText('signed in as someone else');
  expect((await world.succeed('GET', `/app/${app.id}/token`)).data).toEqual([]);

  await first.close();
  const third = await second.context().newPage();
  await follow(third, await makeLink());
  await see(heading(second, 'This browser is now signed in as someone else')).toBeVisible();
  await second.goto(pathOf((await makeLink()).url));
  await see(second.getByText('This browser is using a portal link')).toBeVisible();
  await button(second, 'Continue').click();
  await button(third, 'Go on with the new link').click();
  await see(button(third, 'Guest')).toBeVisible();
});

test('signing in or out while offline says so, in Turkish, and keeps what was typed', async ({ world, portal }) => {
  const { email } = await addPerson(world, 'operator', { password: PASSWORD });
  const page = await portal.newPage({ locale: 'tr-TR' });
  await page.goto('/sign-in');
  await page.getByLabel('E-posta').fill(email);
  await page.getByLabel('Parola').fill(PASSWORD);
  await page.context().setOffline(true);
  await button(page, 'Giriş yap').click();
  await see(page.getByRole('main').getByRole('alert')).toContainText('Teslim yanıt vermiyor');
  await page.context().setOffline(false);
  await button(page, 'Giriş yap').click();

  await button(page, email).click();
  await page.context().setOffline(true);
  await page.getByRole('menuitem', { name: 'Çıkış yap' }).click();
  await see(page.getByText(/^Çıkış yapılamadı.*Teslim yanıt vermiyor/)).toBeVisible();
  await page.close();
  expect(portal.takeProblems().filter((problem) => !problem.includes('ERR_INTERNET_DISCONNECTED'))).toEqual([]);
});
