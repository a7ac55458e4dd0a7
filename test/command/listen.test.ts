import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished } from 'vitest';
import { launch } from '@/test/support/command';
import { OPERATOR_KEY } from '@/test/support/context';
import { startReceiver } from '@/test/support/receiver';
import { test } from '@/test/support/world';

const SECRET = `whsec_${btoa('k'.repeat(32))}`;

test('listen forwards new messages, signed and with their bytes, and goes on after a failure', async ({ world }) => {
  const { id } = await world.app();
  const publish = (payload) =>
    fetch(`${world.url}/api/v1/app/${id}/msg`, {
      method: 'POST',
      headers: { authorization: `Bearer ${OPERATOR_KEY}`, 'content-type': 'application/json' },
      body: `{"eventType":"order.created","payload":${payload}}`,
    });
  await publish('{"old":true}');
  const receiver = await startReceiver({ answers: [500, 200] });
  onTestFinished(() => receiver.close());
  const listener = launch(['listen', id, '--forward', receiver.url, '--url', world.url, '--key', OPERATOR_KEY]);
  const secret = await listener.until(/signed with (\S+)\n/);

  await publish('{"id":9007199254740993}');
  await publish('{"id":2}');
  await listener.until(/order.created \S+: 500 .*\n.*order.created \S+: 200/);
  const [first, second] = receiver.requests;
  expect(first.body).toContain('"data":{"id":9007199254740993}');
  expect(new Webhook(secret).verify(second.body, second.headers)).toMatchObject({ data: { id: 2 } });
  expect(await listener.stop('SIGINT')).toMatchObject({ code: 0 });
});

test('listen skips an erased message, and says so', async ({ world }) => {
  const { id } = await world.app();
  const erased = await world.publish('user.created', { n: 1 });
  await world.publish('order.created', null);
  await world.succeed('DELETE', `/app/${id}/msg/${erased.id}/content`);
  const receiver = await startReceiver();
  onTestFinished(() => receiver.close());
  const server = ['--url', world.url, '--key', OPERATOR_KEY];
  const listener = launch(['listen', id, '--from-start', '--format', 'payload', '--forward', receiver.url, ...server]);
  await listener.until(/order.created \S+: 200/);
  expect(await listener.until(/Skipped user.created (\w+): its content was erased/)).toBe(erased.id);
  expect(receiver.requests.map(({ body }) => body)).toEqual(['null']);
});

test('receive judges each signature, answers as told, and prints no control character', async () => {
  const receiver = launch(['receive', '--port', '0', '--secret', SECRET, '--status', '503']);
  const url = await receiver.until(/Receiving at (\S+)/);
  const post = (body, at, signed = body) =>
    fetch(url, {
      method: 'POST',
      body,
      headers: {
        'webhook-id': 'msg_1',
        'webhook-timestamp': String(Math.floor(at / 1000)),
        'webhook-signature': new Webhook(SECRET).sign('msg_1', new Date(at), signed),
      },
    });
  expect((await post('{"n":1}', Date.now())).status).toBe(503);
  await post('\u001b[2J', Date.now(), 'something else');
  await post('{"n":3}', Date.now() - 6 * 60_000);
  await receiver.until(/signature valid[^]*\{"n":1\}[^]*signature WRONG[^]*\\u001b\[2J[^]*5 minutes off/);
});
