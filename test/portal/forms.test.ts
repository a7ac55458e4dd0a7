import { expect } from 'vitest';
import { addChat } from '@/test/alerts/fixture';
import { startChat } from '@/test/alerts/services';
import { secretOf } from '@/test/api/requests';
import { doubleClick, see, test } from '@/test/support/browser';

const button = (within, name) => within.getByRole('button', { name, exact: true });
const field = (page, name) => page.locator(`[name="${name}"]`);
const submit = (page) => page.getByRole('dialog').locator('[type=submit]');
const settingsOf = ({ appId, id }) => ({ app: { id: appId }, path: `/app/${appId}/endpoints/${id}?tab=settings` });
const SIGNATURE = { header: 'X-Sig', secret: 'old', signed: '{body}', value: '{signature}', encoding: 'hex' };

/** Holds a page's requests until the returned function is called. */
async function hold(page, pattern) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(pattern, (route) => released.then(() => route.fallback()));
  return release;
}

async function save(page) {
  await submit(page).click();
  await see(page.getByRole('dialog')).toHaveCount(0);
}

test('a secret is fetched only while it is shown, follows a rotation, and goes with the access', async ({
  world,
  portal,
}) => {
  const endpoint = await world.endpoint({ extraSignature: SIGNATURE });
  const page = await portal.signIn('developer', { app: { id: endpoint.appId } });
  let reads = 0;
  page.on('request', (request) => (reads += Number(request.url().endsWith('/secret'))));
  await page.goto(settingsOf(endpoint).path);
  await see(button(page, 'Reveal')).toBeVisible();
  expect(reads).toBe(0);
  await button(page, 'Reveal').click();
  await see(page.getByText(endpoint.secret)).toBeVisible();

  await button(page, 'Hide').click();
  const release = await hold(page, '**/secret');
  await button(page, 'Reveal').click();
  await see(button(page, 'Reveal')).toHaveAttribute('aria-disabled', 'true');
  release();
  await see(page.getByText(endpoint.secret)).toBeVisible();
  await world.advance('1s');
  await world.succeed('POST', `${endpoint.path}/secret/rotate`, { key: secretOf(2) });
  await see(page.getByText(/^whsec_/)).toHaveText(secretOf(2));

  await button(page, 'Rotate').click();
  await see(page.getByRole('dialog')).toContainText('The secret of X-Sig goes on signing');
  await button(page, 'Cancel').click();
  await button(page, 'Change that secret').click();
  await page.getByLabel('New secret').fill('fresh');
  await save(page);
  const { sealed } = await world.ctx.db.prisma.endpoint.findFirst({ where: { id: endpoint.id } });
  expect(world.ctx.vault.open(sealed).extraSignature).toEqual({ ...SIGNATURE, secret: 'fresh' });

  portal.expectRefusal(403);
  await world.ctx.db.prisma.member.updateMany({ data: { readOnly: true } });
  await see(page.getByText(/^whsec_/)).toHaveCount(0);
});

