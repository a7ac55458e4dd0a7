import { expect } from 'vitest';
import { doubleClick, see, test } from '@/test/support/browser';
import { publishMany } from '@/test/support/deliveries';
import { seedDeliveries } from '@/test/support/seed';
import { button, link } from './pages';

const rowOf = (page, text: string) => page.getByRole('row').filter({ hasText: text });

function open(portal, { appId }, path: string) {
  return portal.signIn('developer', { app: { id: appId }, path: `/app/${appId}${path}` });
}

test('a filter is typed, marks the old rows while it loads, and is still there on the way back', async ({
  world,
  portal,
}) => {
  const endpoint = await world.endpoint();
  const [sql, now] = [world.ctx.db.sql, world.clock.now()];
  await seedDeliveries(sql, endpoint, { count: 70, from: now - 9000, status: 'dead', eventType: 'rare' });
  await seedDeliveries(sql, endpoint, { count: 60, from: now - 5000, eventType: 'common' });
  const page = await open(portal, endpoint, '/deliveries');
  await see(link(page, 'common')).toHaveCount(50);

  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(/event_types=rare/, (route) => released.then(() => route.continue()));
  await page.getByLabel('Event type').fill('rare');
  await see(page.locator('[aria-busy=true]')).toContainText('common');
  release();
  await see(link(page, 'rare')).toHaveCount(50);

  await page.getByLabel('Last result').fill('50');
  await see(page.getByText('A result is a code such as 503')).toBeVisible();
  await page.getByLabel('Last result').fill('5XX');
  await see(page).toHaveURL(/code=5XX/);
  await button(page, 'Any time').click();
  await page.getByLabel('From').fill('2026-03-02T10:00');
  await page.getByLabel('To', { exact: true }).fill('2026-03-01T10:00');
  await button(page, 'Apply').click();
  await see(page.getByLabel('To', { exact: true })).toHaveAccessibleDescription(/later than the start/);
  await button(page, 'Cancel').click();

  await button(page, 'Load more').click();
  await see(link(page, 'rare')).toHaveCount(70);
  for (const goBack of [() => page.goBack(), () => link(page.getByRole('main'), 'Deliveries').click()]) {
    await link(page, 'rare').last().click();
    await see(page.getByRole('heading', { level: 1 })).toHaveText('rare');
    await goBack();
    await see(link(page, 'rare')).toHaveCount(70);
    await see(page.getByLabel('Event type')).toHaveValue('rare');
  }
});

test('Redeliver sends once, moves no row, and its row says what came of it', async ({ world, portal }) => {
  const endpoint = await world.endpoint({ policy: 'iletiniz', answers: [404, 404, 200] });
  for (const type of ['lower', 'upper']) {
    await world.publish(type);
    await world.advance('1s');
  }
  await world.succeed('POST', `${endpoint.path}/test`);
  const page = await open(portal, endpoint, `/endpoints/${endpoint.id}?status=missed`);
  const redeliver = (type: string) => button(rowOf(page, type).last(), 'Redeliver');
  await see(page.getByText('2 messages were missed')).toBeVisible();
  await redeliver('lower').hover();
  const place = await redeliver('lower').boundingBox();

  await doubleClick(redeliver('upper'), 150);
  await see(rowOf(page, 'upper')).toContainText('Changed');
  expect(await redeliver('lower').boundingBox()).toEqual(place);
  endpoint.answerWith(503);
  await redeliver('lower').click();
  await see(page.getByText(/messages? (was|were) missed/)).toBeHidden();
  await see.poll(() => redeliver('lower').boundingBox()).toEqual(place);
  await world.settle();
  expect(endpoint.requests.slice(3).map(({ headers }) => headers['teslim-event-type'])).toEqual(['upper', 'lower']);

  await page.getByLabel('Status').selectOption('dead');
  await see(rowOf(page, 'upper')).toContainText('Sent again, and arrived');
  await see(rowOf(page, 'lower')).toContainText('A copy is pending');
  await world.jump(600);
  await redeliver('lower').click();
  await see(page.getByText(/A copy was already waiting|It is queued/)).toBeVisible();
  await world.succeed('PATCH', endpoint.path, { disabled: true });
  await see(button(page, 'Redeliver')).toHaveCount(0);
});

test('Recover counts what the list shows, says what it leaves out, and leaves a record of what it did not send', async ({
  world,
  portal,
}) => {
  const endpoint = await world.endpoint({ throttleRate: 1, disabled: true });
  await world.publish('order.created', { city: 'İzmir' }, { eventId: 'order-4711' });
  await world.publish('stock.low', { order: 4711 });
  await publishMany(world, endpoint, 3);
  await world.settle();
  await world.succeed('POST', `${endpoint.path}/activate`);
  await world.succeed('PATCH', endpoint.path, { filterTypes: ['order.*'] });
  const page = await open(portal, endpoint, `/endpoints/${endpoint.id}?q=4711`);
  await see(rowOf(page, 'Skipped')).toHaveCount(2);
  await see(link(page, 'see where that message went')).toBeHidden();

  await button(page, 'Recover…').click();
  await see(page.getByRole('dialog')).toContainText(/1 message will be sent.*1 missed message is left out/);
  await doubleClick(button(page, 'Start recovery'), 100);
  await see(page.getByRole('status').filter({ hasText: 'Recovery finished' })).toContainText('1 delivered.');
  await world.advance('2s');

  await doubleClick(button(page, 'Send them'));
  await see(page.getByText('Recovering: 1 of 3 tried')).toBeVisible();
  await button(page, 'Stop recovery').click();
  await button(page.getByRole('dialog'), 'Stop recovery').click();
  await see(page.getByText('Recovery stopped')).toBeVisible();
  await page.goto(`/app/${endpoint.appId}/endpoints/${endpoint.id}?status=skipped`);
  await see(rowOf(page, 'Its copy was not sent')).toHaveCount(2);
  await page.getByText(/^Recovery of .*, stopped: 1 delivered, 2 not sent\.$/).click();
  await see(page.getByText(/^Recovery of .*: 1 delivered\.$/)).toBeVisible();
  expect(endpoint.requests).toHaveLength(2);
});

test('an event id that two types share shows both messages, and a payload of null is no erased one', async ({
  world,
  portal,
}) => {
  const endpoint = await world.endpoint({ filterTypes: ['order.made'] });
  for (const type of ['order.made', 'order.paid'])
    await world.publish(type, null, { eventId: 'order-1', orderingKey: type === 'order.paid' ? 'table-7' : null });
  await world.settle();
  const page = await open(portal, endpoint, '/deliveries?q=order-1');
  await link(page, 'see where that message went').click();

  await see(page.getByRole('heading', { name: /^order\./ })).toHaveText(['order.paid', 'order.made']);
  await see(page.getByRole('group', { name: 'Payload' })).toHaveText(['null', 'null']);
  await see(page.locator('dt:text-is("Ordering key") + dd')).toHaveText(['table-7']);
  await button(page, 'Send now').click();
  await see(page.getByText('Delivered at the first attempt.')).toHaveCount(2);
  expect(endpoint.requests.map(({ headers }) => headers['teslim-event-type'])).toEqual(['order.made', 'order.paid']);
});
