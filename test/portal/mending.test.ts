import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished } from 'vitest';
import { PRESETS } from '@/policy/presets';
import { PASSWORD } from '@/test/access/calls';
import { see, test } from '@/test/support/browser';
import { addPerson } from '@/test/support/people';
import { startReceiver } from '@/test/support/receiver';
import { button, link, tabTo } from './pages';

test('a developer signs in, adds an endpoint, sees it fail in the list and the chart, redelivers and activates', async ({
  world,
  portal,
}) => {
  await world.succeed('PUT', '/policy/impatient', { ...PRESETS.iletiniz, disable: { consecutiveDead: 2 } });
  const app = await world.app({ policy: 'impatient' });
  const { email } = await addPerson(world, 'developer', { app, password: PASSWORD });
  const receiver = await startReceiver({ answers: 404 });
  onTestFinished(() => receiver.close());
  const page = await portal.newPage();
  await page.goto('/sign-in');
  await page.getByLabel('E-mail').fill(email);
  await page.getByLabel('Password').fill(PASSWORD);
  await button(page, 'Sign in').click();
  await button(page, 'Add endpoint').click();
  portal.expectRefusal(422);
  await page.getByLabel('URL', { exact: true }).fill('example.com/h');
  await button(page, 'Add').click();
  await see(page.getByRole('dialog').getByRole('alert')).toContainText('https://');
  await page.getByLabel('URL', { exact: true }).fill(receiver.url);
  await button(page, 'Add').click();
  await see(page.getByText('No deliveries yet')).toBeVisible();

  await world.publish('order.created');
  await world.advance('1s');
  await button(page, 'Test').click();
  await see(page.getByRole('status').filter({ hasText: 'The test' })).toContainText(
    /The test failed: 404.*Your server has nothing at this path/,
  );
  const row = page.getByRole('row', { name: /order\.created/ });
  await see(row).toContainText(/Dead.*404/);
  await see(page.getByRole('figure', { name: 'Attempts over time' }).getByRole('listitem')).toContainText(['404: 2']);
  await page.getByRole('list', { name: 'By result' }).getByRole('button', { name: /^404/ }).click();
  await see(page).toHaveURL(/attempt=404/);

  await button(row, 'Redeliver').click();
  await see(page.getByText('Too many deliveries in a row were dead.')).toBeVisible();
  const [first, , again] = receiver.requests.map(({ headers }) => headers['webhook-id']);
  expect(again).toBe(first);
  await button(page, 'Activate').click();
  await see(page.getByText('Not yet confirmed', { exact: true })).toBeVisible();
  expect((await world.succeed('GET', `/app/${app.id}/endpoint`)).data).toMatchObject([{ disabled: false }]);
});

test('by keyboard alone, an endpoint disabled over a weekend is understood, mended, tested, activated and recovered', async ({
  world,
  portal,
}) => {
  const endpoint = await world.endpoint({
    policy: 'iletiniz',
    description: 'CRM sync',
    answers: ({ path }) => (path === '/moved' ? 200 : 404),
  });
  const publish = (count: number) =>
    world.succeed('POST', '/msg/batch', {
      messages: Array.from({ length: count }, (_, order) => ({
        appId: endpoint.appId,
        eventType: 'order.created',
        payload: { order },
      })),
    });
  const friday = await publish(50);
  await world.advance('1d');
  const saturday = await publish(5);
  await world.advance('2d');

  const page = await portal.signIn('developer', { app: { id: endpoint.appId } });
  async function press(target) {
    await tabTo(target);
    await page.keyboard.press('Enter');
  }
  await see(page.getByText('CRM sync is disabled')).toBeVisible();
  await press(link(page, 'See why'));
  await see(page.getByText('This endpoint was disabled 3 days ago')).toBeVisible();
  await see(
    page.getByText(/Too many deliveries in a row were dead.*limit is 50.*It has missed 55 messages/),
  ).toBeVisible();
  await see(page.getByRole('list', { name: 'By result' })).toContainText('404 50');
  await see(page.getByText('Your server has nothing at this path (404)')).toBeVisible();

  await press(button(page, 'Edit'));
  await see(page.getByLabel('URL', { exact: true })).toBeFocused();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.type(`${endpoint.origin}/moved\n`);
  await see(button(page, 'Edit')).toBeFocused();
  await press(button(page, 'Test'));
  await see(page.getByText('The test arrived: 200')).toBeVisible();
  await press(button(page, 'Activate'));
  await see(page.getByText('55 messages were missed')).toBeVisible();
  const before = endpoint.requests.length;
  await press(button(page, 'Send them'));
  await see(page.getByText('Recovery started')).toBeVisible();
  await world.advance('1m');
  await see(page.getByRole('status').filter({ hasText: 'Recovery finished' })).toContainText('55 delivered.');

  const recovered = endpoint.requests.slice(before).map(({ path, headers }) => `${path} ${headers['webhook-id']}`);
  expect(recovered.sort()).toEqual([...friday.data, ...saturday.data].map(({ id }) => `/moved ${id}`).sort());
});

test('under muditapos, the page says that 204 is the problem', async ({ world, portal }) => {
  const endpoint = await world.endpoint({ policy: 'muditapos', answers: 204 });
  await world.publish('order.created');
  await world.advance('61s');
  const page = await portal.signIn('developer', { app: { id: endpoint.appId } });
  await see(page.getByText('Your server answered 204, which this policy counts as a failure')).toBeVisible();
  await link(page, 'See why').click();
  const lesson = /Your server answered 204, which this policy counts as a failure.*Make your handler answer 200\./;
  await see(page.getByRole('main')).toContainText(lesson);
  await see(page.getByRole('list', { name: 'By result' })).toContainText('204 not accepted');

  await link(page, 'order.created').click();
  await see(page.getByRole('status').filter({ hasText: lesson })).toBeVisible();
  await see(page.getByRole('main')).toContainText(/Attempt 1.*Attempt 2.*Attempt 3, planned.*Gives up/);
});

test('a secret is rotated with no failed delivery', async ({ world, portal }) => {
  let known: string;
  // Not `verify`, which holds the timestamp to the machine's clock.
  const signedWith = (secret: string, { headers, body }) =>
    headers['webhook-signature']
      .split(' ')
      .includes(new Webhook(secret).sign(headers['webhook-id'], new Date(headers['webhook-timestamp'] * 1000), body));
  const endpoint = await world.endpoint({
    description: 'Kitchen display',
    answers: (request) => (signedWith(known, request) ? 200 : 401),
  });
  const deliver = () => world.publish('order.created').then(world.settle);
  known = endpoint.secret;
  await deliver();

  const page = await portal.signIn('developer', { app: { id: endpoint.appId } });
  await link(page, 'Kitchen display').click();
  await page.getByRole('tab', { name: 'Settings' }).click();
  await button(page, 'Rotate').click();
  await page.getByLabel('Keep the old secret for').selectOption('1 hour');
  await button(page, 'Rotate secret').click();
  await see(page.getByText('The old secret also signs until')).toBeVisible();
  await deliver();
  known = await page.getByText(/^whsec_/).textContent();
  await deliver();
  await world.advance('61m');
  await deliver();

  expect(endpoint.requests.map((request) => signedWith(endpoint.secret, request))).toEqual([true, true, true, false]);
  await page.getByRole('tab', { name: 'History' }).click();
  await see(page.getByText(/Secret rotated · developer\d+@example.com/)).toBeVisible();
  await page.getByRole('tab', { name: 'Deliveries' }).click();
  await see(page.getByRole('row', { name: /order\.created/ })).toHaveText(Array(4).fill(/^Succeeded.*2001\/100/));
});
