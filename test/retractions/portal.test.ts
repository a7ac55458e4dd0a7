import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { button, link } from '@/test/portal/pages';
import { see, test } from '@/test/support/browser';
import { idsIn } from './calls';

test('an operator holds, counts, retracts and releases, and a developer is told why', async ({ world, portal }) => {
  const app = await world.app({ name: '=HYPERLINK("x")' });
  const endpoint = await world.endpoint({ app });
  const gone = await world.publish('price.changed');
  await world.settle();
  const page = await portal.signIn('operator', { path: '/operator/retractions' });
  const dialog = page.getByRole('dialog');
  await button(page, 'Hold messages').click();
  await dialog.getByLabel('Reason').fill('Wrong prices');
  await button(dialog, 'Hold messages').click();
  await see(button(page, 'Release')).toBeVisible();
  const wrong = await world.publish('price.changed');
  const right = await world.publish('order.created');

  const path = `/app/${app.id}/messages/${wrong.id}`;
  const developer = await portal.signIn('developer', { app, path, locale: 'tr-TR' });
  await see(developer.getByText('Neden: Wrong prices')).toBeVisible();
  await see(developer.getByText('Bekletme kaldırılınca gidecek')).toBeVisible();

  portal.expectRefusal(422);
  await button(page, 'Count').click();
  await see(page.getByText('Give at least an event type')).toBeVisible();
  await page.getByLabel('Event types').fill('price.changed');
  await button(page, 'Count').click();
  await see(button(page, 'Retract 2 messages')).toBeVisible();
  // A count is for the filter that it was made with.
  await page.getByLabel('Tag', { exact: true }).fill('other');
  await see(button(page, 'Retract 2 messages')).toBeHidden();
  await page.getByLabel('Tag', { exact: true }).fill('');
  await button(page, 'Retract 2 messages').click();
  await button(dialog, 'Retract 2 messages').click();

  await see(page.getByRole('heading', { level: 1, name: 'price.changed' })).toBeVisible();
  await see(link(page, app.name)).toBeVisible();
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Every message as CSV').click()]);
  const csv = await text(await download.createReadStream());
  expect(csv.trim().split('\n')).toEqual([expect.stringContaining('msgId'), expect.stringContaining(gone.id)]);
  expect(csv).toContain(`"'=HYPERLINK`);

  await button(page, 'Release').click();
  await button(dialog, 'Release').click();
  await see(dialog).toBeHidden();
  await world.settle();
  expect(idsIn(endpoint)).toEqual([gone.id, right.id]);
  await see(developer.getByText('Operatör bu mesajı geri çekti')).toBeVisible();
});
