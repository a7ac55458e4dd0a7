import { Socket } from 'node:net';
import pg from 'pg';
import type { Logger } from 'pino';
import { systemClock } from '@/lib/base/clock';
import type { ClockReading } from '@/policy/clock';
import { SECOND_MS } from '@/policy/time';
import type { Connections } from './database';

const PING_EVERY_MS = 2 * SECOND_MS;
const PATIENCE_MS = 3 * SECOND_MS;

const PING = `
  select (extract(epoch from clock_timestamp()) * 1000)::float8 as "serverNow",
    extract(epoch from pg_postmaster_start_time())::text as "startedAt"`;

type Pong = { serverNow: number; startedAt: string };

/** Whether it ended in time, well or badly. */
function endsWithin(patienceMs: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const wait = (): (() => void) =>
      // Time in which this process stood still is not the server's.
      systemClock.after(patienceMs, (lateMs) => (lateMs > SECOND_MS ? (cancel = wait()) : resolve(false)));
    let cancel = wait();
    void Promise.allSettled([work]).then(() => (cancel(), resolve(true)));
  });
}

const watches = new WeakMap<pg.Pool, ServerWatch>();

/** False if the connections that this process had turn out to be silent. A new one may work all the same. */
export async function areConnectionsAlive({ pool }: Connections): Promise<boolean> {
  return (await watches.get(pool)?.check()) ?? true;
}

/**
 * A server that freezes, drops off the network or is replaced closes nothing, and TCP takes a quarter of an hour to give
 * up on it. A time limit on statements would also end slow but healthy ones. So one connection does nothing but ping.
 * When it falls silent, every socket is cut, and what waited on one fails as a passing fault.
 */
export class ServerWatch {
  /** Hears the server's time at each ping. */
  onReading: (reading: ClockReading) => void = () => {};
  private readonly config: pg.ClientConfig;
  private readonly sockets = new Set<Socket>();
  private readonly timer = setInterval(() => void this.check(), PING_EVERY_MS).unref();
  private sentinel: pg.Client | null = null;
  /** The server that last answered, and the sockets that were open then. */
  private last: { startedAt: string; sockets: Socket[] } | null = null;
  private checking: Promise<boolean> | null = null;
  private silent = false;
  private refused = false;

  /** Before the pools' first statement. */
  constructor(
    { pool, directPool }: Connections,
    private readonly log: Logger,
  ) {
    this.config = { ...directPool.options, connectionTimeoutMillis: 0 };
    // A pool tells of a connection only once it is set up, and one can fall silent before that.
    for (const { options } of [pool, directPool]) options.stream = (): Socket => this.newSocket();
    watches.set(pool, this);
  }

  /** Those who ask at once share one ping. */
  check(): Promise<boolean> {
    return (this.checking ??= this.pingOrCut().finally(() => (this.checking = null)));
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    await this.checking;
    if (this.sentinel) await endsWithin(SECOND_MS, this.sentinel.end());
    this.hangUp();
  }

  private newSocket(): Socket {
    const socket: Socket = new Socket().once('close', () => this.sockets.delete(socket));
    this.sockets.add(socket);
    return socket;
  }

  private async pingOrCut(): Promise<boolean> {
    const ping = this.ping();
    if ((await endsWithin(PATIENCE_MS, ping)) || (await this.outrunsNewConnection(ping))) return true;
    if (!this.silent) this.log.warn('The database has gone silent: dropping its connections');
    this.silent = true;
    this.hangUp();
    for (const socket of this.sockets) socket.destroy();
    return false;
  }

  /** A server that is only overloaded answers a ping sooner than it starts a session and answers there. */
  private async outrunsNewConnection(ping: Promise<void>): Promise<boolean> {
    const probe = new pg.Client(this.config).on('error', () => {});
    const answered = probe.connect().then(() => probe.query('select').then(() => probe.end()));
    // A refusal proves nothing, so the ping then gets all of the time.
    await endsWithin(PATIENCE_MS, Promise.race([ping, answered.catch(() => ping)]));
    probe.connection.stream.destroy();
    return endsWithin(0, ping);
  }

  /** An error is an answer too: the pools meet it for themselves. */
  private async ping(): Promise<void> {
    const fresh = !this.sentinel;
    const sentinel = (this.sentinel ??= new pg.Client(this.config).on('error', () => {}));
    try {
      if (fresh) await sentinel.connect();
      const askedAt = performance.now();
      for (const pong of (await sentinel.query<Pong>(PING)).rows) this.hear(pong, performance.now() - askedAt);
    } catch (err) {
      // One session that has ended is no outage. A new one that cannot begin is.
      const news = fresh && !this.refused && !this.silent && this.sentinel === sentinel;
      if (news) this.log.error({ err }, 'The database takes no connection');
      else this.log.debug({ err }, 'Could not ping the database');
      this.refused ||= news;
      if (this.sentinel === sentinel) this.hangUp();
    }
  }

  private hear({ serverNow, startedAt }: Pong, roundTripMs: number): void {
    if (this.silent || this.refused) this.log.info('The database answers again');
    this.silent = this.refused = false;
    // The sentinel may have been told of the old server's end where the others were not.
    if (this.last && this.last.startedAt !== startedAt) this.leaveServer(this.last.sockets);
    this.last = { startedAt, sockets: [...this.sockets] };
    this.onReading({ serverNow, roundTripMs });
  }

  /** A socket that was opened since the old server last answered may lead to either, so it gets time to show which. */
  private leaveServer(oldSockets: Socket[]): void {
    for (const socket of oldSockets) socket.destroy();
    const doubted = [...this.sockets].map((socket) => ({ socket, bytesRead: socket.bytesRead }));
    systemClock.after(PATIENCE_MS, () => {
      for (const { socket, bytesRead } of doubted) if (socket.bytesRead === bytesRead) socket.destroy();
    });
  }

  private hangUp(): void {
    this.sentinel?.connection.stream.destroy();
    this.sentinel = null;
  }
}
