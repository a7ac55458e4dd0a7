import { expect } from 'vitest';
import { addHook, ALLOW } from '@/test/hooks/fixture';
import { doubleClick, see, test } from '@/test/support/browser';
import { button } from './pages';

const hooksOf = ({ endpoint: { appId } }, query = '') => ({ app: { id: appId }, path: `/app/${appId}/hooks${query}` });

test('each mistake in a new hook is worded at its field, and a taken name replaces nothing', async ({
  world,
  portal,
}) => {
  const hook = await addHook(world, ALLOW);
  const before = await world.succeed('GET', hook.path);
  const page = await portal.signIn('developer', { ...hooksOf(hook), locale: 'tr' });
  portal.expectRefusal(422);
  portal.expectRefusal(409);
  await button(page, 'Kanca ekle').click();
  const dialog = page.getByRole('dialog');
  const field = (name) => dialog.locator(`[name=${name}]`);
  const shape = dialog.locator('summary');
  await shape.click();
  const sound = { name: 'stock.check', timeout: ' 1,5 ', decisionPointer: '/ok', allowValue: 'true' };
  for (const [name, value] of Object.entries(sound)) await field(name).fill(value);

  for (const [name, typed, said] of [
    ['name', '  ', /1 ile 256 arası/],
    ['name', 'order.accept', /zaten var/],
    ['timeout', 'üç', /sayı olmalı/],
    ['timeout', '11', /en çok 10 saniye/],
    ['allowValue', '{}', /true ya da false/],
    ['decisionPointer', 'ok', /JSON pointer/],
  ]) {
    await field(name).fill(typed);
    if (name === 'decisionPointer') await shape.click();
    await button(dialog, 'Ekle').click();
    await see(field(name)).toHaveAccessibleDescription(said);
    await see(field(name)).toBeVisible();
    await see(field(name)).toHaveValue(typed);
    await field(name).fill(sound[name]);
  }
  await doubleClick(button(dialog, 'Ekle'), 100);
  await see(dialog).toBeHidden();
  expect((await world.succeed('GET', `/app/${hook.endpoint.appId}/hook`)).data).toMatchObject([
    before,
    { name: 'stock.check', timeout: '1.5s', decisionPointer: '/ok', allowValue: true },
  ]);
});

test('two people edit different fields of a hook, and neither undoes the other', async ({ world, portal }) => {
  const hook = await addHook(world, ALLOW);
  const pages = [await portal.signIn('developer', hooksOf(hook)), await portal.signIn('developer', hooksOf(hook))];
  for (const page of pages) await button(page, 'Edit').click();
  await pages[0].getByLabel('Timeout in seconds').fill('7');
  await pages[1].getByLabel('Without a usable answer').selectOption('open');
  for (const page of pages) {
    const sent = page.waitForRequest((request) => request.method() === 'PATCH');
    await button(page, 'Save').click();
    expect(Object.keys((await sent).postDataJSON())).toHaveLength(1);
    await see(page.getByText('Hook saved')).toBeVisible();
  }
  expect(await world.succeed('GET', hook.path)).toMatchObject({ timeout: '7s', failMode: 'open' });
});

test('on a phone, the page says what callers are told, and keeps the decisions of a deleted hook', async ({
  world,
  portal,
}) => {
  const hook = await addHook(world, 'hang', { timeout: '1.5s' });
  const late = hook.call();
  await hook.endpoint.nextRequest();
  await world.jump('1.5s');
  await late;
  const viewport = { width: 390, height: 800 };
  const page = await portal.signIn('developer', { ...hooksOf(hook, '?hook=order.accept'), viewport });
  const rows = page.locator('tbody tr');
  await see(rows).toHaveCount(1);
  await world.succeed('PATCH', hook.endpoint.path, { paused: true });
  await hook.call();
  await see(page.getByText('is paused, so your server is not asked. Every caller is told to deny.')).toBeVisible();

  await button(page, 'Delete').click();
  await button(page.getByRole('dialog'), 'Delete').click();
  await see(page.getByText('No hooks yet')).toBeVisible();
  await see(page).toHaveURL(hooksOf(hook).path);
  await see(rows).toHaveText([/failMode.*Not asked: paused.*(now|ago)/s, /failMode.*Timeout.*(now|ago)/s], {
    useInnerText: true,
  });

  await rows.first().getByRole('link').click();
  await see(page.getByText(/the endpoint was paused.*the caller was told to deny/)).toBeVisible();
  await page.goBack();
  await rows.last().getByRole('link').click();
  await see(page.getByText('This hook’s limit was 1.5 sec')).toBeVisible();
  await see(page.getByRole('main')).not.toContainText('queue');
});
