import { publicKeyFiles } from '@/components/guide/public-key-recipes';
import { button } from '@/test/portal/pages';
import { see, test } from '@/test/support/browser';

test('after a rotation to Ed25519, the card, the debugger and the guide are about the public key', async ({
  world,
  portal,
}) => {
  const endpoint = await world.endpoint();
  const app = { id: endpoint.appId };
  const page = await portal.signIn('developer', { app, path: `/app/${app.id}/endpoints/${endpoint.id}?tab=settings` });
  await button(page, 'Rotate').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Sign with').selectOption('ed25519');
  await see(dialog).toContainText('must verify v1a signatures');
  await dialog.getByLabel('Keep the old secret for').selectOption('0');
  await button(dialog, 'Rotate secret').click();
  await see(page.getByRole('region', { name: 'Public key' })).toContainText('whpk_');

  const { key } = await world.succeed('GET', `${endpoint.path}/secret`);
  const { deliveryId } = await world.succeed('POST', `${endpoint.path}/test`, { payload: { city: 'İzmir' } });
  await page.goto(`/app/${app.id}/deliveries/${deliveryId}`);
  await button(page, 'Debug the signature').click();
  await dialog.getByLabel('The public key').fill(endpoint.secret);
  await see(dialog).toContainText('signed with Ed25519 alone');
  await dialog.getByLabel('The public key').fill(`WEBHOOK_PUBLIC_KEY="${key}"`);
  await see(dialog).toContainText('This public key verifies the attempt');
  await see(dialog).not.toContainText('that your code computed');

  await page.goto(`/app/${app.id}/guide`);
  for (const { name, code } of publicKeyFiles('express'))
    await see.poll(() => page.getByRole('group', { name }).textContent()).toBe(code);
  await page.getByRole('radio', { name: 'Shared secret' }).click();
  await see(page.getByRole('group', { name: 'receiver.mjs' })).toContainText('standardwebhooks');
});
