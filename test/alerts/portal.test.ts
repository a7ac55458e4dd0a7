import { expect } from 'vitest';
import { addHook, ALLOW } from '@/test/hooks/fixture';
import { see, test } from '@/test/support/browser';
import { addChat } from './fixture';
import { BOT_TOKEN, startChat, telegramError } from './services';

test('a developer adds a Telegram channel, reads why it is refused, and mends it', async ({ world, portal }) => {
  const app = await world.app();
  const chat = await startChat('telegram');
  world.ctx.settings.telegramUrl = chat.origin;
  chat.answerFirst(telegramError(400, 'Bad Request: chat not found'));
  const page = await portal.signIn('developer', { app, path: `/app/${app.id}/alerts` });
  const dialog = page.getByRole('dialog');
  const channel = page.getByRole('list', { name: 'Channels' });

  await page.getByRole('button', { name: 'Add channel' }).click();
  await dialog.getByLabel('Bot token').fill('my-bot');
  await dialog.getByLabel('Chat ID').fill('-41');
  await dialog.getByLabel('Language of the alerts').selectOption('Turkish');
  await dialog.getByLabel('Dead delivery').uncheck();
  portal.expectRefusal(422);
  await dialog.getByRole('button', { name: 'Add', exact: true }).click();
  await see(dialog.getByRole('alert')).toContainText('the token that BotFather gave');
  await dialog.getByLabel('Bot token').fill(BOT_TOKEN);
  await dialog.getByRole('button', { name: 'Add', exact: true }).click();
  await see(channel).toContainText('Turkish · Failing endpoint, Breaker opened');

  await channel.getByRole('button', { name: 'Test' }).click();
  await see(channel).toContainText('HTTP 400: Bad Request: chat not found');
  await channel.getByRole('button', { name: 'Edit' }).click();
  await dialog.getByLabel('Chat ID').fill('-42');
  await dialog.getByRole('button', { name: 'Save' }).click();
  await channel.getByRole('button', { name: 'Test' }).click();
  await see(channel).toContainText('Working');
  expect(chat.messages().at(-1)).toMatchObject({ chat_id: '-42', text: expect.stringContaining('Test Uyarısı') });

  await channel.getByRole('button', { name: 'Delete' }).click();
  await dialog.getByRole('button', { name: 'Delete' }).click();
  await see(page.getByText('No channels yet')).toBeVisible();
});

test('a developer adds a gate for an answer of their own shape, and sees its decisions arrive', async ({
  world,
  portal,
}) => {
  const app = await world.app();
  await world.endpoint({ app, answers: [{ status: 200, body: { ok: true } }, 502] });
  const page = await portal.signIn('developer', { app, path: `/app/${app.id}/hooks` });
  const dialog = page.getByRole('dialog');

  await page.getByRole('button', { name: 'Add hook' }).click();
  await dialog.getByLabel('Name').fill('order.accept');
  await dialog.getByLabel('Without a usable answer').selectOption('closed');
  await dialog.getByLabel('Timeout in seconds').fill('1.5');
  await dialog.getByText('My receiver answers in another shape').click();
  await dialog.getByLabel('Where the decision is').fill('/ok');
  await dialog.getByLabel('The value that allows').fill('true');
  await dialog.getByRole('button', { name: 'Add', exact: true }).click();
  await see(page.getByText('denies if no usable answer comes within 1.5 sec')).toBeVisible();

  for (const order of [1, 2])
    await world.succeed('POST', `/app/${app.id}/hook/order.accept/call`, { payload: { order } });
  await see(page.getByRole('row')).toContainText(['Decision', /Denied.*failMode.*502/, /Allowed.*Receiver.*200/]);
});

test('a read-only visitor sees channels and hooks, and no button that changes one', async ({ world, portal }) => {
  const { appId } = (await addHook(world, ALLOW)).endpoint;
  await addChat(world, appId, 'slack');
  const page = await portal.signIn('read-only', { app: { id: appId } });
  for (const [name, shown] of [
    ['alerts', 'Slack'],
    ['hooks', 'order.accept'],
  ] as const) {
    await page.goto(`/app/${appId}/${name}`);
    await see(page.getByRole('main').getByRole('listitem')).toContainText(shown);
    await see(page.getByRole('main').getByRole('button', { name: /Add|Edit|Delete|Test/ })).toHaveCount(0);
  }
});
