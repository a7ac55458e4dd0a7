import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';
import { MovedClock } from '@/lib/base/clock';
import { createSender, type PostOptions } from '@/lib/engine/send/sender';
import { startReceiver } from '@/test/support/receiver';

export const LOOPBACK = ['127.0.0.0/8', '::1/128'];

/** A sender on a moved clock, for which every name is this machine. */
export function testSender(options: Partial<Parameters<typeof createSender>[0]> = {}) {
  const clock = new MovedClock(0);
  const sender = createSender({ clock, allowNetworks: LOOPBACK, lookup: async () => ['127.0.0.1'], ...options });
  onTestFinished(() => sender.close());
  const post = (url: string, more: Partial<PostOptions> = {}, headers = {}) =>
    sender.post({ url, headers, body: '{}' }, { timeoutMs: 10_000, ...more });
  return { clock, sender, post };
}

export async function testReceiver(options?: Parameters<typeof startReceiver>[0]) {
  const receiver = await startReceiver(options);
  onTestFinished(() => receiver.close());
  return receiver;
}

/** A server that says `bytes` to whatever it hears, or else nothing at all. */
export async function rawServer(bytes?: string) {
  const server = createServer((socket) => {
    socket.on('error', () => {});
    socket.on('data', () => bytes && socket.write(bytes));
    onTestFinished(() => void socket.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const socket = once(server, 'connection').then(([first]) => first as Socket);
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, socket, server };
}
