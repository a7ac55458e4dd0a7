import { expect } from 'vitest';
import { latest } from '@/test/deliveries/calls';
import { doubleClick, see, test } from '@/test/support/browser';
import { publishMany } from '@/test/support/deliveries';
import { button, link } from './pages';

const openEndpoint = (portal, { appId, id }, options = {}) =>
  portal.signIn('developer', { app: { id: appId }, path: `/app/${appId}/endpoints/${id}`, ...options });

/** What a chart tells a screen reader, summed over its buckets by name. */
async function readingsOf(page, name: string) {
  const sums = {};
  for (const bucket of await page.getByRole('figure', { name }).getByRole('listitem').allTextContents()) {
    for (const [series, count] of bucket
      .split('; ')
      .slice(1)
      .map((reading) => reading.split(': ')))
      sums[series] = (sums[series] ?? 0) + Number(count);
  }
  return sums;
}

test("on a mix of traffic, redeliveries and recoveries, every number equals one from the receiver's log", async ({
  world,
  portal,
}) => {
  const log: { id: string; status: number }[] = [];
  let statusOf = (_order: number, _earlier: number) => 200;
  const endpoint = await world.endpoint({
    policy: 'iletiniz',
    format: 'payload',
    answers({ headers, body }) {
      const id = headers['webhook-id'];
      const status = statusOf(JSON.parse(body).n, log.filter((entry) => entry.id === id).length);
      log.push({ id, status });
      return status;
    },
  });
  async function round(answer: typeof statusOf, act: () => Promise<unknown>, wait = '1h') {
    statusOf = answer;
    await act();
    await world.advance(wait);
  }
  const again = async (status: string) =>
    world.succeed('POST', `${(await latest(world, endpoint, `status=${status}`)).path}/redeliver`);
  // The page is opened at five past an hour, so that the first round lies in the part of an hour that opens the period.
  await world.jump(3_600_000 - (world.clock.now() % 3_600_000) + 20 * 60_000);
  await round(
    (_, earlier) => (earlier < 2 ? 503 : 200),
    () => publishMany(world, endpoint, 4),
    '1125m',
  );
  await round(
    (order) => (order < 9 ? 404 : 200),
    () => publishMany(world, endpoint, 20),
  );
  await round(
    (order) => (order < 4 ? 404 : 200),
    () => world.succeed('POST', `${endpoint.path}/recover`, {}),
  );
  await round(
    () => 200,
    () => again('succeeded'),
  );
  await round(
    () => 500,
    () => again('dead'),
  );
  await round(
    () => 200,
    () => again('dead'),
  );

  const ids = [...new Set(log.map(({ id }) => id))];
  const arrived = ids.filter((id) => log.some((entry) => entry.id === id && entry.status === 200)).length;
  const atOnce = ids.filter((id) => log.find((entry) => entry.id === id).status === 200).length;
  const missed = ids.length - arrived;
  const byStatus = {};
  for (const { status } of log) byStatus[status] = (byStatus[status] ?? 0) + 1;
  const percent = (part: number, whole: number) => `${Math.floor((1000 * part) / whole) / 10}%`;
  expect([ids.length, arrived, atOnce]).toEqual([24, 21, 11]);

  const page = await portal.signIn('developer', { app: { id: endpoint.appId }, path: '/' });
  const figure = (label: string) => page.getByRole('term').getByText(label, { exact: true }).locator('+ dd');
  await see(page.getByRole('figure', { name: 'Messages by outcome' })).toBeVisible();
  await see(figure('Messages')).toHaveText(String(ids.length));
  await see(figure('Waiting now')).toHaveText('0');
  await see(figure('Delivered at first try')).toHaveText(percent(atOnce, ids.length));
  await see(figure('Delivered in the end')).toHaveText(percent(arrived, ids.length));
  await see(link(page, `${missed} not delivered`)).toBeVisible();
  await see(page.getByText(`${missed} messages missed.`)).toBeVisible();
  const failures = log.length - byStatus[200];
  await see(page.getByRole('img', { name: `${log.length} attempts in 24 hours, ${failures} failed` })).toBeVisible();
  expect(await readingsOf(page, 'Messages by outcome')).toEqual({
    'First try': atOnce,
    Later: arrived - atOnce,
    'Not delivered': missed,
  });

  await page.goto(`/app/${endpoint.appId}/endpoints/${endpoint.id}`);
  await see(page.getByText(`${missed} messages were missed`)).toBeVisible();
  const results = page.getByRole('list', { name: 'By result' });
  for (const [status, count] of Object.entries<number>(byStatus))
    await see(button(results, `${status} ${count} ${percent(count, log.length)}`)).toBeVisible();
  expect(await readingsOf(page, 'Attempts over time')).toEqual(byStatus);
  await results.getByRole('button', { name: /^503/ }).click();
  await see(page.getByRole('row', { name: /order\.created/ })).toHaveText(Array(4).fill(/Succeeded/));
});

