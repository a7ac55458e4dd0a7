import AxeBuilder from '@axe-core/playwright';
import { expect } from 'vitest';
import { doubleClick, see, test } from '@/test/support/browser';
import { button } from './pages';

test('a replay is counted first, and sends once what was counted', async ({ world, portal }) => {
  const app = await world.app();
  for (const type of ['order.created', 'order.created', 'refund.issued']) await world.publish(type);
  const endpoint = await world.endpoint({ app, filterTypes: ['order.*'] });
  await world.publish('order.created');
  await world.settle();
  const page = await portal.signIn('developer', { app, path: `/app/${app.id}/endpoints/${endpoint.id}` });
  await button(page, 'Replay…').click();
  const dialog = page.getByRole('dialog');
  for (const text of ['2 messages will be sent', '1 message is left out']) await see(dialog).toContainText(text);
  await dialog.getByLabel('Until').fill('2020-01-01T00:00');
  await see(dialog).toContainText('The end must be after the start');
  await see(button(dialog, 'Start replay')).toHaveCount(0);
  await dialog.getByLabel('Until').fill('');
  await dialog.getByLabel('Which messages').selectOption('bulk-replay');
  await see(dialog).toContainText('3 messages will be sent');
  expect((await new AxeBuilder({ page }).include('[role=dialog]').analyze()).violations).toEqual([]);

  await world.advance('1s');
  await world.publish('order.created');
  await world.settle();
  await doubleClick(button(dialog, 'Start replay'));
  await see(dialog).toHaveCount(0);
  await world.settle();
  expect(endpoint.requests).toHaveLength(2 + 3);
  await see(page.getByRole('main')).toContainText('3 delivered');
});
