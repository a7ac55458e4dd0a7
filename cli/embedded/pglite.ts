import { PGlite } from '@electric-sql/pglite';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { Duplex } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type pg from 'pg';
import type { Logger } from 'pino';
import { createPool } from '@/lib/base/db/connect';
import type { Connections } from '@/lib/base/db/database';
import { SET_SESSION } from '@/lib/base/db/session';

// Message types of PostgreSQL's protocol. The first message of a connection has none.
const [QUERY, SYNC, FLUSH, TERMINATE, NOTIFICATION, READY, IDLE] = Buffer.from('QSHXAZI');

/** PGlite's one backend, which a connection holds from its first message until it is outside any transaction. */
class Backend {
  readonly listeners = new Set<Connection>();
  private holder: Connection | undefined;
  private readonly waiting: { connection: Connection; proceed: () => void }[] = [];

  constructor(private readonly database: PGlite) {}

  /** Answers with what is meant for this connection. Notifications go to every listener. */
  async run(connection: Connection, request: Buffer): Promise<Buffer> {
    if (this.holder && this.holder !== connection) {
      await new Promise<void>((proceed) => this.waiting.push({ connection, proceed }));
    }
    this.holder = connection;
    // PGlite runs on this thread. Back-to-back queries would otherwise keep timers and sockets waiting.
    await nextTurn();
    const reply = Buffer.from(await this.database.execProtocolRaw(request));
    const own: Buffer[] = [];
    for (let at = 0; at < reply.length;) {
      const message = reply.subarray(at, (at += 1 + reply.readInt32BE(at + 1)));
      if (message[0] === NOTIFICATION) for (const listener of this.listeners) listener.push(message);
      else own.push(message);
    }
    if (own.at(-1)?.[0] === READY && own.at(-1)?.[5] === IDLE) this.handOn();
    return Buffer.concat(own);
  }

  async leave(connection: Connection): Promise<void> {
    this.listeners.delete(connection);
    if (this.holder !== connection) return;
    await this.database.exec('rollback').finally(() => this.handOn());
  }

  private handOn(): void {
    const next = this.waiting.shift();
    this.holder = next?.connection;
    next?.proceed();
  }
}

/** What node-postgres takes for a socket. */
class Connection extends Duplex {
  private started = false;
  private unread: Buffer = Buffer.alloc(0);
  private request: Buffer[] = [];
  private running = Promise.resolve();

  constructor(private readonly backend: Backend) {
    super();
  }

  connect(): void {
    setImmediate(() => this.emit('connect'));
  }
  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}
  override _read(): void {}

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.unread = Buffer.concat([this.unread, chunk]);
    for (;;) {
      const typeBytes = this.started ? 1 : 0;
      const length = this.unread.length < typeBytes + 4 ? Infinity : typeBytes + this.unread.readInt32BE(typeBytes);
      if (this.unread.length < length) return done();
      this.receive(this.unread.subarray(0, length));
      this.unread = this.unread.subarray(length);
    }
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    void this.running.then(() => this.backend.leave(this)).then(() => done(error), done);
  }

  private receive(message: Buffer): void {
    const type = this.started ? message[0] : undefined;
    this.started = true;
    if (type === TERMINATE) return void this.destroy();
    if (type === QUERY && /^\s*listen\b/i.test(message.toString('utf8', 5, 40))) this.backend.listeners.add(this);
    this.request.push(message);
    if (type !== undefined && type !== QUERY && type !== SYNC && type !== FLUSH) return;
    const request = Buffer.concat(this.request.splice(0));
    this.running = this.running
      .then(async () => void this.push(await this.backend.run(this, request)))
      .catch((error: Error) => void this.destroy(error));
  }
}

/** PGlite behind real pools, so that Prisma and graphile-worker run on it unchanged. End the pools before `close`. */
export async function openPglite(
  dir: string,
  log: Logger,
): Promise<{ connections: Connections; close(): Promise<void> }> {
  if (!existsSync(dir)) {
    // Under another name until it is whole, so that an interrupted first start leaves nothing in the way.
    const draft = `${dir}.new`;
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(draft, { mode: 0o700, recursive: true });
    await (await PGlite.create(draft)).close();
    renameSync(draft, dir);
  }
  const database = await PGlite.create(dir);
  await database.exec(SET_SESSION);
  const backend = new Backend(database);
  const config: pg.PoolConfig = {
    user: 'postgres',
    database: 'postgres',
    ssl: false,
    keepAlive: false,
    connectionTimeoutMillis: 0,
    stream: () => new Connection(backend),
  };
  return {
    connections: { pool: createPool(config, log), directPool: createPool(config, log), preparedStatements: false },
    close: () => database.close(),
  };
}
