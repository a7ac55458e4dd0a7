import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { readVariables } from '@/lib/base/settings';
import { see, test } from '@/test/support/browser';
import { OPERATOR_KEY } from '@/test/support/context';
import { addGonePolicy } from '@/test/support/gone-policy';
import { addChat, addSmtp, rejectingEndpoint } from './fixture';

const read = (url: string) => readVariables({ TESLIM_ENTRY_URL: url }).TESLIM_ENTRY_URL;

test.for([
  ['shop.example/webhooks', 'must be a URL that starts with https://'],
  ['https://shop.example/in?app={app_id}', 'may hold {appId} and {next}'],
  ['https://shop.example/in?app={appId', 'may hold {appId} and {next}'],
  ['https://shop.example:port/in', 'is not a valid URL'],
  ['https://{appId}.shop.example/', 'must have {appId} and {next} in its path or query'],
  ['https://bob:secret@shop.example/', 'must hold no user name or password'],
  [`https://shop.example/${'x'.repeat(500)}`, 'must be at most 500 characters'],
])('a wrong TESLIM_ENTRY_URL stops the start, and says why (%#)', ([url, cause]) => {
  expect(() => read(url)).toThrow(`TESLIM_ENTRY_URL ${cause}`);
});

test('TESLIM_ENTRY_URL may be pasted from an address bar', () => {
  expect(read(' https://shop.example/%7BappId%7D?next=%7bnext%7d ')).toBe('https://shop.example/{appId}?next={next}');
});

test('an application’s alerts lead through the entry page, and the operator’s to the portal', async ({ world }) => {
  Object.assign(world.ctx.settings, { url: 'https://teslim.test', entryUrl: 'https://shop.example/{appId}?to={next}' });
  const { appId, kill } = await rejectingEndpoint(world);
  const chats = [await addChat(world, appId, 'discord'), await addChat(world, null, 'discord')];
  await kill();
  const [{ id }] = (await world.succeed('GET', `/app/${appId}/delivery`)).data;
  expect(chats.map((chat) => chat.texts()[0].split('\n').at(-1))).toEqual([
    `https://shop.example/${appId}?to=%2Fapp%2F${appId}%2Fdeliveries%2F${id}`,
    `https://teslim.test/app/${appId}/deliveries/${id}`,
  ]);
});

test('a portal link’s `next` is a path inside its application, or is refused', async ({ world }) => {
  const [{ id }, other] = [await world.app({ uid: 'lale' }), await world.app()];
  const ask = (next) => world.api('POST', '/auth/app-portal-access/lale', { next });
  for (const [next, opens] of [
    [`/app/${id}/deliveries?status=dead&q=a%26b`, `/app/${id}/deliveries?status=dead&q=a%26b`],
    [' /app/lale/endpoints ', `/app/${id}/endpoints`],
    ['', null],
    [null, null],
  ]) {
    expect.soft(new URL((await ask(next)).body.url).searchParams.get('next')).toBe(opens);
  }
  for (const next of [
    '/operator',
    `/app/${other.id}`,
    `/app/${id}x`,
    `/app/${id}/../${other.id}`,
    `/app/${id}/%2e%2e/%2E%2E/operator`,
    `/app/${id}/..%2F..%2Foperator`,
    `//elsewhere.example/app/${id}`,
    `/\\elsewhere.example/app/${id}`,
    `https://elsewhere.example/app/${id}`,
  ]) {
    const { status, text } = await ask(next);
    expect.soft([status, text], next).toEqual([422, expect.stringContaining('next-outside-application')]);
  }
  expect((await world.succeed('GET', `/auth/app/${id}/portal-link`)).data).toHaveLength(4);
});

/** The operator's page, whose customer is signed in there. It makes a portal link and redirects to it. */
async function startShop(portalUrl: string) {
  const server = createServer(async (request, response) => {
    const query = new URL(request.url, portalUrl).searchParams;
    const answer = await fetch(`${portalUrl}/api/v1/auth/app-portal-access/${query.get('app')}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${OPERATOR_KEY}`, 'content-type': 'application/json' },
      body: JSON.stringify({ next: query.get('next') }),
    });
    response.writeHead(302, { location: (await answer.json()).url, connection: 'close' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

test('a contact’s mail leads through the operator’s page to the endpoint, and so does an ended visit', async ({
  world,
  portal,
}) => {
  const [smtp, shop] = [await addSmtp(world), await startShop(portal.url)];
  world.ctx.settings.entryUrl = read(`http://${shop}/webhooks?app={appId}&next={next}`);
  const app = await world.app({ policy: await addGonePolicy(world), contactEmails: ['ayse@lale.example'] });
  const endpoint = await world.endpoint({ app, answers: 410 });
  await world.publish('order.created');
  await world.settle();
  const endpointPage = `${portal.url}/app/${app.id}/endpoints/${endpoint.id}`;
  const page = await portal.newPage();
  const throughShop = () => page.getByRole('link', { name: `Continue through ${shop}` }).click();
  async function arriveAt(url) {
    await page.getByRole('button', { name: 'Continue' }).click();
    await see(page).toHaveURL(url);
    await see(page.getByRole('navigation').first()).toBeVisible();
  }
  portal.expectRefusal(401);

  await page.goto(smtp.mails[0].text.trim().split('\n').at(-1));
  const spentLink = page.url();
  await arriveAt(endpointPage);
  await see(page.getByRole('button', { name: 'Activate' }).first()).toBeVisible();

  const filtered = `${portal.url}/app/${app.id}/deliveries?status=dead`;
  await world.succeed('POST', `/auth/app/${app.id}/expire-all`, {});
  await page.goto(filtered);
  await see(page.getByText('Your portal link has ended')).toBeVisible();
  await throughShop();
  await arriveAt(filtered);

  await page.context().clearCookies();
  await page.goto(endpointPage);
  await throughShop();
  await arriveAt(endpointPage);

  portal.expectRefusal(404);
  await page.goto(spentLink);
  await throughShop();
  await arriveAt(endpointPage);

  const { url } = await world.succeed('POST', `/auth/app-portal-access/${app.id}`, {});
  await page.goto(`/link?next=/operator${new URL(url).hash}`);
  await arriveAt(`${portal.url}/app/${app.id}`);
});

test('the operator finds who has nobody to tell, and adds a contact', async ({ world, portal }) => {
  await addSmtp(world);
  const { appId, kill } = await rejectingEndpoint(world);
  await kill();
  const page = await portal.signIn('operator', { path: '/operator' });
  const untold = page.getByRole('region', { name: 'Failing, with nobody to tell' }).first();
  await see(untold).toContainText('It has no channel, developer or contact.');
  await untold.getByRole('link', { name: 'Lale' }).click();

  await page.getByLabel('Contact 1').fill(' ');
  await page.getByLabel('Contact 2').fill('ayse.lale.example');
  await page.getByLabel('Language of the mails').selectOption('Turkish');
  portal.expectRefusal(422);
  await page.getByRole('button', { name: 'Save' }).click();
  await see(page.getByLabel('Contact 2')).toHaveAccessibleDescription(/one e-mail address/);
  await page.getByLabel('Contact 2').fill('Ayşe <Ayse@lale.example>');
  await page.getByRole('button', { name: 'Save' }).click();
  await see(page.getByLabel('Contact 1')).toHaveValue('ayse@lale.example');
  expect(await world.succeed('GET', `/app/${appId}`)).toMatchObject({
    contactEmails: ['ayse@lale.example'],
    language: 'tr',
  });
  expect((await world.succeed('GET', '/overview/untold')).data).toEqual([]);
});
