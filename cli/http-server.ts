import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { CommandError } from '@/lib/base/errors';

export type Address = { port: number; host: string };

export type Listening = {
  server: Server;
  /** Where this machine reaches it. */
  url: string;
  /** Lets the requests in progress finish. */
  close(): Promise<void>;
};

const CLOSE_GRACE_MS = 15_000;
// Longer than the minute for which proxies keep an idle connection, so that we never close one as it is being reused.
const KEEP_ALIVE_MS = 65_000;

const REASONS: Record<string, string> = {
  EADDRINUSE: 'the port is in use. Choose another with --port',
  EACCES: 'this user may not use that port',
  EADDRNOTAVAIL: 'this machine has no such address',
};

export function urlOf({ host, port }: Address): string {
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
}

/** The caller adds its `request` listener. Port 0 takes any free one. */
export async function listenOn({ port, host }: Address): Promise<Listening> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw new CommandError(
      'unavailable',
      `Cannot listen on ${host}:${port}: ${REASONS[error.code ?? ''] ?? error.message}.`,
    );
  });

  async function drain(): Promise<void> {
    const closed = once(server.close(), 'close');
    // A client that is never idle would otherwise keep its connection, and go on sending.
    server.prependListener('request', (_, response) => response.setHeader('connection', 'close'));
    const sweep = setInterval(() => server.closeIdleConnections(), 50);
    const deadline = setTimeout(() => server.closeAllConnections(), CLOSE_GRACE_MS);
    await closed;
    clearInterval(sweep);
    clearTimeout(deadline);
  }

  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= drain());
  return { server, url: urlOf({ host, port: (server.address() as AddressInfo).port }), close };
}
