import { describe, expect, onTestFinished } from 'vitest';
import { createOperator } from '@/lib/accounts/create-operator';
import { createSignInLink } from '@/lib/accounts/sign-in-link';
import { make, PASSWORD, withMail } from '@/test/access/calls';
import { see, test } from '@/test/support/browser';
import { startOidc } from '@/test/support/oidc';
import { addPerson } from '@/test/support/people';
import { button, pathOf } from './pages';

const problem = (page) => page.getByRole('main').getByRole('alert');
const meOf = async (page) => (await page.request.get('/api/v1/me')).json();

async function typePassword(page, email: string, password: string) {
  await page.getByLabel('E-mail').fill(email);
  await page.getByLabel('Password').fill(password);
  await button(page, 'Sign in').click();
}

test('a password leads back to the page that was asked for, and signing out ends a copy of the cookie', async ({
  world,
  portal,
}) => {
  const app = await world.app();
  const { email } = await addPerson(world, 'developer', { app, password: PASSWORD });
  const page = await portal.newPage();
  portal.expectRefusal(401);
  await page.goto(`/app/${app.id}/members`);
  await typePassword(page, email, 'not the password');
  await see(problem(page)).toHaveText('The e-mail address or the password is wrong.');
  await typePassword(page, email, PASSWORD);
  await see(page.getByRole('heading', { name: 'Members' })).toBeVisible();

  const cookie = (await page.context().cookies()).find(({ name }) => name === 'teslim.session');
  expect(cookie).toMatchObject({ httpOnly: true, sameSite: 'Lax' });
  await button(page, email).click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await see(button(page, 'Sign in')).toBeVisible();
  const copy = { token: null, headers: { cookie: `${cookie.name}=${cookie.value}` } };
  expect((await world.api('GET', '/me', undefined, copy)).status).toBe(401);
});

test("failed sign-ins count against the client's real address, whatever headers it sends", async ({
  world,
  portal,
}) => {
  const { email } = await addPerson(world, null, { password: PASSWORD });
  const { request } = await portal.newPage();
  const { csrfToken } = await (await request.get('/api/auth/csrf')).json();
  const attempt = async (password: string, claimed: string) => {
    const form = { csrfToken, email, password, json: 'true' };
    const headers = { 'x-forwarded-for': claimed, 'x-teslim-client-address': claimed };
    const { url } = await (await request.post('/api/auth/callback/password', { form, headers })).json();
    return new URL(url).searchParams.get('error');
  };
  await Promise.all(Array.from({ length: 10 }, (_, n) => attempt('wrong', `203.0.113.${n}`)));
  expect(await attempt(PASSWORD, '203.0.113.99')).toContain('"reason":"rate-sign-ins"');
  world.ctx.settings.trustProxy = ['127.0.0.1'];
  expect(await attempt(PASSWORD, '203.0.113.99')).toBeNull();
  expect((await request.post('/api/auth/callback/password', { form: { email: 'x'.repeat(20_000) } })).status()).toBe(
    413,
  );
});

test('a scanner that opens a link spends nothing, Continue does, and it never leads to another site', async ({
  world,
  portal,
}) => {
  await createOperator(world.ctx, { email: 'operator@localhost' });
  const url = await createSignInLink(world.ctx, { baseUrl: portal.url, next: world.url.replace('http:', '') });
  const [scanner, owner] = [await portal.newPage(), await portal.newPage()];
  await scanner.goto(url);
  await see(scanner.getByRole('main').getByRole('button')).toHaveText(['Continue']);

  await owner.goto(url);
  await button(owner, 'Continue').click();
  await see(owner).toHaveURL(`${portal.url}/`);
  expect(await meOf(owner)).toMatchObject({ name: 'operator@localhost', operator: true });

  portal.expectRefusal(401);
  await button(scanner, 'Continue').click();
  await see(problem(scanner)).toHaveText('This link has expired or was already used.');
});

