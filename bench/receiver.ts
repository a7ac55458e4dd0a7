import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer, type ServerOptions } from 'node:https';
import { type AddressInfo, Server } from 'node:net';

/** The first part of an endpoint's path says how it answers. Only `quick`, `closing`, `slow` and `retry` count as arrivals. */
export type Manner = 'quick' | 'closing' | 'slow' | 'late' | 'hang' | 'fail' | 'retry' | 'bulk' | 'gate';

const SLOW_MS = 100;
const LATE_MS = 10_000;
const STALL_MS = 60_000;

export const PAYLOAD_BYTES = 1024;

/** JSON of `PAYLOAD_BYTES`, which starts with the time for the receiver to measure from. */
export function newPayload(): string {
  return `{"sentAt":${performance.now()},"note":"`.padEnd(PAYLOAD_BYTES - 2, 'lorem ipsum ') + '"}';
}

/** What has come since the last `expect`. */
export class Arrivals {
  readonly ids = new Set<string>();
  /** From `sentAt`, or for a retry from the end of the request that was refused. */
  readonly delaysMs: number[] = [];
  firstAt = NaN;
  lastAt = NaN;
  onArrival: (() => void) | null = null;

  add(id: string, sinceMs: number): void {
    this.lastAt = performance.now();
    if (this.ids.size === 0) this.firstAt = this.lastAt;
    this.ids.add(id);
    this.delaysMs.push(this.lastAt - sinceMs);
    this.onArrival?.();
  }

  /** Throws if they stop coming, so no figure is ever made from a run that lost a message. */
  until(count: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const stall = setTimeout(
        () => reject(new Error(`Only ${this.ids.size} of ${count} messages arrived.`)),
        STALL_MS,
      );
      this.onArrival = (): void => {
        stall.refresh();
        if (this.ids.size < count) return;
        this.onArrival = null;
        clearTimeout(stall);
        resolve();
      };
      this.onArrival();
    });
  }

  get perSecond(): number {
    return (this.ids.size / (this.lastAt - this.firstAt)) * 1000;
  }
}

/** `addOrigin` opens another port to the same receiver. */
export type Receiver = { origin: string; addOrigin(): Promise<string>; expect(): Arrivals; close(): void };

export async function startReceiver(tls?: ServerOptions): Promise<Receiver> {
  let arrivals = new Arrivals();
  const refusedAt = new Map<string, number>();

  function answer(request: IncomingMessage, response: ServerResponse, head: string): void {
    const manner = request.url?.split('/')[1] as Manner;
    const id = String(request.headers['webhook-id']);
    if (manner === 'hang') return;
    if (manner === 'late') return void setTimeout(() => response.end('ok'), LATE_MS);
    if (manner === 'fail') return void response.writeHead(500).end();
    if (manner === 'closing') response.setHeader('connection', 'close');
    if (manner === 'gate') return void response.end('{"decision":"allow"}');
    if (manner === 'retry' && !refusedAt.has(id)) {
      refusedAt.set(id, performance.now());
      return void response.writeHead(500).end();
    }
    if (manner !== 'bulk') arrivals.add(id, refusedAt.get(id) ?? Number(/"sentAt":([\d.]+)/.exec(head)?.[1]));
    if (manner === 'slow') setTimeout(() => response.end('ok'), SLOW_MS);
    else response.end('ok');
  }

  const options = { keepAliveTimeout: 60_000 };
  const server = tls ? createTlsServer({ ...options, ...tls }) : createServer(options);
  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    let head = '';
    request.on('data', (chunk: Buffer) => (head ||= chunk.toString('latin1', 0, 200)));
    request.on('end', () => answer(request, response, head));
  });
  const doors: Server[] = [];
  async function open(door: Server): Promise<string> {
    doors.push(door);
    await once(door.listen({ port: 0, host: '127.0.0.1', backlog: 8192 }), 'listening');
    return `${tls ? 'https' : 'http'}://127.0.0.1:${(door.address() as AddressInfo).port}`;
  }

  return {
    origin: await open(server),
    addOrigin: () => open(new Server({ noDelay: true }, (socket) => server.emit('connection', socket))),
    expect: () => (arrivals = new Arrivals()),
    close() {
      for (const door of doors) door.close();
      server.closeAllConnections();
    },
  };
}
