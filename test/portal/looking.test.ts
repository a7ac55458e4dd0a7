import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { see, test } from '@/test/support/browser';
import { button, link } from './pages';

/** The words that a shell would hand to curl. */
async function curlArguments(page): Promise<string[]> {
  await button(page, 'Copy as curl').click();
  await see(page.getByText('Copied')).toBeAttached();
  const command = await page.evaluate(() => navigator.clipboard.readText());
  const { stdout } = await promisify(execFile)('sh', ['-c', `curl() { printf '%s\\0' "$@"; }\n${command}`]);
  return stdout.split('\0').slice(0, -1);
}

test("one order's delivery is found by a value in its payload, and its request copied as curl", async ({
  world,
  portal,
}) => {
  const endpoint = await world.endpoint({ policy: 'muditapos' });
  const url = `${endpoint.origin}/it's/$(date)`;
  await world.succeed('PATCH', endpoint.path, { url });
  for (const orderId of ['GTR-4470', 'GTR-4471', 'GTR-4472']) {
    await world.publish('order.created', { orderId, note: "Ayşe'nin $(date) `date` \\ siparişi" });
    await world.advance('1s');
  }
  const page = await portal.signIn('developer', { app: { id: endpoint.appId } });
  await link(page, 'Deliveries').click();
  await see(link(page, 'order.created')).toHaveCount(3);
  await page.getByRole('searchbox').fill(' gtr-4471 ');
  await see(link(page, 'order.created')).toHaveCount(1);
  await see(page).toHaveURL(/\?q=gtr-4471$/);
  await link(page, 'order.created').click();

  const { headers, body } = endpoint.requests[1];
  const words = await curlArguments(page);
  expect(body).toContain('GTR-4471');
  expect([...words.slice(0, 2), ...words.slice(-2)]).toEqual(['--globoff', url, '--data-raw', body]);
  const signed = ['content-type', 'webhook-id', 'webhook-timestamp', 'webhook-signature'];
  expect(words).toEqual(expect.arrayContaining(signed.map((name) => `${name}: ${headers[name]}`)));
});

test("a receiver's script stays text, a payload keeps its digits, and a URL's credentials are masked", async ({
  world,
  portal,
}) => {
  const script = '<script>document.body.remove()</script><img src=x onerror="document.body.remove()">';
  const payload = '{"id":9007199254740993,"price":1.10,"b":1,"10":2}';
  const formatted = /"id": 9007199254740993,\s+"price": 1\.10,\s+"b": 1,\s+"10": 2/;
  const endpoint = await world.endpoint({
    policy: 'muditapos',
    answers: { status: 500, headers: { 'content-type': 'text/html' }, body: script.padEnd(2000, '.') },
  });
  await world.succeed('PATCH', endpoint.path, { url: endpoint.url.replace('//', '//bob:p%40ss@') });
  await world.succeed('POST', `/app/${endpoint.appId}/msg`, `{"eventType":"order.created","payload":${payload}}`);
  await world.settle();
  const credentials = new RegExp(`bob:|p%40ss|p@ss|${btoa('bob:p@ss')}`);
  const page = await portal.signIn('developer', { app: { id: endpoint.appId } });

  await link(page, 'See why').click();
  await see(page.getByRole('heading', { level: 1 })).toHaveText(endpoint.url.replace('//', '//***@'));
  await page.getByRole('tab', { name: 'History' }).click();
  await see(page.getByText('Edited')).toBeVisible();
  expect(await page.content()).not.toMatch(credentials);
  await page.getByRole('tab', { name: 'Deliveries' }).click();

  await link(page, 'order.created').click();
  await see(page.getByRole('group', { name: 'Response body' })).toHaveText(script.padEnd(1024, '.'));
  await see(page.getByText('Cut here')).toBeVisible();
  await see(page.getByRole('group', { name: 'Request body' })).toHaveText(formatted);
  await page.getByRole('radio', { name: 'Raw' }).click();
  await see(page.getByRole('group', { name: 'Request body' })).toHaveText(payload);
  expect([await page.content(), ...(await curlArguments(page))].join()).not.toMatch(credentials);

  await link(page, 'Where else it went').click();
  await see(page.getByRole('group', { name: 'Payload' })).toHaveText(formatted);
});

