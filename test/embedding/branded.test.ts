import { expect } from 'vitest';
import { SECTIONS, sectionOfPage } from '@/policy/sections';
import { furnish } from '@/test/access/furnish';
import { button, link } from '@/test/portal/pages';
import { see, test } from '@/test/support/browser';
import { BRAND, embed, frameOf, inFrame, portalLink, wordsOf } from './fixture';

test('with every section hidden, no framed page calls one, leads to one or names Teslim', async ({ world, portal }) => {
  const site = await embed(world, portal);
  const { app, path, ids } = await furnish(world, 'own');
  await world.succeed('PUT', '/branding', { ...BRAND, hidden: SECTIONS });
  await world.succeed('PUT', '/catalog/settings', { public: true });
  const page = await portal.newPage();
  const frame = frameOf(page);
  const endpoint = `${path}/endpoints/${ids.endpoint_id}`;
  const pages = [
    [path, 'Kitchen display|Bad gateway|502'],
    [endpoint, 'order.created'],
    [`${endpoint}?tab=settings`, 'x-tenant'],
    [`${endpoint}?tab=history`, 'An operator'],
    [`${path}/deliveries/${ids.delivery_id}`, 'acme-delivery-id'],
    [`${path}/messages/${ids.msg_id}`, 'Kitchen display'],
    ['/catalog', 'A guest placed an order'],
  ];
  for (const [next, words] of pages) {
    site.show(next === '/catalog' ? portal.url + next : (await portalLink(world, app, { next })).url);
    await page.goto(site.origin);
    await see(frame.getByRole('main')).toContainText(new RegExp(words));
    await see(frame.locator('[aria-busy=true]')).toHaveCount(0);
    expect.soft(await wordsOf(frame), next).not.toMatch(/.{0,60}teslim/i);
    const targets = await inFrame(frame, () => [...document.links].map(({ pathname }) => pathname));
    expect.soft(targets.filter(sectionOfPage), next).toEqual([]);
  }
  expect(portal.takeProblems().filter((problem) => !problem.includes(`outside host: ${site.origin}`))).toEqual([]);
});

test('under a brand, an operator still reads which key acted, and names the guest of a link', async ({
  world,
  portal,
}) => {
  await world.succeed('PUT', '/branding', BRAND);
  const { id, appId } = await world.endpoint();
  const page = await portal.signIn('operator', { path: `/app/${appId}/endpoints/${id}?tab=history` });
  await see(page.getByRole('main')).toContainText('TESLIM_API_KEY');
  await link(page, 'Members').click();
  await button(page, 'Create a link').click();
  await page.getByLabel('Shown as').fill('Deniz Kaya');
  await button(page.getByRole('dialog'), 'Create').click();
  await button(page, 'Done').click();
  await see(button(page, 'End Deniz Kaya')).toBeVisible();
});

test('the longest name leaves a phone its menu', async ({ world, portal }) => {
  await world.succeed('PUT', '/branding', { ...BRAND, name: 'W'.repeat(64) });
  const page = await portal.signIn('read-only', { app: await world.app(), viewport: { width: 390, height: 844 } });
  for (const part of [button(page, 'Menu'), page.getByRole('banner').getByText(/^Read.only$/)])
    await see(part).toBeInViewport({ ratio: 1 });
});
