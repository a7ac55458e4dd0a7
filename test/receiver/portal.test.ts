import AxeBuilder from '@axe-core/playwright';
import { Webhook } from 'standardwebhooks';
import { expect } from 'vitest';
import { RECIPES } from '@/components/guide/recipes';
import { button, link } from '@/test/portal/pages';
import { doubleClick, see, test } from '@/test/support/browser';

const violationsOf = async (page) => (await new AxeBuilder({ page }).include('[role=dialog]').analyze()).violations;

test('a developer checks a receiver beside Test, mends it, and checks again from the guide', async ({
  world,
  portal,
}) => {
  const endpoint = await world.endpoint({ description: 'Kitchen' });
  const app = { id: endpoint.appId };
  const other = await world.endpoint({ app, description: 'Till', answers: 419 });
  const page = await portal.signIn('developer', { app, path: `/app/${app.id}/endpoints/${endpoint.id}` });
  await button(page, 'Check my receiver').click();
  expect(endpoint.requests).toEqual([]);
  await doubleClick(button(page, 'Run the check'));
  const dialog = page.getByRole('dialog');
  for (const text of ['passed 3 of 5', 'anyone who knows the URL can forge one']) await see(dialog).toContainText(text);
  expect(endpoint.requests).toHaveLength(6);
  expect(await violationsOf(page)).toEqual([]);

  endpoint.answerWith(({ body, headers }) => {
    try {
      new Webhook(endpoint.secret).verify(body, headers);
      return 200;
    } catch {
      return 401;
    }
  });
  await link(dialog, 'Receivers that pass').click();
  const card = page.getByRole('region', { name: 'Check my receiver' });
  await see(card.getByLabel('Endpoint')).toHaveValue(endpoint.id);
  await button(card, 'Run the check').click();
  await see(card).toContainText('passed all 5 checks');
  await card.getByLabel('Endpoint').selectOption(other.id);
  await see(page).toHaveURL(new RegExp(`endpoint=${other.id}`));
  await see(card).not.toContainText('passed');
  // A click so soon, and on the same spot, would be taken for the second half of a double click.
  await button(card, 'Run the check').press('Enter');
  await see(card).toContainText('CSRF');

  for (const { label, files } of Object.values(RECIPES)) {
    await page.getByRole('radio', { name: label }).click();
    for (const { name, code } of files)
      await see.poll(() => page.getByRole('group', { name }).textContent()).toBe(code);
  }
});

test('an attempt shows its doubt, and its debugger sends nothing that is pasted', async ({ world, portal }) => {
  const endpoint = await world.endpoint({ answers: { status: 200, body: { success: false } } });
  const app = { id: endpoint.appId };
  await world.succeed('POST', `/app/${app.id}/msg`, '{"eventType":"order.created","payload":{"total":1.50}}');
  const { headers, body } = await endpoint.nextRequest();
  await world.settle();
  const [{ id }] = (await world.succeed('GET', `/app/${app.id}/delivery`)).data;
  const path = `/app/${app.id}/deliveries/${id}`;
  const page = await portal.signIn('read-only', { app, path });
  await see(page.getByRole('main')).toContainText('the answer reports an error');

  const requests = [];
  page.on('request', (request) => requests.push(`${request.method()} ${request.url().replace(portal.url, '')}`));
  await button(page, 'Debug the signature').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('The headers').fill(JSON.stringify(headers));
  await dialog.getByLabel('The body').fill(JSON.stringify(JSON.parse(body)));
  await dialog.getByLabel('The secret').fill(endpoint.secret);
  await dialog.getByLabel('The secret').press('Enter');
  for (const text of [
    'headers are as they were sent',
    'parsed and written again',
    `at byte ${body.indexOf('0}}') + 1}.`,
    'This secret signed',
  ])
    await see(dialog).toContainText(text);
  expect(await violationsOf(page)).toEqual([]);

  // Only the page's own polls, which carry nothing.
  expect(
    requests.filter(
      (request) => !/^GET \/(api\/v1\/(me|app\/\w+(\/delivery\/\w+)?)$|_next\/static\/|.*\?_rsc=[\w-]+$)/.test(request),
    ),
  ).toEqual([]);
  expect(page.url()).toBe(portal.url + path);
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, document.cookie]))).not.toContain(
    'whsec_',
  );
});
