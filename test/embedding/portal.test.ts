import { AxeBuilder } from '@axe-core/playwright';
import { chromium } from '@playwright/test';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { furnish } from '@/test/access/furnish';
import { button, link, pathOf } from '@/test/portal/pages';
import { FLAGS, see, test } from '@/test/support/browser';
import { need } from '@/test/support/needs';
import { startReceiver } from '@/test/support/receiver';
import { BRAND, embed, frameOf, inFrame, portalLink, startSite, svgLogo, wordsOf } from './fixture';

/** A page in a Chromium whose user has blocked every site's cookies and storage. Only a whole Chromium has that setting. */
async function blockingPage(skip) {
  const executablePath = need('whole-chromium', skip);
  const profile = mkdtempSync(join(tmpdir(), 'teslim-profile-'));
  mkdirSync(join(profile, 'Default'));
  const blocked = { profile: { cookie_controls_mode: 1, default_content_setting_values: { cookies: 2 } } };
  writeFileSync(join(profile, 'Default/Preferences'), JSON.stringify(blocked));
  const viewport = { width: 2440, height: 790 };
  const options = { executablePath, args: FLAGS, viewport, locale: 'en-US', reducedMotion: 'reduce' } as const;
  const context = await chromium.launchPersistentContext(profile, options);
  onTestFinished(async () => {
    await context.close();
    rmSync(profile, { recursive: true, maxRetries: 3 });
  });
  const errors: string[] = [];
  context.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  context.on('weberror', (error) => errors.push(String(error.error().stack)));
  return { page: context.pages()[0], errors };
}

