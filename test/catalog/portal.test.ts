import { expect } from 'vitest';
import { warningsOf } from '@/lib/engine/publish/validation/warnings';
import { button, link } from '@/test/portal/pages';
import { see, test } from '@/test/support/browser';

const spec = (type: string) => `webhooks:
  order.created:
    post:
      requestBody: {content: {application/json: {schema: {properties: {id: {type: ${type}}}}}}}
  order.secret:
    post: {x-svix-feature-flags: [beta]}`;

test('an operator imports a document, has it checked, and acts on the warnings', async ({ world, portal }) => {
  portal.expectRefusal(422);
  const page = await portal.signIn('operator', { path: '/operator/event-types' });
  await button(page, 'Import OpenAPI').click();
  await page.getByLabel('Or paste the document').fill(spec('int'));
  await button(page, 'Preview').click();
  await see(page.getByRole('dialog').getByRole('alert')).toContainText('schema/properties/id/type');
  const file = { name: 'shop.yaml', mimeType: 'application/yaml', buffer: Buffer.from(spec('integer')) };
  await page.getByLabel('File').setInputFiles(file);
  await button(page, 'Preview').click();
  await see(page.getByText('1 type is added')).toBeVisible();
  await see(page.getByRole('status').filter({ hasText: '1 type is left out' })).toContainText('order.secret');
  expect((await world.succeed('GET', '/event-type')).data).toEqual([]);
  await button(page, 'Import').click();

  await button(page, 'Edit').click();
  await page.getByLabel('A payload that does not fit').selectOption('warn');
  await button(page, 'Save').click();
  await see(page.getByText('Checked: warns')).toBeVisible();
  await world.app();
  const { id } = await world.publish('order.created', { id: 'one' });
  await world.publish('order.paid');
  await warningsOf(world.ctx).finish();

  await page.goto('/operator');
  await link(page, 'See the warnings').click();
  const warnings = page.getByRole('region', { name: 'Warnings' }).getByRole('listitem');
  await button(warnings.filter({ hasText: 'no event type "order.paid"' }), 'Add to the catalog').click();
  await button(page, 'Save').click();
  await see(warnings).toHaveText([/payload.id to meet "type": "integer"/]);
  await link(warnings, 'Open the latest').click();
  await see(page.getByText(id)).toBeVisible();
});

test('the public page has the operator’s name, and is not found while the catalog is private', async ({
  world,
  portal,
}) => {
  portal.expectRefusal(404);
  await world.succeed('PUT', '/branding', { name: 'Lale' });
  const page = await portal.newPage();
  await page.goto('/catalog');
  await see(page.getByText('Not found')).toBeVisible();
  await see(page).toHaveTitle(/Lale/);
  expect((await page.request.get('/catalog/openapi.json')).status()).toBe(404);
  const operator = await portal.signIn('operator', { path: '/operator/event-types' });
  await button(operator, 'Public catalog').click();
  await operator.getByRole('switch', { name: 'Anyone may read the catalog' }).click();
  await see(operator.getByRole('link', { name: 'Open the public page' })).toBeVisible();
  expect((await (await page.request.get('/catalog/openapi.json')).json()).info.title).toBe('Lale');
});
