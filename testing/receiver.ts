import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export type ReceivedRequest = {
  method: string;
  /** With its query. */
  path: string;
  headers: Record<string, string>;
  body: string;
  /** The sender's port, which tells one connection from another. */
  remotePort: number | undefined;
  /** For answering a request that was left to hang, or for an answer of an odd shape. */
  response: ServerResponse;
};

/** A `body` that is neither text nor bytes is sent as JSON. */
type Reply =
  number | { status: number; headers?: Record<string, string | string[]>; body?: unknown } | 'hang' | 'reset';

export type Answer = Reply | ((request: ReceivedRequest) => Reply | Promise<Reply>);

/** A list is used in turn, and its last answer repeats. */
export type Answers = Answer | Answer[];

export type Receiver = {
  /** `http://127.0.0.1:<port>/hook`. It answers on any path. */
  url: string;
  origin: string;
  requests: ReceivedRequest[];
  answerWith(answers: Answers): void;
  /** The oldest request that no earlier call has returned, as soon as it has come. */
  nextRequest(): Promise<ReceivedRequest>;
  close(): Promise<void>;
};

function reply(response: ServerResponse, answer: Reply): void {
  if (answer === 'hang') return;
  if (answer === 'reset') return void response.socket?.destroy();
  const { status, headers = {}, body = '' } = typeof answer === 'number' ? { status: answer } : answer;
  response.statusCode = status;
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
  response.end(typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body));
}

/** @internal */
export async function startReceiver({
  answers = 200,
  tls,
}: { answers?: Answers; tls?: { key: string; cert: string } } = {}): Promise<Receiver> {
  const requests: ReceivedRequest[] = [];
  const waiters = new Map<number, (request: ReceivedRequest) => void>();
  let handedOut = 0;
  let script = [answers].flat();

  const server = tls ? createTlsServer(tls) : createServer();
  // On a slow machine the default five seconds would close sockets in the middle of a test.
  server.keepAliveTimeout = 0;
  server.on('request', async (incoming, response) => {
    const bytes = await buffer(incoming).catch(() => null);
    if (!bytes) return;
    const request: ReceivedRequest = {
      method: incoming.method ?? '',
      path: incoming.url ?? '',
      headers: incoming.headers as Record<string, string>,
      body: bytes.toString(),
      remotePort: incoming.socket.remotePort,
      response,
    };
    const answer = (script.length > 1 ? script.shift() : script[0]) ?? 200;
    waiters.get(requests.push(request) - 1)?.(request);
    reply(response, typeof answer === 'function' ? await answer(request) : answer);
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  const origin = `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url: `${origin}/hook`,
    origin,
    requests,
    answerWith: (next) => void (script = [next].flat()),
    async nextRequest() {
      const index = handedOut++;
      return requests[index] ?? new Promise((resolve) => waiters.set(index, resolve));
    },
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
