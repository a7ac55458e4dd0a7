import type { Socket } from 'node:net';
import { Client } from 'undici';
import type { Connector } from './connector';
import type { TlsCredentials } from './credentials';
import { InterimAnswers } from './interim';
import type { Tunnel } from './proxy';

/** One socket at a time, and one request at a time on it. */
export type Connection = {
  origin: string;
  tls: TlsCredentials | undefined;
  /** Connections with one key can stand in for each other. */
  key: string;
  /** The application that it was last taken for. */
  appId: string;
  client: Client;
  socket?: Socket;
  tunnel?: Tunnel;
  interim: InterimAnswers;
  /** The socket's first error. undici reports the last, and so the close that follows a TLS alert in place of the alert. */
  error?: Error;
  /** `reused` once the socket has carried a whole exchange. */
  state: 'connecting' | 'fresh' | 'reused';
};

// undici's own timers are off: an attempt has one deadline.
const CLIENT_OPTIONS = { headersTimeout: 0, bodyTimeout: 0, keepAliveMaxTimeout: 60_000 };

const keyOf = (origin: string, tls?: TlsCredentials): string => (tls ? `${origin} ${tls.id}` : origin);

/**
 * Kept-alive connections. undici's Agent would do, but it bounds neither origins nor idle sockets,
 * does not say whether a request went on a reused socket, and cannot abort one that is still connecting.
 */
export class Pool {
  private readonly idleByKey = new Map<string, Connection[]>();
  /** Longest idle first. */
  private readonly idle = new Set<Connection>();

  constructor(
    private readonly connector: Connector,
    private readonly maxIdle: number,
  ) {}

  /** The connection that was used last, which is the least likely to have been closed. */
  take(origin: string, appId: string, tls?: TlsCredentials): Connection {
    const connection = this.idleByKey.get(keyOf(origin, tls))?.at(-1);
    if (!connection) return this.open(origin, appId, tls);
    this.unlist(connection);
    connection.appId = appId;
    return connection;
  }

  open(origin: string, appId: string, tls?: TlsCredentials): Connection {
    const client = new Client(origin, {
      ...CLIENT_OPTIONS,
      connect: (options, callback) => {
        connection.state = 'connecting';
        connection.error = undefined;
        connection.tunnel = this.connector(options, callback, connection, (socket) => {
          connection.socket = socket;
          socket.once('error', (error) => (connection.error = error));
          connection.interim.watch(socket);
        });
      },
    });
    const connection: Connection = {
      origin,
      tls,
      key: keyOf(origin, tls),
      appId,
      client,
      interim: new InterimAnswers(),
      state: 'connecting',
    };
    client.on('connect', () => (connection.state = 'fresh'));
    client.on('disconnect', () => {
      if (this.idle.has(connection)) this.discard(connection);
    });
    return connection;
  }

  release(connection: Connection): void {
    connection.state = 'reused';
    const siblings = this.idleByKey.get(connection.key);
    if (siblings) siblings.push(connection);
    else this.idleByKey.set(connection.key, [connection]);
    this.idle.add(connection);
    if (this.idle.size <= this.maxIdle) return;
    const [oldest] = this.idle;
    if (oldest) this.discard(oldest);
  }

  discard(connection: Connection): void {
    this.unlist(connection);
    void connection.client.destroy();
    connection.socket?.destroy();
    connection.tunnel?.cancel();
  }

  close(): void {
    for (const connection of this.idle) this.discard(connection);
  }

  private unlist(connection: Connection): void {
    if (!this.idle.delete(connection)) return;
    const siblings = this.idleByKey.get(connection.key) ?? [];
    siblings.splice(siblings.lastIndexOf(connection), 1);
    if (siblings.length === 0) this.idleByKey.delete(connection.key);
  }
}