test('two people edit different fields of one thing, and neither undoes the other', async ({ world, portal }) => {
  const endpoint = await world.endpoint();
  const app = `/app/${endpoint.appId}`;
  const chat = await addChat(world, endpoint.appId, 'telegram', { botToken: '1:wrong' });
  await world.succeed('POST', `${chat.path}/test`);
  await world.succeed('PUT', '/event-type/a', { description: '', schemas: { 1: { title: 'A', examples: [1] } } });
  const pages = [await portal.signIn('operator'), await portal.signIn('operator')];

  /** The second saves from a page that has heard nothing of the first's change. */
  async function both(path, opener, ...typed) {
    for (const [index, page] of pages.entries()) {
      await page.goto(path);
      if (opener) await button(page, opener).click();
      for (const [name, text] of Object.entries(typed[index])) await field(page, name).fill(text);
    }
    const release = await hold(pages[1], '**/api/v1/**');
    for (const page of pages) {
      const answered = page.waitForResponse((response) => response.request().method() === 'PATCH');
      await button(page, 'Save').click();
      if (page === pages[1]) release();
      expect((await answered).status()).toBe(200);
      await see(page.getByRole('dialog')).toHaveCount(0);
    }
  }

  await both(settingsOf(endpoint).path, 'Edit', { description: 'Till' }, { filterTypes: 'a; b' });
  expect(await world.succeed('GET', endpoint.path)).toMatchObject({ description: 'Till', filterTypes: ['a', 'b'] });
  await both(`${app}/settings`, null, { name: 'Gül' }, { throttleRate: '5' });
  expect(await world.succeed('GET', app)).toMatchObject({ name: 'Gül', throttleRate: 5 });
  await both('/operator/event-types', 'Edit', { example: '2.0' }, { schema: '{"title": "B"}', groupName: 'G' });
  expect((await world.api('GET', '/event-type/a')).text).toContain(
    '{"title": "B", "examples": [2.0]}},"groupName":"G"',
  );

  await both(`${app}/alerts`, 'Edit', { name: 'Kitchen' }, {});
  await see(pages[1].getByRole('list', { name: 'Channels' })).toContainText(/Kitchen.*Refused/);
  await both(`${app}/alerts`, 'Edit', { chatId: '-7' }, { threadId: '3' });
  expect(await chat.read()).toMatchObject({ name: 'Kitchen', destination: '-7', threadId: 3 });
  await see(pages[1].getByRole('list', { name: 'Channels' })).toContainText('Not tested');

  for (const [index, page] of pages.entries()) {
    await page.goto(settingsOf(endpoint).path);
    await button(page, 'Add header').click();
    await field(page, 'name').fill(`X-${index}`);
    await field(page, 'value').fill('1');
  }
  for (const page of pages) await save(page);
  expect((await world.succeed('GET', `${endpoint.path}/headers`)).headers).toEqual({ 'X-0': '1', 'X-1': '1' });
});

test('a double click, or a second click after a lost answer, creates one row', async ({ world, portal }) => {
  const { appId, url } = await world.endpoint({ description: 'Till' });
  const app = `/app/${appId}`;
  const page = await portal.signIn('operator');
  const slack = await startChat('slack');
  const forms = [
    [`${app}/endpoints`, 'Add endpoint', `${app}/endpoint`, () => ({ url })],
    [`${app}/alerts`, 'Add channel', `${app}/alert-channel`, () => ({ url: slack.url })],
    ['/operator/event-types', 'Add event type', '/event-type', (name) => ({ name })],
    ['/', 'New application', '/app', (name) => ({ name })],
  ];
  for (const [path, opener, list, typedFor] of forms) {
    for (const way of [0, 250, 'lost']) {
      const before = (await world.succeed('GET', list)).data.length;
      await page.goto(path);
      await button(page, opener).first().click();
      if (opener === 'Add channel') await page.getByRole('dialog').getByText('Slack').click();
      for (const [name, text] of Object.entries(typedFor(`n${way}`))) await field(page, name).fill(text);
      if (opener === 'Add endpoint') await see(page.getByText('already has this URL')).toBeVisible();
      if (way === 'lost') {
        let lost = false;
        await page.route(`**/api/v1${list}*`, async (route) => {
          if (lost || route.request().method() !== 'POST') return route.fallback();
          lost = true;
          await route.fetch();
          await route.abort();
        });
        await submit(page).click();
        await see(page.getByRole('dialog').getByRole('alert')).toBeVisible();
        expect(portal.takeProblems()).toEqual([expect.stringContaining('ERR_FAILED')]);
        await submit(page).click();
      } else await doubleClick(submit(page), way);
      await see(page.getByRole('dialog')).toHaveCount(0);
      expect((await world.succeed('GET', list)).data, `${list} ${way}`).toHaveLength(before + 1);
    }
  }
});

