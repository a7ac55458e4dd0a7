import { expect } from 'vitest';
import { PRESETS } from '@/policy/presets';
import { button } from '@/test/portal/pages';
import { doubleClick, see, test } from '@/test/support/browser';

const field = (page, name: string) => page.getByRole('textbox', { name, exact: true });
const store = (world, timeout, name = 'orders') =>
  world.succeed('PUT', `/policy/${name}`, { ...PRESETS.muditapos, timeout });
const storedTimeout = async (world, name = 'orders') =>
  (await world.succeed('GET', `/policy/${name}`)).document.timeout;

async function save(page, name?: string) {
  await page.getByRole('button', { name: /^Save( as)?…$/ }).click();
  if (name) await field(page, 'Name').fill(name);
  await button(page, 'Save').click();
}

test('the editor shows the stored rules, and overwrites no change that it has not shown', async ({ world, portal }) => {
  portal.expectRefusal(409);
  portal.expectRefusal(404);
  await store(world, '11s');
  await world.endpoint({ policy: 'orders' });
  const page = await portal.signIn('operator', { path: '/operator/policies/orders' });
  const open = async (name) => {
    await page.getByRole('link', { name: 'Policies' }).first().click();
    await page.getByRole('link', { name, exact: true }).click();
    await see(page.getByRole('heading', { name, level: 1 })).toBeVisible();
  };
  await see(field(page, 'Timeout')).toHaveValue('11s');
  await store(world, '12s');
  await open('orders');
  await see(field(page, 'Timeout')).toHaveValue('12s');

  await open('svix');
  await button(page, 'Save as…').click();
  await field(page, 'Name').fill(' Orders');
  await see(page.getByRole('dialog')).toContainText('This replaces orders, which touches 1 endpoint');
  const puts = [];
  page.on('request', (request) => request.method() === 'PUT' && puts.push(request.url()));
  await doubleClick(button(page, 'Save'), 100);
  await see(page.getByRole('heading', { name: 'orders', level: 1 })).toBeVisible();
  await see(field(page, 'Timeout')).toHaveValue('15s');
  expect(puts).toHaveLength(1);

  await field(page, 'Timeout').fill('20s');
  await store(world, '13s');
  await save(page);
  await see(page.getByRole('dialog')).toContainText('was changed after you opened it');
  expect(await storedTimeout(world)).toBe('13s');
  await button(page, 'Cancel').click();
  await see(field(page, 'Timeout')).toHaveValue('20s');
  await button(page, 'Keep my draft').click();
  await save(page);
  await see(page.getByRole('dialog')).toBeHidden();
  expect(await storedTimeout(world)).toBe('20s');

  await button(page, 'Save…').click();
  await field(page, 'Name').fill('late');
  await see(page.getByRole('dialog')).toContainText('A new policy touches no endpoint');
  await store(world, '14s', 'late');
  await button(page, 'Save').click();
  await see(page.getByRole('dialog')).toContainText(/This replaces late[^]*There is a policy "late" already/);
  expect(await storedTimeout(world, 'late')).toBe('14s');
  await button(page, 'Cancel').click();

  await open('late');
  await field(page, 'Timeout').fill('21s');
  await world.succeed('DELETE', '/policy/late');
  await save(page);
  await see(page.getByRole('dialog')).toContainText('has been deleted meanwhile');
  await button(page, 'Cancel').click();
  await see(page.getByText('Saving creates it again')).toBeVisible();
  await save(page);
  await see(page.getByText('Saving creates it again')).toBeHidden();
  expect(await storedTimeout(world, 'late')).toBe('21s');
});

test('typed work survives a switch to the form and a click on a link, and an unknown count is called so', async ({
  world,
  portal,
}) => {
  portal.expectRefusal(503);
  await store(world, '11s');
  const page = await portal.signIn('operator', { path: '/operator/policies/orders' });
  const mode = (name) => page.getByRole('radio', { name, exact: true }).click();
  const json = field(page, 'The policy as JSON');
  const broken = '{\n"timeout": "9s" "success": ["200"], "retry": { "attempts": 1 } }';
  await mode('JSON');
  await json.fill(broken);
  await see(json).toHaveAccessibleDescription(/syntax error at line 2, column 17/);
  await mode('Form');
  await see(button(page, 'Save…')).toBeDisabled();
  await page.getByRole('link', { name: 'Policies' }).first().click();
  await button(page, 'Keep editing').click();
  await button(page, 'Back to the JSON').click();
  await see(json).toHaveValue(broken);
  await json.fill(broken.replace('" "', '", "'));
  await mode('Form');
  await see(field(page, 'Timeout')).toHaveValue('9s');

  await page.route('**/overview/policy', (route) => route.fulfill({ status: 503, body: '' }));
  await button(page, 'Save…').click();
  await see(page.getByRole('dialog')).toContainText('It is not known how many endpoints orders touches');
  await button(page, 'Save').click();
  await see(page.getByText('Policy saved')).toBeVisible();
  await page.getByRole('link', { name: 'Policies' }).first().click();
  await see(page.getByRole('heading', { name: 'Policies', level: 1 })).toBeVisible();
  expect(await storedTimeout(world)).toBe('9s');
});

test('bad input gets its message at its field in Turkish, and a preset is made public by Save', async ({
  world,
  portal,
}) => {
  portal.expectRefusal(422);
  const page = await portal.signIn('operator', { path: '/operator/policies/muditapos', locale: 'tr-TR' });
  await page.getByRole('switch', { name: 'Herkese açık sözleşme' }).click();
  await button(page, 'Kaydet…').click();
  await button(page, 'Kaydet').click();
  await see(page.getByRole('link', { name: '/contract/muditapos' })).toBeVisible();

  for (const [label, bad, message, good] of [
    ['Zaman aşımı', '3m', '1ms ile 2m arasında olmalı.', '7s'],
    ['Deneme sayısı', '1.000', /yalnızca rakamlarla/, '4'],
    ['Başarılı', '200; tamam', /“tamam”: 200 gibi bir durum kodu/, '200; 201'],
    ['Sapma (0–1)', '20', 'En çok 1 olmalı.', '0,2'],
    ['Mesaj aralığı', '1ms', 'Bu, çok fazla mesaj üretiyor.', '1m'],
  ]) {
    await field(page, label).fill(bad);
    await see(field(page, label)).toHaveAccessibleDescription(message);
    await see(field(page, label)).toHaveValue(bad);
    await field(page, label).fill(good);
  }
  await button(page, 'Farklı kaydet…').click();
  for (const [name, message] of [
    ['', 'Gerekli.'],
    ['Svix', /hazır bir politikadır/],
    ['şube 1', /harf \(a–z\), rakam, “_”/],
  ]) {
    await field(page, 'Ad').fill(name);
    await button(page, 'Kaydet').click();
    await see(field(page, 'Ad')).toHaveAccessibleDescription(message);
  }
  await field(page, 'Ad').fill('sube');
  await button(page, 'Kaydet').click();
  await see(page.getByRole('heading', { name: 'sube', level: 1 })).toBeVisible();
  expect((await world.succeed('GET', '/policy/sube')).document).toMatchObject({
    success: ['200', '201'],
    retry: { attempts: 4, jitter: 0.2 },
  });
  expect((await world.api('GET', '/contract/sube')).status).toBe(404);
});
