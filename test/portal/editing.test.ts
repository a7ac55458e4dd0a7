import { expect } from 'vitest';
import { doubleClick, see, test } from '@/test/support/browser';
import { button } from './pages';

const settingsOf = ({ appId, id }) => ({ app: { id: appId }, path: `/app/${appId}/endpoints/${id}?tab=settings` });
const paceOf = (page) => page.getByRole('region', { name: 'Pace' });

test('two people edit different fields, and neither undoes the other', async ({ world, portal }) => {
  const endpoint = await world.endpoint();
  const [first, second] = [
    await portal.signIn('developer', settingsOf(endpoint)),
    await portal.signIn('developer', settingsOf(endpoint)),
  ];
  await paceOf(first).locator('[name=maxConcurrency]').fill('4');
  await paceOf(second).locator('[name=throttleRate]').fill('9');
  for (const page of [first, second]) {
    const sent = page.waitForRequest((request) => request.method() === 'PATCH');
    await doubleClick(paceOf(page).getByRole('button', { name: 'Save' }));
    expect(Object.keys((await sent).postDataJSON())).toHaveLength(1);
    await see(page.getByText('saved')).toBeVisible();
  }
  expect(await world.succeed('GET', endpoint.path)).toMatchObject({ maxConcurrency: 4, throttleRate: 9 });
  await see(paceOf(first).locator('[name=throttleRate]')).toHaveValue('9');
  await world.succeed('PATCH', endpoint.path, { maxConcurrency: 7 });
  await see(paceOf(first).locator('[name=maxConcurrency]')).toHaveValue('7');
});

test('a mistake is worded at its field in the viewer’s language, and leaving asks first', async ({ world, portal }) => {
  const endpoint = await world.endpoint();
  const page = await portal.signIn('developer', { ...settingsOf(endpoint), locale: 'tr' });
  portal.expectRefusal(422);
  const rate = page.locator('[name=throttleRate]');
  for (const [typed, said] of [
    ['1,5', 'Bir tam sayı olmalı.'],
    ['70000', 'En çok 65535 olmalı.'],
  ]) {
    await rate.fill(typed);
    await page
      .locator('form', { has: rate })
      .getByRole('button', { name: /Kaydet/i })
      .click();
    await see(rate).toHaveAccessibleDescription(said);
  }

  await page.getByRole('link', { name: 'Genel bakış' }).click();
  await page.getByRole('button', { name: 'Düzenlemeye devam et' }).click();
  await see(rate).toHaveValue('70000');
  await page.getByRole('link', { name: 'Genel bakış' }).click();
  await page.getByRole('button', { name: 'Vazgeç ve sil' }).click();
  await see(page).toHaveURL(`/app/${endpoint.appId}`);
});

test('a page whose endpoint or application is deleted elsewhere says so', async ({ world, portal }) => {
  const endpoint = await world.endpoint();
  const page = await portal.signIn('developer', settingsOf(endpoint));
  portal.expectRefusal(404);
  await see(paceOf(page)).toBeVisible();
  await world.succeed('DELETE', endpoint.path);
  await see(page.getByText('Not found')).toBeVisible();
  await see(page.getByRole('button', { name: 'Test', exact: true })).toHaveCount(0);

  await page.getByRole('link', { name: 'Endpoints' }).first().click();
  await see(page.getByRole('button', { name: 'Add endpoint' }).first()).toBeVisible();
  await world.succeed('DELETE', `/app/${endpoint.appId}`);
  await see(page.getByText('it was deleted')).toBeVisible();
  await see(page.getByText('Lale Lokantası')).toHaveCount(0);
});

/** Holds the page's calls of one method back until the returned function is called. */
async function holdCalls(page, method: string) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route('**/api/v1/**', async (route) => {
    if (route.request().method() === method) await released;
    await route.continue();
  });
  return release;
}

test('what is typed while a save is on its way stays, and another tab or signing out asks before it drops that', async ({
  world,
  portal,
}) => {
  const endpoint = await world.endpoint();
  const page = await portal.signIn('developer', settingsOf(endpoint));
  const release = await holdCalls(page, 'PATCH');
  await paceOf(page).locator('[name=maxConcurrency]').fill('4');
  await paceOf(page).getByRole('button', { name: 'Save' }).click();
  const rate = paceOf(page).locator('[name=throttleRate]');
  await rate.fill('55');
  release();
  await see(page.getByText('saved')).toBeVisible();
  await see(rate).toHaveValue('55');

  await page.getByRole('tab', { name: 'History' }).click();
  await page.getByRole('button', { name: 'Keep editing' }).click();
  await page.getByRole('button', { name: /@/ }).click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await page.getByRole('button', { name: 'Keep editing' }).click();
  await paceOf(page).getByRole('button', { name: 'Save' }).click();
  await expect.poll(() => world.succeed('GET', endpoint.path)).toMatchObject({ maxConcurrency: 4, throttleRate: 55 });
});

test('a link that is shown once outlasts Escape and stray clicks, before it comes and after', async ({
  world,
  portal,
}) => {
  const app = await world.app();
  const page = await portal.signIn('operator', { path: `/app/${app.id}/members` });
  const release = await holdCalls(page, 'POST');
  await page.getByRole('button', { name: 'Create a link' }).click();
  const dialog = page.getByRole('dialog');
  const dismiss = () => page.keyboard.press('Escape').then(() => page.mouse.click(5, 5));
  await dialog.getByRole('button', { name: 'Create', exact: true }).click();
  await dismiss();
  release();
  await see(dialog).toContainText('http://');
  await dismiss();
  await dialog.getByRole('button', { name: 'Done' }).click();
  await see(dialog).toHaveCount(0);
});

