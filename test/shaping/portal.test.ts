import { expect } from 'vitest';
import { get } from '@/test/deliveries/calls';
import { see, test } from '@/test/support/browser';
import { deliver, handlerOf, scripted } from './fixture';

test('a filter and a script are written beside a preview of a real message, and saved', async ({ world, portal }) => {
  const endpoint = await world.endpoint({ format: 'payload' });
  await deliver(world, endpoint, '{"id":9007199254740993}');
  const path = `/app/${endpoint.appId}/endpoints/${endpoint.id}?tab=shaping`;
  const page = await portal.signIn('developer', { app: { id: endpoint.appId }, path });
  const [preview, filter] = [page.getByRole('region', { name: 'Preview' }), page.getByLabel('Filter, in JSON')];
  await see(preview).toContainText('It matches');

  portal.expectRefusal(422);
  await filter.fill('{"id":{"$gt":true}}');
  await see(preview).toContainText('id.$gt: Must be a number or a text.');
  await page.getByRole('button', { name: 'Save the filter' }).click();
  await see(filter).toHaveAccessibleDescription('id.$gt: Must be a number or a text.');
  await filter.fill('{"id":9007199254740992}');
  await see(preview).toContainText('Filtered out: its payload does not match');
  await filter.fill('{"id":9007199254740993}');
  await page.getByRole('button', { name: 'Save the filter' }).click();
  await see(page.getByText('The filter applies from the next message on').first()).toBeVisible();

  await page.getByRole('button', { name: 'Add a script' }).click();
  await page.getByLabel('JavaScript').fill(handlerOf('webhook.payload.a.b'));
  await see(preview).toContainText('The script throws on line 2');
  await page.getByLabel('JavaScript').fill(handlerOf('webhook.payload.key = webhook.env.KEY'));
  await page.getByRole('button', { name: 'Add a variable' }).click();
  await page.getByLabel('Name', { exact: true }).fill('KEY');
  await page.getByLabel('Value').fill('hush-hush');
  await see(preview).toContainText(/9007199254740993,\s+"key": "hush-hush"/);
  await page.getByRole('button', { name: 'Save the script' }).click();
  await see(page.getByLabel('Value')).toHaveValue('***');

  await page.getByRole('button', { name: 'Add a variable' }).click();
  await page.getByLabel('Name', { exact: true }).last().fill('MORE');
  await page.getByLabel('Value').last().fill('two');
  await page.getByRole('button', { name: 'Save the script' }).click();
  await see(page.getByLabel('Value').last()).toHaveValue('***');
  expect((await get(world, `${endpoint.path}/transformation`)).variables).toEqual({ KEY: 'hush-hush', MORE: 'two' });
  expect(endpoint.requests).toHaveLength(1);
  await deliver(world, endpoint, '{"id":9007199254740993}');
  expect(endpoint.requests[1].body).toBe('{"id":9007199254740993,"key":"hush-hush"}');
});

test('a typed value goes to its own variable, and undoes nothing that a teammate did meanwhile', async ({
  world,
  portal,
}) => {
  const endpoint = await scripted(world, '', { variables: { GONE: 'one', MINE: 'two', OTHER: 'three' } });
  const path = `/app/${endpoint.appId}/endpoints/${endpoint.id}?tab=shaping`;
  const page = await portal.signIn('developer', { app: { id: endpoint.appId }, path });
  // The preview may still name the variable that is gone.
  portal.expectRefusal(422);
  await page.getByLabel('Value').nth(1).fill('typed');
  const theirs = { enabled: false, variables: { MINE: '***', OTHER: '***', THEIRS: 'four' } };
  await world.succeed('PATCH', `${endpoint.path}/transformation`, theirs);
  await see(page.getByRole('region', { name: 'Script' }).getByText('Off', { exact: true })).toBeVisible();
  await page.getByRole('button', { name: 'Save the script' }).click();
  await see(page.getByLabel('Name', { exact: true }).first()).not.toHaveValue('GONE');
  const { enabled, variables } = await get(world, `${endpoint.path}/transformation`);
  expect([enabled, variables]).toEqual([false, { MINE: 'typed', OTHER: 'three', THEIRS: 'four' }]);

  await world.advance('1s');
  await page.getByLabel('Value').first().fill('again');
  await page.getByRole('button', { name: 'Save the script' }).click();
  await see(page.getByLabel('Value').first()).toHaveValue('***');
});

test('a delivery says that its script cancelled it or failed, and leads to its preview', async ({ world, portal }) => {
  const endpoint = await scripted(world, 'webhook.cancel = webhook.payload.n.toFixed() === "1"');
  const [cancelled, failed] = [await deliver(world, endpoint), await deliver(world, endpoint, '{}')];
  const pageOf = ({ id }) => `/app/${endpoint.appId}/deliveries/${id}`;
  const page = await portal.signIn('developer', { app: { id: endpoint.appId }, path: pageOf(cancelled) });
  await see(page.getByText('The endpoint’s script cancelled it.')).toBeVisible();
  await see(page.getByText('Dead', { exact: true })).toHaveCount(0);

  await page.goto(pageOf(failed));
  await see(page.getByText('The endpoint’s script threw an error, so nothing was sent')).toBeVisible();
  await page.getByRole('link', { name: 'Preview this message' }).click();
  await see(page.getByRole('region', { name: 'Preview' })).toContainText("cannot read property 'toFixed' of undefined");
});

test('a link without ManageTransformations gets the filter and the preview, and no script editor', async ({
  world,
  portal,
}) => {
  const endpoint = await scripted(world, 'webhook.payload = "shaped"');
  await deliver(world, endpoint);
  const { url } = await world.succeed('POST', `/auth/app-portal-access/${endpoint.appId}`, {
    capabilities: ['ManageEndpoint', 'ManageEndpointSecret', 'CreateAttempts'],
    next: `/app/${endpoint.appId}/endpoints/${endpoint.id}?tab=shaping`,
  });
  const page = await portal.newPage();
  await page.goto(url.slice(new URL(url).origin.length));
  await page.getByRole('button', { name: 'Continue' }).click();
  await see(page.getByText('does not allow changing scripts')).toBeVisible();
  await see(page.getByRole('region', { name: 'Preview' })).toContainText('"shaped"');
  await see(page.getByLabel('Filter, in JSON')).toBeEditable();
  await see(page.getByLabel('JavaScript')).toHaveCount(0);
});