test.for(['en', 'tr'])(
  'bad input in each form gets its message at its field, in %s',
  async (locale, { world, portal }) => {
    const pick = (en, tr) => (locale === 'en' ? en : tr);
    const endpoint = await world.endpoint({ extraSignature: SIGNATURE, headers: { Authorization: 'a' } });
    await world.app({ uid: 'taken' });
    await world.succeed('PUT', '/event-type/taken', { description: '' });
    const app = `/app/${endpoint.appId}`;
    const page = await portal.signIn('operator', { ...settingsOf(endpoint), locale });
    for (const status of [409, 422]) portal.expectRefusal(status);

    async function refused(typed, name, en, tr) {
      for (const [each, text] of Object.entries(typed)) await field(page, each).fill(text);
      await page
        .locator('form', { has: field(page, name) })
        .locator('[type=submit]')
        .click();
      await see(field(page, name)).toHaveAccessibleDescription(pick(en, tr));
      await see(field(page, name)).toHaveValue(typed[name] ?? '');
    }
    const open = (en, tr) => button(page, pick(en, tr)).first().click();
    const cancel = () => page.getByRole('dialog').locator('form > :last-child > button').first().click();

    await open('Edit', 'Düzenle');
    await refused({ url: 'https://a:b@receiver.test' }, 'url', /URL.*Authorization/, /kimlik bilgileri.*Authorization/);
    await refused({ url: endpoint.url, filterTypes: 'a, ç' }, 'filterTypes', /event type/, /olay türü/);
    await page.mouse.click(2, 2);
    await page.getByRole('alertdialog').getByRole('button').first().click();
    await see(field(page, 'filterTypes')).toHaveValue('a, ç');
    await cancel();
    await open('Add header', 'Başlık ekle');
    await refused({ name: 'x-sig', value: '1' }, 'name', /x-sig.*extraSignature/, /x-sig.*ek imza/);
    await refused({ name: 'X-Şube' }, 'name', /not a header name/, /başlık adı değil/);
    await refused({ name: 'X-Branch', value: 'Şişli' }, 'value', /Latin-1\./, /Latin-1 dışında/);
    await cancel();
    await open('Rotate', 'Yenile');
    await refused({ key: endpoint.secret }, 'key', /the current secret/, /şu anki/);
    await cancel();

    const chat = await startChat('slack');
    await chat.close();
    await world.succeed('POST', `${app}/alert-channel`, chat.destination);
    await page.goto(`${app}/alerts`);
    await open('Test', 'Test Et');
    await see(page.getByRole('main').getByRole('listitem')).toContainText(
      pick('host refused the', 'bağlantıyı reddetti'),
    );
    await open('Add channel', 'Kanal ekle');
    await refused({ threadId: 'bir' }, 'threadId', /whole number/, /tam sayı/);
    await refused({ threadId: '', chatId: 'our group' }, 'chatId', /chat’s number/, /sohbet numarası/);
    await cancel();

    await page.goto('/operator/event-types');
    await open('Add event type', 'Olay türü ekle');
    await refused({ name: 'taken', example: '{\n"a": }' }, 'example', /line 2, column 6/, /2\. satır, 6\. sütun/);
    await refused({ example: '', schema: '[]' }, 'schema', /an object/, /Bir nesne/);
    await refused({ name: 'taken', schema: '' }, 'name', /already has/, /zaten var/);
    await open('Add highlight', 'Öne çıkan ekle');
    const pointer = page.getByPlaceholder('/order/id');
    await pointer.fill('order.id');
    await submit(page).click();
    await see(pointer).toHaveAccessibleDescription(pick(/Must be a JSON pointer/, /JSON pointer olmalı/));
    await cancel();

    await page.goto(`${app}/settings`);
    await refused({ uid: 'taken' }, 'uid', /has the uid/, /zaten kullanılıyor/);
    await refused({ name: ' ' }, 'name', /not be empty/, /Boş olamaz/);
    await refused({ throttleRate: '1,5' }, 'throttleRate', /whole number/, /tam sayı/);
  },
);