test('a forgotten password is reset by mail, in Turkish', async ({ world, portal }) => {
  const smtp = await withMail(world);
  const { email } = await addPerson(world, 'operator', { password: PASSWORD });
  const page = await portal.newPage({ locale: 'tr-TR' });
  await page.goto('/sign-in');
  await page.getByRole('link', { name: 'Parolanızı mı unuttunuz?' }).click();
  await see(button(page, 'Bağlantıyı gönder')).toBeVisible();
  await page.getByLabel('E-posta').fill(email);
  await button(page, 'Bağlantıyı gönder').click();
  await expect.poll(() => smtp.mails[0]?.text).toContain('Yeni parolanızı');

  await page.goto(/http\S+/.exec(smtp.mails[0].text)[0]);
  await page.getByLabel('Yeni parola').fill('yepyeni bir parola');
  await button(page, 'Devam et').click();
  await see(page).toHaveURL(`${portal.url}/`);
  expect(await meOf(page)).toMatchObject({ name: email });
});

test('where mail is sent, a stranger signs up by its link', async ({ world, portal }) => {
  const smtp = await withMail(world);
  world.ctx.settings.signup = 'open';
  const page = await portal.newPage();
  await page.goto('/sign-up');
  await page.getByLabel('E-mail').fill('new@example.com');
  await button(page, 'Send the link').click();
  await expect.poll(() => smtp.mails).toHaveLength(1);

  await page.goto(/http\S+/.exec(smtp.mails[0].text)[0]);
  await page.getByLabel('Password').fill(PASSWORD);
  await button(page, 'Create account').click();
  await see(page).toHaveURL(/\/app\/app_/);
  expect(await meOf(page)).toMatchObject({ name: 'new@example.com' });
});

describe('OIDC', () => {
  async function withOidc(world) {
    const provider = await startOidc();
    onTestFinished(provider.close);
    world.ctx.settings.oidc = provider.settings;
    return provider;
  }
  const pressProvider = (page) => button(page, 'Continue with Acme ID').click();

  test('never enters an account by its address, until its owner connects the identity', async ({ world, portal }) => {
    const provider = await withOidc(world);
    const { id, email } = await addPerson(world, 'operator', { password: PASSWORD });
    provider.user = { sub: 'owner', email, email_verified: true };
    const page = await portal.newPage();
    await page.goto('/sign-in');
    await pressProvider(page);
    await see(problem(page)).toContainText('That address already has an account');

    await typePassword(page, email, PASSWORD);
    await see(page).toHaveURL(`${portal.url}/`);
    await page.goto('/account');
    await button(page, 'Connect').click();
    await see(page.getByText('Connected', { exact: true })).toBeVisible();
    await see(page.getByLabel('New password')).toBeHidden();

    provider.user = { sub: 'owner', email: 'changed@example.com' };
    const later = await portal.newPage();
    await later.goto('/sign-in');
    await pressProvider(later);
    await see(later).toHaveURL(`${portal.url}/`);
    expect(await meOf(later)).toMatchObject({ id, operator: true });
  });

  test('admits a newcomer with a verified address, by invitation or where sign-up is open', async ({
    world,
    portal,
  }) => {
    const provider = await withOidc(world);
    const app = await world.app();
    const page = await portal.newPage();
    await page.goto('/sign-in');
    provider.user = { sub: 'new', email: 'New@example.com', email_verified: false };
    await pressProvider(page);
    await see(problem(page)).toContainText('no verified e-mail address');
    provider.user.email_verified = 'false';
    await page.goto('/sign-in');
    await pressProvider(page);
    await see(problem(page)).toContainText('no verified e-mail address');
    provider.user.email_verified = 'true';
    await pressProvider(page);
    await see(problem(page)).toContainText('by invitation');
    expect(await world.ctx.db.prisma.user.count()).toBe(0);

    provider.terse = true;
    await page.goto(pathOf((await make(world, `/app/${app.id}/invitation`, { email: 'new@example.com' })).url));
    await pressProvider(page);
    await see(page.getByText('You are signed in as new@example.com')).toBeVisible();
    expect((await meOf(page)).roles).toEqual({});
    await button(page, 'Continue').click();
    await see(page).toHaveURL(`${portal.url}/app/${app.id}`);

    world.ctx.settings.signup = 'open';
    provider.user = { sub: 'stranger', email: 'stranger@example.com' };
    await page.goto('/sign-up');
    await pressProvider(page);
    await expect.poll(async () => (await meOf(page)).name).toBe('stranger@example.com');
    expect(Object.keys((await meOf(page)).roles)).toEqual([expect.not.stringContaining(app.id)]);
  });
});
