import { describe, expect, vi } from 'vitest';
import { serveChannel } from '@/lib/alerts/serve-channel';
import { addJobs } from '@/lib/base/jobs/add-jobs';
import { waitingForLock } from '@/test/support/database';
import { test } from '@/test/support/world';
import { addChat, rejectingEndpoint } from './fixture';
import { telegramError } from './services';

const name = 'orders_v2 <prod> @everyone';

describe('an application’s name stays plain text and pings nobody', () => {
  test('on Telegram', async ({ world }) => {
    const endpoint = await rejectingEndpoint(world, name);
    const chat = await addChat(world, endpoint.appId, 'telegram');
    await endpoint.kill();
    const [{ text, entities, parse_mode }] = chat.messages();
    expect([text.includes(name), parse_mode]).toEqual([true, undefined]);
    expect(entities).toEqual([{ type: 'code', offset: text.indexOf('@everyone'), length: 9 }]);
  });

  test('on Slack', async ({ world }) => {
    const endpoint = await rejectingEndpoint(world, `${name} & <!channel>`);
    const chat = await addChat(world, endpoint.appId, 'slack');
    await endpoint.kill();
    const text = expect.stringContaining('orders_v2 &lt;prod&gt; @everyone &amp; &lt;!channel&gt;');
    expect(chat.messages()).toMatchObject([{ text, mrkdwn: false, unfurl_links: false }]);
  });

  test('on Discord', async ({ world }) => {
    const endpoint = await rejectingEndpoint(world, name);
    const chat = await addChat(world, endpoint.appId, 'discord');
    world.ctx.settings.url = 'https://teslim.test';
    await endpoint.kill();
    expect(chat.requests[0]?.path).toBe('/T1/secret-path?wait=true');
    expect(chat.messages()).toMatchObject([{ allowed_mentions: { parse: [] }, flags: 4 }]);
    expect(chat.texts()[0]).toContain(String.raw`orders\_v2 \<prod\> @everyone`);
    expect(chat.texts()[0]).toContain(`https://teslim.test/app/${endpoint.appId}/deliveries/dlv_`);
  });
});

test.for([
  ['telegram', telegramError(429, 'Too Many Requests: retry after 37', { retry_after: 37 }), 37_000],
  ['slack', { status: 429, headers: { 'retry-after': '30' }, body: 'rate_limited' }, 30_000],
  ['discord', { status: 429, body: { message: 'You are being rate limited.', retry_after: 2.457 } }, 2457],
  ['telegram', { status: 403, body: '<h1>Blocked by a proxy</h1>' }, 5000],
  ['telegram', { status: 200, body: '<h1>Welcome to nginx</h1>' }, 5000],
  ['telegram', telegramError(400, 'Bad Request: SOMETHING_NEW'), 5000],
  ['discord', { status: 403, body: { message: 'internal network error', code: 40333 } }, 5000],
  ['discord', { status: 403, body: 'error code: 1010' }, 5000],
  ['slack', { status: 403, body: '<h1>Blocked by a proxy</h1>' }, 5000],
  ['slack', { status: 404, body: 'Cannot POST /T1/secret-path' }, 5000],
  ['slack', { status: 400, body: '<h1>Bad Request</h1>' }, 5000],
] as const)('%s is tried again just when its answer allows (case %#)', async ([kind, answer, waitMs], { world }) => {
  const endpoint = await rejectingEndpoint(world);
  const chat = await addChat(world, endpoint.appId, kind);
  chat.answerFirst(answer);
  await endpoint.kill();
  await world.advance(`${waitMs - 1}ms`);
  expect([chat.requests.length, (await chat.read()).state]).toEqual([1, 'failing']);
  await world.advance('1ms');
  expect(chat.texts()).toEqual([chat.texts()[0], chat.texts()[0]]);
  expect(await chat.read()).toMatchObject({ state: 'working', lastError: null, nextTextAt: null });
});

