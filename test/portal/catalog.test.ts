import { expect } from 'vitest';
import { doubleClick, see, test } from '@/test/support/browser';

test('an operator describes an event type, and a developer reads it in the catalog', async ({ world, portal }) => {
  const endpoint = await world.endpoint({ format: 'payload' });
  const page = await portal.signIn('operator', { path: '/operator/event-types' });
  await page.getByRole('button', { name: 'Add event type' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Name').fill('order.created');
  await dialog.getByLabel('Example payload').fill('{"order": {"id": "7c1e90aa"}}');
  await dialog.getByLabel('JSON Schema').fill('{"properties": ');
  await dialog.getByRole('button', { name: 'Add highlight' }).click();
  await dialog.getByLabel('Label').fill('Sipariş');
  await dialog.getByLabel('JSON pointer').fill('/order/id');
  await see(dialog.getByText('In the example: 7c1e90aa')).toBeVisible();
  await dialog.getByRole('button', { name: 'Save' }).click();
  await see(dialog.getByRole('alert')).toContainText('not valid JSON');

  const id = { type: 'string', description: 'Unique in a branch' };
  await dialog.getByLabel('JSON Schema').fill(JSON.stringify({ properties: { order: { properties: { id } } } }));
  await dialog.getByRole('button', { name: 'Save' }).click();
  await see(page.getByRole('heading', { name: 'order.created' })).toBeVisible();
  await world.succeed('POST', `${endpoint.path}/test`, { eventType: 'order.created' });
  expect(endpoint.requests[0].body).toBe('{"order": {"id": "7c1e90aa"}}');

  const app = { id: endpoint.appId };
  const reader = await portal.signIn('developer', { app, path: `/app/${app.id}/events` });
  await see(reader.getByRole('listitem').filter({ hasText: 'order.id' })).toContainText('Unique in a branch');
  await see(reader.getByRole('button', { name: 'Edit' })).toHaveCount(0);

  await page.getByRole('button', { name: 'Archive', exact: true }).click();
  await see(page.getByRole('button', { name: 'Restore' })).toBeVisible();
  await reader.reload();
  await see(reader.getByText('No event types yet')).toBeVisible();
});

test('editing an event type keeps its earlier schemas and further examples', async ({ world, portal }) => {
  const schemas = { 1: { type: 'array' }, 2: { type: 'object', examples: [{ n: 1 }, { n: 2 }] } };
  await world.succeed('POST', '/event-type', { name: 'order.created', description: '', schemas });
  const page = await portal.signIn('operator', { path: '/operator/event-types' });
  await page.getByRole('button', { name: 'Edit' }).click();
  await page.getByLabel('Example payload').fill('{"n": 9}');
  await page.getByRole('button', { name: 'Save' }).click();
  await see(page.getByRole('dialog')).toHaveCount(0);
  const { schemas: saved } = await world.succeed('GET', '/event-type/order.created');
  expect(saved).toEqual({ ...schemas, 2: { type: 'object', examples: [{ n: 9 }, { n: 2 }] } });
});

test('an example is shown and sent as typed, beside the schema’s own, and survives its name being added again', async ({
  world,
  portal,
}) => {
  const [example, schema] = ['{"id":9007199254740993,"total":145.50}', '{"type": "object", "examples": [{"n": 1.0}]}'];
  const endpoint = await world.endpoint({ format: 'payload', description: 'Till' });
  const page = await portal.signIn('operator', { path: '/operator/event-types' });
  const dialog = page.getByRole('dialog');
  const press = (name) => page.getByRole('button', { name, exact: true }).last().click();
  await press('Add event type');
  await dialog.getByLabel('Name').fill('order.paid');
  await dialog.getByLabel('Example payload').fill(example);
  await dialog.getByLabel('JSON Schema').fill(schema);
  await press('Save');
  await see(dialog).toHaveCount(0);
  await press('Archive');
  await see(page.getByText('order.paid is archived')).toBeVisible();

  portal.expectRefusal(409);
  await press('Add event type');
  await dialog.getByLabel('Name').fill('order.paid');
  await press('Save');
  await dialog.getByRole('button', { name: 'Restore' }).click();
  await see(dialog).toHaveCount(0);
  await press('Edit');
  await see(dialog.getByLabel('Example payload')).toHaveValue(example);
  await see(dialog.getByLabel('JSON Schema')).toHaveValue(schema);

  await page.goto(`/app/${endpoint.appId}/events`);
  await see(page.getByRole('main')).toContainText(/9007199254740993,\s+"total": 145\.50/);
  for (const index of [0, 1]) {
    await page.getByRole('button', { name: 'Send this example' }).nth(index).click();
    await doubleClick(dialog.getByRole('button', { name: 'Send' }), 100);
    await see(dialog).toContainText('Till took it: 200');
    await press('Close');
  }
  expect(endpoint.requests.map(({ body }) => body)).toEqual([example, '{"n": 1.0}']);
});

test('the catalog is searched in any case, sorted in the viewer’s language, and renders Markdown safely', async ({
  world,
  portal,
}) => {
  const description =
    '**Kadıköy** <b>kalın</b> ![plan](https://images.test/a.png) [kaç](javascript:void(0))\n\n- `bir`';
  for (const [name, groupName] of Object.entries({ a: 'Zil', b: 'Ödeme', c: 'İstanbul', d: 'Oturum', e: 'Çağrı' }))
    await world.succeed('PUT', `/event-type/${name}`, { groupName, description: name === 'a' ? description : '' });
  const page = await portal.signIn('operator', { path: '/operator/event-types', locale: 'tr' });
  const types = page.getByRole('navigation', { name: 'Olay türleri' }).getByRole('button');
  await see(types).toHaveText(['e', 'c', 'd', 'b', 'a']);
  for (const [typed, found] of Object.entries({ istanbul: 'c', ÇAĞRI: 'e', KADIKÖY: 'a' })) {
    await page.getByRole('searchbox').fill(typed);
    await see(types).toHaveText([found]);
  }
  const main = page.getByRole('main');
  await see(main.locator('strong, li code')).toHaveText(['Kadıköy', 'bir']);
  await see(main).toContainText('<b>kalın</b>');
  await see(main.locator('img, a[target]')).toHaveText(['plan']);
});

test("an operator changes an application's settings, is told why one is refused, and deletes it", async ({
  world,
  portal,
}) => {
  await world.succeed('PUT', '/policy/own', { timeout: '5s', success: ['2xx'], retry: { attempts: 1 } });
  const { appId } = await world.endpoint({ policy: 'own' });
  const page = await portal.signIn('operator', { path: `/app/${appId}/settings` });
  await see(page.getByRole('option', { name: 'svix' })).toBeAttached();
  await see(page.getByLabel('Policy', { exact: true })).toHaveValue('own');

  portal.expectRefusal(422);
  await page.getByLabel('Environment').selectOption('production');
  await page.getByRole('button', { name: 'Save' }).click();
  await see(page.getByText('First change or delete the endpoint')).toBeVisible();

  await page.getByLabel('Environment').selectOption('sandbox');
  await page.getByLabel('Policy', { exact: true }).selectOption('iletiniz');
  await page.getByLabel('Requests a second').fill('20');
  await page.getByRole('button', { name: 'Save' }).click();
  await see(page.getByRole('link', { name: 'iletiniz' })).toBeVisible();
  expect(await world.succeed('GET', `/app/${appId}`)).toMatchObject({ policy: 'iletiniz', throttleRate: 20 });

  portal.expectRefusal(404);
  await page.getByRole('button', { name: 'Delete application' }).click();
  await page.getByRole('button', { name: 'Delete for good' }).click();
  await page.waitForURL('/');
  expect((await world.api('GET', `/app/${appId}`)).status).toBe(404);
});

test('the backlog says when no worker is running, and empties once one does', async ({ world, portal }) => {
  await world.endpoint();
  await world.stopWorkers();
  await world.publish('order.created');
  const page = await portal.signIn('operator', { path: '/operator' });
  await see(page.getByText('No worker is running')).toBeVisible();
  await see(page.getByRole('table', { name: 'Longest waits' })).toContainText('Lale Lokantası');

  await world.addWorker();
  await see(page.getByText('Nothing is waiting')).toBeVisible();
  await see(page.getByText('No worker is running')).toHaveCount(0);
});