test("a test's result has its time and goes when it no longer applies, and only a button sends one", async ({
  world,
  portal,
}) => {
  for (const name of ['a.made', 'b.made']) await world.succeed('POST', '/event-type', { name, description: '' });
  const endpoint = await world.endpoint({ answers: [500, 200], format: 'payload' });
  const page = await openEndpoint(portal, endpoint);
  const result = page.getByRole('status').filter({ hasText: 'The test' });
  await see(page.getByText('Not yet confirmed')).toBeVisible();
  await doubleClick(button(page, 'Test'), 100);
  await see(result).toContainText(/The test failed: 500.*a\.made/);
  await world.jump('85m');
  await see(result).toContainText('1 hr 25 min ago');
  await result.locator('time').click();
  await see(result.locator('time')).toHaveText(/\d{4}, \d+:\d\d:\d\d/);
  await world.publish('a.made');
  await see(result).toBeHidden();
  await see(page.getByText('Healthy', { exact: true })).toBeVisible();

  await button(page, 'Send a message of your own').click();
  await page.getByRole('dialog').getByLabel('Event type').fill('b.made');
  await page.keyboard.press('ArrowDown');
  await page.getByRole('dialog').getByLabel('Payload').fill('{"id":');
  await button(page, 'Send the test').click();
  await see(page.getByRole('dialog').getByRole('alert')).toContainText('not valid JSON');
  const own = '{"id": 9007199254740993, "total": 145.50}';
  await page.getByRole('dialog').getByLabel('Payload').fill(own);
  await button(page, 'Send the test').click();
  await see(result).toContainText(/The test arrived.*b\.made/);
  expect(endpoint.requests.slice(2).map(({ body }) => body)).toEqual([own]);
  await world.succeed('PATCH', endpoint.path, { url: `${endpoint.origin}/other` });
  await see(result).toBeHidden();
  await see(page.getByText('Not yet confirmed')).toBeVisible();
});

test('behind an open breaker the buttons say what happened, and the count goes with the banner', async ({
  world,
  portal,
}) => {
  const endpoint = await world.endpoint({ answers: 503 });
  await publishMany(world, endpoint, 25);
  await world.advance('10s');
  await world.succeed('PATCH', endpoint.path, { paused: true });
  const page = await openEndpoint(portal, endpoint);
  await button(page, 'Resume').click();
  await see(page.getByText('The pause is over, but the breaker is open')).toBeVisible();
  await see(page.getByText('25 deliveries are waiting.')).toBeVisible();
  await button(page, 'Send now').click();
  await see(page.getByText('one delivery goes as a probe')).toBeVisible();
  await world.settle();
  await world.succeed('PATCH', endpoint.path, { paused: true });
  await world.succeed('PATCH', endpoint.path, { url: `${endpoint.origin}/new` });
  await world.stopWorkers();
  await world.succeed('PATCH', endpoint.path, { paused: false });
  await see(page.getByText('The last error (503) came from the old address.')).toBeVisible();
  await see(page.getByText('Until the next probe: now')).toBeVisible();

  endpoint.answerWith(200);
  await world.jump('5m');
  await world.addWorker();
  await see(page.getByText('Healthy', { exact: true })).toBeVisible();
  expect(await page.getByText(/waiting for a retry|are waiting/).count()).toBe(0);
});

test('the backlog lists the longest wait first, to the minute, and its counts lead to what they count', async ({
  world,
  portal,
}) => {
  const { url } = await world.endpoint({ disabled: true });
  for (let made = 0; made < 21; made++) {
    const { id: appId } = await world.app({ name: `Shop ${made}` });
    await world.succeed('POST', `/app/${appId}/endpoint`, { url, paused: true });
    await publishMany(world, { appId }, made === 0 ? 1 : 2);
    if (made === 0) await world.jump('4m');
  }
  await world.endpoint({ app: await world.app({ name: 'Untried' }) });
  await world.jump('177m');
  const page = await portal.signIn('operator', { path: '/operator', viewport: { width: 390, height: 800 } });
  const rows = page.getByRole('row', { name: /Shop/ });
  await see(rows).toHaveCount(20);
  await see(rows).toContainText([/Shop 0.*3 hr 1 min/, /2 hr 57 min/]);
  await button(page, 'Load more').click();
  await see(rows).toHaveCount(21);
  await link(page, 'Disabled 1').click();
  await see(page.getByRole('table', { name: 'Endpoints: Disabled' }).getByRole('row')).toContainText(['', 'Lale']);
  await link(page, 'Not yet confirmed 1').click();
  await see(page.getByRole('row', { name: /Untried/ })).toBeVisible();
});

test('7 failures in 11,132 show, and a chart of another year says which', async ({ world, portal }) => {
  const endpoint = await world.endpoint();
  const newYear = Date.UTC(new Date(world.clock.now()).getUTCFullYear() + 1, 0, 2);
  await world.jump(newYear - world.clock.now());
  await world.ctx.db.prisma.counter.createMany({
    data: [
      ['200', 11_125, 0],
      ['503', 7, 7],
    ].map(([result, attempts, failures]) => ({
      ...{
        appId: endpoint.appId,
        endpointId: endpoint.id,
        bucket: new Date(newYear - 2 * 86_400_000),
        result,
        attempts,
        failures,
      },
      ...{ totalMs: 0, maxMs: 0, succeeded: 0, firstTry: 0, dead: 0, skipped: 0, dropped: 0, delivered: 0, missed: 0 },
    })),
  });
  const page = await openEndpoint(portal, endpoint);
  await page.getByRole('radio', { name: '30 days' }).click();
  await see(page.getByRole('list', { name: 'By result' }).getByRole('button')).toHaveText([/99\.93%/, /503 +7 0\.06%/]);
  await see(page.getByRole('figure', { name: 'Attempts over time' }).getByRole('listitem')).toContainText([
    /Dec 31, \d{4}/,
  ]);
});