test('with cookies and storage blocked, a developer works in a frame on another site, and never sees Teslim', async ({
  world,
  portal,
  skip,
}) => {
  const { page, errors } = await blockingPage(skip);
  const site = await embed(world, portal);
  const other = await furnish(world, 'Other');
  const app = await world.app({ name: 'Çınar Kahve' });
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const links = [
    await portalLink(world, app, { userName: 'Deniz Kaya', theme: 'dark' }),
    await portalLink(world, other.app, { language: 'tr', next: `${other.path}/endpoints` }),
  ];
  const seen: string[] = [];
  page.on('request', (request) => seen.push(request.url().split('#')[0], request.headers().referer ?? ''));
  site.show(...links.map(({ url }) => url));
  await page.goto(site.origin);
  const [frame, second] = [frameOf(page), frameOf(page, 1)];

  await see(frame.getByRole('heading', { name: 'Çınar Kahve' })).toBeVisible();
  const kept = await inFrame(frame, () => {
    document.cookie = 'probe=1; SameSite=None; Secure';
    const refusals = ['localStorage', 'sessionStorage'].map((name) => {
      try {
        return typeof window[name];
      } catch (error) {
        return error.name;
      }
    });
    return [document.cookie, ...refusals];
  });
  expect(kept).toEqual(['', 'SecurityError', 'SecurityError']);
  await see(frame.getByText('Deniz Kaya')).toBeVisible();
  await see(second.getByRole('heading', { name: 'Uç noktalar' })).toBeVisible();
  await see(second.getByText('Kitchen display')).toBeVisible();

  await button(frame, 'Add endpoint').click();
  await frame.getByLabel('URL', { exact: true }).fill(receiver.url);
  await button(frame.getByRole('dialog'), 'Add').click();
  await button(frame, 'Test').first().click();
  await see(frame.getByText('The test arrived')).toBeVisible();
  expect(await wordsOf(frame)).not.toMatch(/teslim/i);
  await world.publish('order.created', { order: 1 }, { app });
  await world.settle();
  await link(frame, 'Deliveries').click();
  await see(frame.getByRole('heading', { name: 'Deliveries', level: 1 })).toBeVisible();
  await frame.getByRole('row').filter({ hasText: 'Redeliver' }).getByRole('link').first().click();
  await see(frame.getByText('acme-delivery-id').first()).toBeVisible();
  await button(frame, 'Redeliver').click();
  await see.poll(() => receiver.requests.length).toBe(3);
  expect(await wordsOf(frame)).not.toMatch(/teslim/i);

  // The frame alone keeps its page and its preferences, and the whole page starts from its links again.
  await frame.getByTitle('Account, language and theme').click();
  await frame.getByRole('menuitemradio', { name: 'Light' }).click();
  await link(frame, 'Endpoints').first().click();
  await see(frame.getByRole('heading', { name: 'Endpoints', level: 1 })).toBeVisible();
  for (const each of page.frames().slice(1))
    await Promise.all([each.waitForNavigation(), each.evaluate(() => location.reload())]);
  await see(frame.getByRole('main')).toContainText(receiver.url.replace('http://', ''));
  await see(frame.locator('html')).toHaveAttribute('data-theme', 'light');
  await see(second.getByRole('heading', { name: 'Uç noktalar' })).toBeVisible();
  await page.reload();
  await see(frame.getByRole('heading', { name: 'Çınar Kahve' })).toBeVisible();
  await see(frame.locator('html')).toHaveAttribute('data-theme', 'dark');

  await second.getByTitle('Hesap, dil ve tema').click();
  await second.getByRole('menuitemradio', { name: 'English' }).click();
  const sections = second.getByRole('navigation', { name: 'Main' }).getByRole('link');
  await see(sections).toHaveCount(11);
  for (const section of await sections.all()) {
    await section.click();
    await see(section).toHaveAttribute('aria-current', 'page');
    await see(second.getByRole('heading', { level: 1 })).toBeVisible();
    await see(second.locator('[aria-busy=true]')).toHaveCount(0);
    expect.soft(await wordsOf(second), await section.innerText()).not.toMatch(/.{0,60}teslim/i);
    expect(await inFrame(second, () => document.title)).toMatch(/ · Acme$/);
    // Its figures come from a worker.
    if ((await section.innerText()) === 'Policy lab') await see(second.getByRole('table').first()).toBeVisible();
  }

  await link(second, 'Audit log').click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    second.getByRole('button', { name: /CSV/ }).click(),
  ]);
  expect(readFileSync(await download.path(), 'utf8')).toContain('endpoint.created');
  await link(second, 'Settings').click();
  await button(second, 'Copy').first().click();
  await link(second, 'Deliveries').click();
  await second.getByRole('searchbox').press('ControlOrMeta+v');
  await see(second.getByRole('searchbox')).toHaveValue(other.app.id);

  // Back from another page of the site, each frame is where it was.
  await page.goto(`${site.origin}/elsewhere`);
  await page.goBack();
  await see(second.getByRole('heading', { name: 'Deliveries', level: 1 })).toBeVisible();
  expect(errors).toEqual([]);
  expect(seen.filter((address) => links.some(({ framed }) => address.includes(framed)))).toEqual([]);

  await world.succeed('POST', `/auth/app/${app.id}/expire-all`, {});
  await see(frame.getByRole('heading', { name: 'This session has ended' })).toBeVisible();
  await page.reload();
  await see(frame.getByRole('heading', { name: 'This session has ended' })).toBeVisible();
  await see(second.getByText('Kitchen display')).toBeVisible();
});

