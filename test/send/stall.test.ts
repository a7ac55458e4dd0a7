import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { systemClock } from '@/lib/base/clock';
import { rawServer, testReceiver, testSender } from './fixture';

test('after a stall, what has reached a socket is read before a timer rings, which learns how late it is', async () => {
  const server = await rawServer();
  const client = connect(Number(server.host.split(':')[1]), '127.0.0.1');
  onTestFinished(() => void client.destroy());
  let heard = '';
  client.on('data', (bytes) => (heard += bytes));
  const [socket] = await Promise.all([server.socket, once(client, 'connect')]);
  await new Promise(setImmediate);

  const rung = new Promise((resolve) => systemClock.after(1, (lateMs) => resolve({ heard, late: lateMs > 20 })));
  socket.write('answer');
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
  expect(await rung).toEqual({ heard: 'answer', late: true });
});

test.for([
  [100, { outcome: { cause: 'timeout' } }],
  [15_000, { message: 'This process stood still while the request was out.' }],
])('a deadline that is noticed %i ms late ends in %j', async ([lateMs, ending]) => {
  const receiver = await testReceiver({ answers: 'hang' });
  let ring;
  const { post } = testSender({ clock: { now: () => 0, after: (_, callback) => ((ring = callback), () => {}) } });
  const exchange = post(receiver.url).catch((error) => error);
  await receiver.nextRequest();
  ring(lateMs);
  expect(await exchange).toMatchObject(ending);
});