test("an attempt is charted on the viewer's own day and hour, and a click on its bar filters the list", async ({
  world,
  portal,
}) => {
  world.clock.moveTo(Date.parse('2026-11-02T02:30Z'));
  const endpoint = await world.endpoint();
  await world.publish('order.created');
  await world.advance('1m');
  const path = `/app/${endpoint.appId}/endpoints/${endpoint.id}`;
  const viewers = [
    // This day has 25 hours: the clocks went back in it.
    [
      'America/Los_Angeles',
      /^Nov 1, 6:00\s–\s7:00\sPM/,
      'Sun, Nov 1',
      '2026-11-01T07:00:00.000Z',
      '2026-11-02T08:00:00.000Z',
    ],
    ['Asia/Kolkata', /^Nov 2, 8:00\s–\s9:00\sAM/, 'Mon, Nov 2', '2026-11-01T18:30:00.000Z', '2026-11-02T18:30:00.000Z'],
  ] as const;
  for (const [timezoneId, hour, day, after, before] of viewers) {
    const page = await portal.signIn('developer', { app: { id: endpoint.appId }, path, timezoneId });
    const chart = page.getByRole('figure', { name: 'Attempts over time' });
    await see(chart.getByRole('listitem')).toHaveText([hour]);
    await page.getByRole('radio', { name: '30 days' }).click();
    await see(chart.getByRole('listitem')).toHaveText([`${day}; 200: 1`]);
    await chart.locator('.recharts-bar-rectangle path').hover();
    await see(chart.locator('.recharts-tooltip-wrapper')).toContainText(day);
    await chart.locator('.recharts-bar-rectangle path').click();
    await see(page).toHaveURL(`${portal.url}${path}?range=30d&attemptAfter=${after}&attemptBefore=${before}`);
    await see(link(page, 'order.created')).toBeVisible();
    await page.close();
  }
});

test('a message says why each endpoint did not get it, and is sent to one on request', async ({ world, portal }) => {
  const app = await world.app();
  await world.endpoint({ app, description: 'Invoices', filterTypes: ['invoice.*'] });
  await world.publish('order.created', { order: 1 }, { eventId: 'order-1' });
  await world.advance('1m');
  const late = await world.endpoint({ app, description: 'Kitchen' });
  const page = await portal.signIn('developer', { app, path: `/app/${app.id}/deliveries` });
  await page.getByRole('searchbox').fill('order-1');
  await link(page, 'see where that message went').click();

  const fate = (name: string) => page.getByRole('listitem').filter({ hasText: name });
  await see(fate('Invoices')).toContainText('This endpoint does not listen to this event type.');
  await see(fate('Kitchen')).toContainText('Created later');
  await button(fate('Kitchen'), 'Send now').click();
  await see(fate('Kitchen')).toContainText('Delivered at the first attempt.');
  expect(late.requests).toHaveLength(1);
});

test('a page says so while its polls fail, and keeps what it had', async ({ world, portal }) => {
  const { appId } = await world.endpoint();
  const page = await portal.signIn('developer', { app: { id: appId }, path: `/app/${appId}/endpoints` });
  await see(page.getByText('Not yet confirmed')).toBeVisible();
  portal.expectRefusal(502);
  await page.route('**/overview', (route) => route.fulfill({ status: 502, body: 'Bad Gateway' }));
  const notice = page.getByText('what you see may be out of date');
  await see(notice).toBeVisible();
  await see(page.getByText('Not yet confirmed')).toBeVisible();
  await page.unrouteAll();
  await see(notice).toBeHidden();
});

test('the browser is told to run no script that the portal did not write', async ({ portal }) => {
  const page = await portal.newPage();
  const policy = (await page.goto('/sign-in')).headers()['content-security-policy'];
  expect(policy.split('; ')).toEqual(expect.arrayContaining(["default-src 'self'", "frame-ancestors 'none'"]));
  await see(button(page, 'Sign in')).toBeVisible();
  await page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<p onclick="this.remove()">Planted</p>'));
  await page.getByText('Planted').click();
  await expect.poll(portal.takeProblems).toEqual([expect.stringContaining('Content Security Policy')]);
  await see(page.getByText('Planted')).toBeVisible();
});
