import { DAY_MS } from '@/policy/time';
import { see, test } from '@/test/support/browser';
import { publishMany } from '@/test/support/deliveries';
import { seedDeliveries } from '@/test/support/seed';
import { button } from './pages';

test('a figure that stopped at its bound or is an estimate says so, and Recover and the lab can go further', async ({
  world,
  portal,
}) => {
  const deep = await world.endpoint({ paused: true });
  const { appId, id } = await world.endpoint();
  await publishMany(world, { appId }, 3);
  await world.settle();
  await world.stopWorkers();
  const { sql } = world.ctx.db;
  const now = world.clock.now();
  await seedDeliveries(sql, deep, { count: 6000, from: now - DAY_MS, dueAt: now });
  await seedDeliveries(sql, { appId, id }, { count: 5100, from: now - DAY_MS, status: 'dead' });
  await sql('analyze teslim.pending_delivery');

  const page = await portal.signIn('operator', { path: '/operator' });
  await see(page.getByRole('link', { name: /^≈\s[\d,]+$/ })).toHaveCount(2);

  await page.goto(`/app/${appId}/endpoints/${id}`);
  await see(page.getByText(/1,000\+/).first()).toBeVisible();
  await button(page, 'Recover…').click();
  await see(page.getByRole('dialog')).toContainText('5,100');

  await page.goto(`/app/${appId}/lab?tab=replay`);
  await see(page.getByText('only its newest 5,000 messages')).toBeVisible();
  await button(page, 'Replay up to 50,000').click();
  await see(page.getByText('only its newest')).toHaveCount(0);
  await see(page.getByText('5,100').first()).toBeVisible();
});
