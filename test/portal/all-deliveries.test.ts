import { expect } from 'vitest';
import { see, test } from '@/test/support/browser';
import { addPerson } from '@/test/support/people';
import { button, link } from './pages';

test('a developer with two installs searches one log by response, opens a row, comes back and redelivers', async ({
  world,
  portal,
}) => {
  const installs = [];
  for (const [name, body] of [
    ['Lale', 'Deadlock found'],
    ['Gül', 'Disk full'],
  ]) {
    const app = await world.app({ name, policy: 'muditapos' });
    installs.push(await world.endpoint({ app, answers: { status: 500, body } }));
    await world.publish('order.created');
  }
  await world.advance('5m');
  const [lale, gul] = installs;
  const { id: userId, cookie } = await addPerson(world, 'developer', { app: { id: lale.appId } });
  await world.ctx.db.prisma.member.create({
    data: { appId: gul.appId, userId, readOnly: true, createdAt: new Date() },
  });
  const page = await portal.newPage();
  await page.context().addCookies([{ ...cookie, url: portal.url }]);
  await page.goto('/');
  await link(page, 'All deliveries').click();

  const rows = page.getByRole('table', { name: 'Deliveries' }).locator('tbody tr');
  await see(rows).toHaveText([/Gül/, /Lale/]);
  await see(button(rows.first(), 'Redeliver')).toHaveCount(0);
  await button(page, 'Search responses').click();
  await page.keyboard.type('deadlock');
  await see(rows).toHaveText([/Lale/]);
  await link(page, 'order.created').click();
  await see(page.getByRole('group', { name: 'Response body' })).toHaveText('Deadlock found');
  await link(page.getByRole('main'), 'Deliveries').click();
  await see(page).toHaveURL('/deliveries?response=deadlock');
  await see(page.getByLabel('Search responses')).toHaveValue('deadlock');

  lale.answerWith(200);
  await button(page, 'Redeliver').click();
  await expect.poll(() => lale.requests.length).toBe(4);
});
