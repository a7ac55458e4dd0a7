import { expect } from 'vitest';
import { COMMAND } from '@/lib/access/caller';
import { createKey } from '@/lib/accounts/keys';
import { make, PASSWORD, withMail } from '@/test/access/calls';
import { doubleClick, see, test } from '@/test/support/browser';
import { addPerson } from '@/test/support/people';
import { button, pathOf } from './pages';

test.for([0, 250])(
  'a double click, %i ms apart, on Create, Continue or Remove acts once, and its result stays',
  async (gapMs, { world, portal }) => {
    const app = await world.app();
    const leaver = await addPerson(world, 'developer', { app });
    const page = await portal.signIn('operator', { path: `/app/${app.id}/tokens` });
    const dialog = page.getByRole('dialog');
    await button(page, 'Create a token').click();
    await page.getByLabel('Name').fill('Deploy');
    await doubleClick(button(dialog, 'Create'), gapMs);
    await see(dialog.getByText(/^tsl_app_/)).toBeVisible();
    await page.mouse.click(5, 300);
    await see(dialog.getByText(/^tsl_app_/)).toBeVisible();
    expect((await world.succeed('GET', `/app/${app.id}/token`)).data).toHaveLength(1);

    await page.goto(`/app/${app.id}/members`);
    await button(page, `Remove ${leaver.email}`).click();
    await see(button(dialog, 'Remove')).toBeEnabled();
    await doubleClick(button(dialog, 'Remove'), gapMs);
    await see(page.getByText('Member removed')).toBeVisible();

    await button(page, 'Create a link').click();
    await doubleClick(button(dialog, 'Create'), gapMs);
    const url = await dialog.getByText(/link#link_/).textContent();
    expect((await world.succeed('GET', `/auth/app/${app.id}/portal-link`)).data).toHaveLength(1);
    const guest = await portal.newPage();
    await guest.goto(pathOf(url));
    await doubleClick(button(guest, 'Continue'), gapMs);
    await see(button(guest, 'Guest')).toBeVisible();
  },
);

test('a password that is reset from an invitation leads back to it, also in another browser', async ({
  world,
  portal,
}) => {
  const smtp = await withMail(world);
  const app = await world.app();
  const { email } = await addPerson(world, null, { password: PASSWORD });
  const page = await portal.newPage();
  await page.goto(pathOf((await make(world, `/app/${app.id}/invitation`, { email })).url));
  await button(page, 'Forgot your password?').click();
  await button(page, 'Send the link').click();
  await expect.poll(() => smtp.mails).toHaveLength(2);

  const phone = await portal.newPage();
  portal.expectRefusal(422);
  await phone.goto(/http\S+/.exec(smtp.mails[1].text)[0]);
  await phone.getByLabel('New password').fill('short');
  await button(phone, 'Continue').click();
  await see(phone.getByLabel('New password')).toHaveAccessibleDescription('A password has 8 to 256 characters.');
  await phone.getByLabel('New password').fill('a new password');
  await button(phone, 'Continue').click();
  await see(phone.getByText(`You are signed in as ${email}`)).toBeVisible();
  await button(phone, 'Continue').click();
  await see(phone).toHaveURL(`${portal.url}/app/${app.id}`);
});

test('on a phone, two keys of one name and two long addresses are told apart, and the command is named in Turkish', async ({
  world,
  portal,
}) => {
  const keys = [
    await createKey(world.ctx, COMMAND, { name: 'Backend' }),
    await make(world, '/key', { name: 'Backend' }),
  ];
  const { email } = await addPerson(world, null, {
    email: 'muhasebe.ve.finans.birimi@kadikoy.lale-lokantalari.example',
  });
  const page = await portal.signIn('operator', {
    path: '/operator/keys',
    locale: 'tr-TR',
    viewport: { width: 390, height: 800 },
  });
  const rowOf = ({ hint }) =>
    page.getByRole('row').filter({ has: page.getByText(`…${hint}`).filter({ visible: true }) });
  await see(rowOf(keys[0])).toContainText(/Oluşturan: teslim komutu\s+Son kullanım: Hiçbir zaman/, {
    useInnerText: true,
  });
  await see(rowOf(keys[1])).toContainText('Oluşturan: TESLIM_API_KEY', { useInnerText: true });

  await page.goto('/operator/users');
  const isCut = (element) =>
    element.scrollWidth > element.clientWidth || element.getBoundingClientRect().right > innerWidth;
  expect(await page.getByText(email).evaluate(isCut)).toBe(false);
});