test('an event type that a teammate deletes leaves its form open, which says so on saving', async ({
  world,
  portal,
}) => {
  await world.succeed('POST', '/event-type', { name: 'order.created', description: '' });
  const page = await portal.signIn('operator', { path: '/operator/event-types' });
  portal.expectRefusal(404);
  await page.getByRole('button', { name: 'Edit' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.locator('[name=description]').fill('Yeni sipariş');
  await world.succeed('DELETE', '/event-type/order.created?expunge=true');
  await see(page.getByRole('navigation', { name: 'Event types', includeHidden: true })).toHaveCount(0);
  await dialog.getByRole('button', { name: 'Save' }).click();
  await see(dialog.getByRole('alert')).toContainText('order.created');
  await see(dialog.locator('[name=description]')).toHaveValue('Yeni sipariş');
});

/** The next POST reaches the server, and its answer does not come back. */
function loseNextAnswer(page) {
  let lost = false;
  return page.route('**/api/v1/**', async (route) => {
    if (lost || route.request().method() !== 'POST') return route.fallback();
    lost = true;
    await route.fetch();
    await route.abort();
  });
}

test('after a lost answer, Test sends afresh, and an edited form makes no second endpoint', async ({
  world,
  portal,
}) => {
  const endpoint = await world.endpoint({ answers: [500, 200] });
  const page = await portal.signIn('developer', settingsOf(endpoint));
  await loseNextAnswer(page);
  await button(page, 'Test').click();
  await see(page.getByText('is not answering')).toBeVisible();
  await see(button(page, 'Test')).toBeEnabled();
  await button(page, 'Test').click();
  await see(page.getByText('The test arrived')).toBeVisible();
  await see(page.getByText('is not answering')).toHaveCount(0);
  expect(endpoint.requests).toHaveLength(2);

  await page.goto(`/app/${endpoint.appId}/endpoints`);
  await loseNextAnswer(page);
  await button(page, 'Add endpoint').click();
  const dialog = page.getByRole('dialog');
  const submit = dialog.locator('[type=submit]');
  await dialog.locator('[name=url]').fill(`${endpoint.url}/new`);
  await submit.click();
  await see(dialog.getByRole('alert')).toBeVisible();
  await dialog.locator('[name=description]').fill('Kasa');
  portal.expectRefusal(409);
  for (let clicks = 0; clicks < 2; clicks++) {
    await see(submit).toBeEnabled();
    const answer = page.waitForResponse((response) => response.request().method() === 'POST');
    await submit.click();
    expect((await answer).status()).toBe(409);
  }
  expect(portal.takeProblems()).toEqual(Array(2).fill(expect.stringContaining('ERR_FAILED')));
});

test('Recover sends no message that is newer than the count in its dialog', async ({ world, portal }) => {
  const endpoint = await world.endpoint({ policy: 'iletiniz', answers: 400 });
  await world.publish('order.created');
  await world.advance('1s');
  const page = await portal.signIn('developer', {
    ...settingsOf(endpoint),
    path: `/app/${endpoint.appId}/endpoints/${endpoint.id}`,
  });
  await page.getByRole('button', { name: /^Recover/ }).click();
  await see(page.getByRole('dialog')).toContainText('1 message');
  await page.route('**/missed*', () => {});
  await world.advance('1s');
  await world.publish('order.created');
  await world.settle();
  endpoint.answerWith(200);
  await page.getByRole('dialog').locator('[type=submit]').click();
  await see(page.getByRole('dialog')).toHaveCount(0);
  await world.settle();
  expect(endpoint.requests).toHaveLength(3);
});

test('typed work stays guarded when a teammate’s change arrives, until it is what is saved', async ({
  world,
  portal,
}) => {
  const endpoint = await world.endpoint();
  const page = await portal.signIn('developer', settingsOf(endpoint));
  const [rate, concurrency] = ['throttleRate', 'maxConcurrency'].map((name) => paceOf(page).locator(`[name=${name}]`));
  const leave = () => page.getByRole('link', { name: 'Overview' }).first().click();
  const isGuarded = () => !window.dispatchEvent(new Event('beforeunload', { cancelable: true }));
  await rate.fill('9');
  await page.waitForFunction(isGuarded);
  // It asks between any two of React's tasks, since the guard may lapse for a single render.
  const watch = await page.evaluateHandle(() => {
    const seen = { lapses: 0, channel: new MessageChannel() };
    seen.channel.port1.onmessage = () => {
      if (window.dispatchEvent(new Event('beforeunload', { cancelable: true }))) seen.lapses++;
      seen.channel.port2.postMessage(null);
    };
    seen.channel.port2.postMessage(null);
    return seen;
  });
  await world.succeed('PATCH', endpoint.path, { maxConcurrency: 7 });
  await see(concurrency).toHaveValue('7');
  expect(await watch.evaluate(({ lapses, channel }) => (channel.port1.close(), lapses))).toBe(0);
  await leave();
  await page.getByRole('button', { name: 'Keep editing' }).click();
  await see(rate).toHaveValue('9');

  await world.succeed('PATCH', endpoint.path, { maxConcurrency: 8, throttleRate: 9 });
  await see(concurrency).toHaveValue('8');
  await leave();
  await see(page).toHaveURL(`/app/${endpoint.appId}`);
});