test.for(['/api', '/api/v6'])(
  'Discord is called on v10, with the user agent that it asks for (%s)',
  async (base, { world }) => {
    const endpoint = await rejectingEndpoint(world);
    const chat = await addChat(world, endpoint.appId, 'discord');
    await world.succeed('PATCH', chat.path, { url: `${chat.origin}${base}/webhooks/1/token?thread_id=2` });
    await endpoint.kill();
    expect(chat.requests).toMatchObject([
      {
        path: '/api/v10/webhooks/1/token?thread_id=2&wait=true',
        headers: { 'user-agent': expect.stringMatching(/^DiscordBot \(https?:\S+, \d+\.\d+\.\d+\)$/) },
      },
    ]);
  },
);

test('a webhook URL whose password holds a # is refused', async ({ world }) => {
  const { status, text } = await world.api('POST', '/alert-channel', {
    kind: 'slack',
    url: 'http://pos:2024#Gizli@host/hook',
  });
  expect([status, text]).toEqual([422, expect.stringContaining('Percent-encode')]);
});

test('a group that became a supergroup gets the alert at once, and keeps its new id', async ({ world }) => {
  const endpoint = await rejectingEndpoint(world);
  const chat = await addChat(world, endpoint.appId, 'telegram');
  const upgraded = 'Bad Request: group chat was upgraded to a supergroup chat';
  chat.answerFirst(telegramError(400, upgraded, { migrate_to_chat_id: -1001234567890 }));
  await endpoint.kill();
  expect(chat.requests).toHaveLength(2);
  await endpoint.kill();
  await world.advance('1s');
  expect(chat.messages().map(({ chat_id }) => chat_id)).toEqual(['-42', '-1001234567890', '-1001234567890']);
  expect(await chat.read()).toMatchObject({ destination: '-1001234567890', state: 'working' });
});

test.for([
  [
    'telegram',
    telegramError(403, 'Forbidden: bot was kicked from the group chat'),
    'HTTP 403: Forbidden: bot was kicked from the group chat',
  ],
  ['telegram', telegramError(400, 'Bad Request: chat not found'), 'HTTP 400: Bad Request: chat not found'],
  ['slack', { status: 410, body: 'channel_is_archived' }, 'HTTP 410: channel_is_archived'],
  ['telegram', telegramError(400, 'Bad Request: CHAT_WRITE_FORBIDDEN'), 'HTTP 400: Bad Request: CHAT_WRITE_FORBIDDEN'],
  ['telegram', telegramError(400, 'Bad Request: PEER_ID_INVALID'), 'HTTP 400: Bad Request: PEER_ID_INVALID'],
  ['slack', { status: 400, body: 'user_not_found' }, 'HTTP 400: user_not_found'],
  [
    'discord',
    { status: 401, body: { message: 'Invalid Webhook Token', code: 50027 } },
    'HTTP 401: Invalid Webhook Token',
  ],
  ['discord', { status: 404, body: { message: 'Unknown Webhook', code: 10015 } }, 'HTTP 404: Unknown Webhook'],
] as const)(
  '%s refuses for good, shows why, and is back after a test (case %#)',
  async ([kind, answer, lastError], { world }) => {
    const endpoint = await rejectingEndpoint(world);
    const chat = await addChat(world, endpoint.appId, kind);
    chat.answerFirst(answer);
    await endpoint.kill();
    await endpoint.kill();
    await world.advance('1m');
    expect(chat.requests).toHaveLength(1);
    expect(await chat.read()).toMatchObject({ state: 'refused', lastError, nextTextAt: null });

    expect((await world.api('POST', `${chat.path}/test`)).body).toEqual({ succeeded: true, error: null });
    await endpoint.kill();
    expect(chat.texts().slice(1)).toEqual([expect.stringContaining('Test alert'), expect.stringContaining('failed')]);
  },
);

