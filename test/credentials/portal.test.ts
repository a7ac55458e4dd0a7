import { expect } from 'vitest';
import { testReceiver } from '@/test/send/fixture';
import { see, test } from '@/test/support/browser';
import { bankEndpoint, pkiFor } from './peers';

test('a developer gets through to a bank by following the diagnoses', async ({ world, portal, skip }) => {
  const pki = pkiFor(skip);
  world.ctx.settings.sourceIps = ['203.0.113.7'];
  const bank = await bankEndpoint(world, pki);
  const tokens = await testReceiver({ answers: [401, { status: 200, body: { access_token: 'the-token' } }] });
  const where = { app: { id: bank.appId }, path: `/app/${bank.appId}/endpoints/${bank.id}?tab=settings` };
  const page = await portal.signIn('developer', where);
  portal.expectRefusal(422);
  const [card, dialog] = [page.getByRole('region', { name: 'Certificates and OAuth' }), page.getByRole('dialog')];
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const field = (name: string) => dialog.locator(`[name=${name}]`);
  async function save(values: Record<string, string>) {
    for (const [name, value] of Object.entries(values)) await field(name).fill(value);
    await see(dialog.getByRole('button', { name: 'Save' })).not.toHaveAttribute('aria-busy', 'true');
    await dialog.getByRole('button', { name: 'Save' }).click();
  }
  await see(page.getByRole('region', { name: 'Source addresses' })).toContainText('203.0.113.7');

  await press('Add a private authority');
  await save({ ca: pki.root.cert });
  await see(card).toContainText('CN=Bank Root');
  await press('Test');
  await see(page.getByText('Your server wants a client certificate')).toBeVisible();

  await press('Add a client certificate');
  await save({ certificate: pki.tls.certificate, privateKey: pki.root.key });
  await see(field('privateKey')).toHaveAccessibleDescription(/not the key of the certificate “CN=Şube İstemcisi”/);
  await save({ privateKey: pki.client.key });
  await see(card).toContainText(/CN=Şube İstemcisi.*CN=Bank Issuing.*CN=Bank Root/);

  await press('Add an OAuth client');
  await save({ tokenUrl: tokens.url, clientId: 'teslim', clientSecret: 'the-secret' });
  await see(card).toContainText(tokens.url);
  await press('Test');
  await see(page.getByText('The OAuth server refused the client')).toBeVisible();
  await press('Change the OAuth client');
  await save({ scopes: 'webhooks' });
  await see(card).toContainText('teslim · webhooks');
  await press('Test');
  await expect.poll(() => bank.requests[0]?.headers.authorization).toBe('Bearer the-token');

  await press('Remove the client certificate');
  await press('Remove');
  await see(card).not.toContainText('Şube');
  const reader = await portal.signIn('read-only', { ...where, locale: 'tr' });
  const readersCard = reader.getByRole('region', { name: 'Sertifikalar ve OAuth' });
  await see(readersCard).toContainText(/Yok.*CN=Bank Root/);
  await see(readersCard.getByRole('button')).toHaveCount(0);
});

test('a failing proxy shows on the operator’s page with its cure, and on an endpoint’s', async ({ world, portal }) => {
  world.ctx.settings.proxyUrl = 'http://proxy.test';
  const value = JSON.stringify({ reason: 'proxy-refuses-teslim', code: 'HTTP 407', since: world.clock.now() });
  await world.ctx.db.prisma.setting.create({ data: { name: 'proxy-fault', value } });
  const page = await portal.signIn('operator', { path: '/operator' });
  await see(page.getByRole('alert').first()).toContainText(/refuses Teslim \(HTTP 407\).*TESLIM_PROXY_URL/);
  const { appId, id } = await world.endpoint();
  await page.goto(`/app/${appId}/endpoints/${id}`);
  await see(page.getByText('The fault is not your server’s')).toBeVisible();
});