test("an origin that is not named can neither frame nor call, and none frames the operator's pages", async ({
  world,
  portal,
}) => {
  const [named, unnamed] = [await embed(world, portal), await startSite()];
  const app = await world.app();
  const { url, token } = await portalLink(world, app);
  const page = await portal.signIn('operator');
  const call = () =>
    page.evaluate(
      ([address, bearer]) =>
        fetch(address, { headers: { authorization: `Bearer ${bearer}` } }).then(
          ({ status }) => status,
          () => 'blocked',
        ),
      [`${portal.url}/api/v1/app/${app.id}`, token],
    );
  const framed = () => page.frames().filter((frame) => frame.url().startsWith(portal.url)).length;

  unnamed.show(url);
  await page.goto(unnamed.origin);
  expect([framed(), await call()]).toEqual([0, 'blocked']);
  named.show(url, ...['/', '/sign-in', '/operator/keys', '/account'].map((path) => portal.url + path));
  await page.goto(named.origin);
  await see(frameOf(page).getByRole('heading', { name: app.name })).toBeVisible();
  expect([framed(), await call()]).toEqual([1, 200]);

  await world.succeed('PUT', '/contract/standard');
  named.show(`${portal.url}/contract/standard`);
  await page.reload();
  await button(frameOf(page), 'Language and theme').click();
  await frameOf(page).getByRole('menuitemradio', { name: 'Dark' }).click();
  await see(frameOf(page).locator('html')).toHaveAttribute('data-theme', 'dark');
  await see(frameOf(page).getByRole('banner')).toContainText('Acme');
  expect(await wordsOf(frameOf(page))).not.toMatch(/teslim/i);

  // On the same site the operator's cookie would reach a frame, which must not act under it.
  const sameSite = named.origin.replace('localhost', '127.0.0.1');
  world.ctx.settings.embedOrigins = [sameSite];
  named.show(`${portal.url}/app/${app.id}`);
  await page.goto(sameSite);
  await see(frameOf(page).getByRole('heading', { name: 'This session has ended' })).toBeVisible();
  const expected = /frame-ancestors|CORS|ERR_FAILED|status of 401|outside host: http:..localhost/;
  expect(portal.takeProblems().filter((problem) => !expected.test(problem))).toEqual([]);
});

test('an operator brands the portal, and a link opens it so in a tab', async ({ world, portal }) => {
  const { id, appId } = await world.endpoint();
  const page = await portal.signIn('operator', { path: '/operator/branding' });
  await page.getByLabel('Name', { exact: true }).fill('Acme');
  await page.getByLabel('Colour').fill(BRAND.color);
  await page.getByLabel('Return address').fill(BRAND.returnUrl);
  for (const section of ['Policy', 'Event catalog']) await page.getByLabel(section, { exact: true }).check();
  const choose = (logo) =>
    page.locator('input[type=file]').setInputFiles({
      name: 'logo.svg',
      mimeType: 'image/svg+xml',
      buffer: Buffer.from(logo.split(',')[1], 'base64'),
    });
  portal.expectRefusal(422);
  await choose(svgLogo('<script>alert(1)</script>'));
  await see(button(page, 'Remove')).toBeVisible();
  await button(page, 'Save').click();
  await see(page.getByRole('group', { name: 'Logo' })).toContainText('Holds a script');
  await choose(BRAND.logo);
  await see(page.getByRole('group', { name: 'Logo' })).not.toContainText('Holds a script');
  await button(page, 'Save').click();
  await see(page).toHaveTitle('Branding · Acme');
  expect(await world.succeed('GET', '/branding')).toEqual({ ...BRAND, hidden: ['events', 'policy'] });
  const logo = await page.request.get(await page.locator('link[rel=icon]').getAttribute('href'));
  expect(logo.headers()).toMatchObject({
    'content-type': 'image/svg+xml',
    'content-security-policy': expect.stringMatching(/^sandbox;/),
  });

  const next = `/app/${appId}/endpoints/${id}`;
  const { url } = await portalLink(
    world,
    { id: appId },
    { language: 'tr', theme: 'dark', userName: 'Deniz Kaya', next },
  );
  const guest = await portal.newPage();
  await guest.goto(pathOf(url));
  await button(guest, 'Devam et').click();
  await see(guest.getByText('Deniz Kaya')).toBeVisible();
  await see(button(guest, 'Test Et').first()).toBeVisible();
  await see(guest.locator('html')).toHaveAttribute('data-theme', 'dark');
  await see(link(guest, 'Acme sitesine dön')).toHaveAttribute('href', BRAND.returnUrl);
  await see(guest.locator('a[href$="/policy"], a[href$="/lab"], a[href$="/events"]')).toHaveCount(0);
  // Yellow is hardest to read on white.
  await guest.locator('html').evaluate((html) => (html.dataset.theme = 'light'));
  const axe = new AxeBuilder({ page: guest }).setLegacyMode().withRules(['color-contrast']);
  expect((await axe.analyze()).violations).toEqual([]);
  await guest.goto(`/app/${appId}/lab`);
  await see(guest.getByText('Bu bölüm kullanıma açık değil')).toBeVisible();
});