test('a text that is rejected is dropped, and the next one goes', async ({ world }) => {
  const endpoint = await rejectingEndpoint(world);
  const chat = await addChat(world, endpoint.appId, 'slack');
  chat.answerFirst({ status: 400, body: 'invalid_payload' });
  await endpoint.kill();
  await endpoint.kill();
  await world.advance('1m');
  expect([chat.requests.length, new Set(chat.texts()).size, (await chat.read()).state]).toEqual([2, 2, 'working']);
});

test('a service that is down is tried at 5, 15 and 35 s, and given up on after a day', async ({ world }) => {
  const endpoint = await rejectingEndpoint(world);
  const chat = await addChat(world, endpoint.appId, 'slack', { triggers: ['dead'] });
  chat.answerWith(502);
  await endpoint.kill();
  const counts = [];
  for (const step of ['4s', '1s', '9s', '1s', '19s', '1s']) {
    await world.advance(step);
    counts.push(chat.requests.length);
  }
  expect(counts).toEqual([1, 2, 2, 3, 3, 4]);
  const warn = vi.spyOn(world.ctx.log, 'warn');
  await world.jump('25h');
  await world.settle();
  expect(warn).toHaveBeenCalledWith(expect.objectContaining({ count: 1 }), 'Dropped alerts that could not be sent');
  expect(await chat.read()).toMatchObject({ state: 'failing', lastError: 'HTTP 502 Bad Gateway', nextTextAt: null });
});

test('a service that hangs delays neither a delivery nor another channel', async ({ world }) => {
  const endpoint = await rejectingEndpoint(world);
  const [stuck, sound] = [await addChat(world, endpoint.appId, 'slack'), await addChat(world, endpoint.appId, 'slack')];
  stuck.answerFirst('hang');
  await world.publish('order.created', {}, { app: endpoint.appId });
  await Promise.all([endpoint.nextRequest(), stuck.nextRequest(), sound.nextRequest()]);
  endpoint.answerWith(200);
  await world.publish('order.created', {}, { app: endpoint.appId });
  await endpoint.nextRequest();
  await world.jump('10s');
  await world.settle();
  expect((await stuck.read()).lastError).toBe('No answer within 10 s');
});

test('a channel whose worker died in mid-text is served again once the lease has run out', async ({ world }) => {
  const endpoint = await rejectingEndpoint(world);
  const chat = await addChat(world, endpoint.appId, 'slack');
  const leaseFor = (interval: string) =>
    world.ctx.db.sql('update teslim.alert_channel set lease_until = now() + $1::interval', [interval]);
  await leaseFor('2 min');
  await endpoint.kill();
  expect(chat.requests).toEqual([]);
  await leaseFor('-1 s');
  await addJobs(world.ctx.db.sql, [{ task: 'alerts', payload: {} }]);
  await world.settle();
  expect(chat.requests).toHaveLength(1);
});

test("a lease that was taken before the database's clock went back does not outlive its holder", async ({ world }) => {
  const endpoint = await rejectingEndpoint(world);
  const chat = await addChat(world, endpoint.appId, 'slack');
  await world.ctx.db.sql(`update teslim.alert_channel set lease_until = now() + '1 h'`);
  await endpoint.kill();
  expect(chat.requests).toHaveLength(1);
});

test('a job that meets the release of its channel waits for it, and serves the channel', async ({ world }) => {
  const endpoint = await rejectingEndpoint(world);
  const chat = await addChat(world, endpoint.appId, 'slack');
  const [{ id }] = await world.ctx.db.sql(`update teslim.alert_channel set lease_until = now() + '2 min' returning id`);
  await endpoint.kill();
  let serving;
  await world.ctx.db.sqlTransaction(async (sql) => {
    await sql('update teslim.alert_channel set lease_until = null');
    serving = serveChannel(world.ctx, id);
    await expect.poll(() => waitingForLock(world.ctx.db)).toBe(1);
  });
  await serving;
  expect(chat.requests).toHaveLength(1);
});
