import { expect } from 'vitest';
import { PRESETS } from '@/policy/presets';
import { button } from '@/test/portal/pages';
import { see, test } from '@/test/support/browser';
import { attemptTimesOf, deliveriesOf } from '@/test/support/deliveries';

/** The cells of one line of the lab's result, without its label. */
const resultLine = (page, label: string) =>
  page.getByRole('table', { name: 'Result' }).getByRole('row', { name: label }).locator('td:not(:first-child)');

const field = (page, name: string) => page.getByRole('textbox', { name, exact: true });

test('an operator edits a policy, sees the lab change, saves it, and the next delivery follows it', async ({
  world,
  portal,
}) => {
  await world.succeed('PUT', '/policy/orders', PRESETS.muditapos);
  const endpoint = await world.endpoint({ policy: 'orders', answers: 503 });
  const page = await portal.signIn('operator', { path: '/operator/policies' });
  await page.getByRole('link', { name: 'orders' }).click();

  // Of a three-hour outage's 180 messages, three attempts a minute apart save the last 2, and five save the last 4.
  await see(resultLine(page, 'Dead')).toHaveText(['178']);
  await field(page, 'Attempts').fill('0');
  await see(page.getByText('retry.attempts: must be at least 1')).toBeVisible();
  await see(button(page, 'Save…')).toBeDisabled();
  await field(page, 'Attempts').fill('5');
  await see(resultLine(page, 'Dead')).toHaveText(['178', '176']);
  await see(page.getByRole('definition').first()).toHaveText('4 min');

  await field(page, 'Age ceiling').fill('90s');
  await see(page.getByText('only 2 of 5 attempts can happen')).toBeVisible();
  await field(page, 'Age ceiling').fill('');
  await page.getByRole('tab', { name: 'Contract' }).click();
  await see(page.getByText('up to 5 attempts over 4 min')).toBeVisible();

  await button(page, 'Save…').click();
  await see(page.getByRole('dialog')).toContainText('touches 1 endpoint and 1 application');
  await button(page, 'Save').click();
  await see(page.getByText('Policy saved')).toBeVisible();

  await world.publish('order.created');
  await world.advance('10m');
  expect(await attemptTimesOf(world, (await deliveriesOf(world, endpoint))[0])).toEqual([0, 60, 120, 180, 240]);
});

test('a preset is saved under a new name, and its contract made public', async ({ world, portal }) => {
  const page = await portal.signIn('operator', { path: '/operator/policies/iletiniz' });
  await field(page, 'Timeout').fill('7s');
  await button(page, 'Save as…').click();
  await field(page, 'Name').fill('sms');
  await button(page, 'Save').click();
  await see(page.getByRole('heading', { name: 'sms', level: 1 })).toBeVisible();
  expect((await world.succeed('GET', '/policy/sms')).document).toEqual({ ...PRESETS.iletiniz, timeout: '7s' });

  await page.getByRole('switch', { name: 'Public contract' }).click();
  await see(page.getByText('Becomes public when you save')).toBeVisible();
  expect((await world.api('GET', '/contract/sms')).status).toBe(404);
  await button(page, 'Save…').click();
  await button(page, 'Save').click();
  await see(page.getByRole('link', { name: '/contract/sms' })).toBeVisible();
  const stranger = await portal.newPage({ locale: 'tr-TR' });
  await stranger.goto('/contract/sms');
  await see(stranger.getByText('Uç noktanız 7 sn içinde')).toBeVisible();
});

test("a developer reads the contract, shares a scenario by its link, and replays an endpoint's history", async ({
  world,
  portal,
}) => {
  const endpoint = await world.endpoint({ policy: 'muditapos', answers: 502 });
  await world.publish('order.created');
  await world.advance('3m');
  endpoint.answerWith(200);
  await world.publish('order.created');
  await world.advance('10m');

  const app = { id: endpoint.appId };
  const page = await portal.signIn('developer', { app, path: `/app/${app.id}/policy` });
  await see(page.getByText('up to 3 attempts over 2 min')).toBeVisible();
  const worker = page.waitForEvent('worker');
  await page.getByRole('link', { name: 'Try it in the lab' }).click();
  await worker;

  await page.getByRole('radio', { name: 'Burst' }).click();
  await field(page, 'Messages in the burst').fill('60000');
  await see(page.getByText('It has 60,120 messages, and the lab takes 50,000')).toBeVisible();
  await field(page, 'Messages in the burst').fill('1500');
  // With the first steady message, 1,501 meet restomenum's 1,320 places.
  await see(resultLine(page, 'Dropped')).toHaveText(['0', '0', '181']);
  await see(page).toHaveURL(/burst=1500/);
  await page.reload();
  await see(resultLine(page, 'Dropped')).toHaveText(['0', '0', '181']);

  await page.getByRole('tab', { name: 'Replay history' }).click();
  await see(page.getByText('the receiver is taken to answer as it last did')).toBeVisible();
  // What happened, then muditapos, standard and restomenum.
  await see(resultLine(page, 'Dead')).toHaveText(['1', '1', '0', '0']);
});

test("the lab's form and results both follow the URL, and a replay marks the endpoint's own policy", async ({
  world,
  portal,
}) => {
  const app = await world.app({ policy: 'muditapos' });
  await world.endpoint({ app, policy: 'iletiniz' });
  const page = await portal.signIn('developer', { app, path: `/app/${app.id}/lab?policies=muditapos&jitter=on` });
  await field(page, 'Outage lasts').fill('70h');
  await see(resultLine(page, 'Dead')).toHaveText(['4,198']);
  await page.getByRole('link', { name: 'Policy lab' }).click();
  await see(field(page, 'Outage lasts')).toHaveValue('3h');
  await see(page.getByRole('checkbox', { checked: true })).toHaveCount(3);
  await see(resultLine(page, 'Dead')).toHaveText(['178', '0', '0']);
  await see(resultLine(page, 'Longest wait').nth(1)).toHaveText('3 h 1 min');

  await field(page, 'Outage lasts').fill('9999d');
  await see(field(page, 'Outage lasts')).toHaveAccessibleDescription('Give at most 365d.');
  await field(page, 'Outage lasts').fill('');
  await see(page).toHaveURL(/outage=(&|$)/);
  await see(field(page, 'Outage lasts')).toHaveAccessibleDescription(/Give a length of time/);

  await see(page.getByRole('checkbox', { name: 'muditapos (in force)' })).toBeChecked();
  await page.getByRole('tab', { name: 'Replay history' }).click();
  await see(page.getByRole('checkbox', { name: 'in force' })).toHaveAccessibleName('iletiniz (in force)');
  await see(page.getByRole('checkbox', { name: 'in force' })).toBeChecked();
});
