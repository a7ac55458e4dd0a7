import type { Clock } from '@/lib/base/clock';
import { mostRequests } from '@/lib/base/descriptors';
import { addressOf, basicAuthOf } from './address';
import { Call, type Exchange } from './call';
import { createConnector } from './connector';
import type { TlsCredentials } from './credentials';
import { createLookup, type Lookup } from './lookup';
import { Pool } from './pool';
import { OutboundProxy } from './proxy';
import { decompress } from './response-body';

export type { Exchange };

// Enough to show an error page's title, and all that an endless response can cost.
export const RESPONSE_HEAD_BYTES = 1024;

/** Header names go as they are spelt. Credentials in the URL become Basic auth, unless `authorization` is given. */
export type Post = { method?: 'POST' | 'PUT'; url: string; headers: Record<string, string>; body: Buffer | string };

export type PostOptions = {
  timeoutMs: number;
  /** How much of `timeoutMs` the attempt's earlier steps have taken. */
  spentMs?: number;
  maxBodyBytes?: number;
  /** No resend where a kept-alive socket closes, since the receiver may have acted. */
  atMostOnce?: boolean;
  signal?: AbortSignal;
  /** Whose share of the name look-ups it takes. */
  appId?: string;
  tls?: TlsCredentials;
};

/** The transport: the last step of sending, and the one that knows of methods, sockets, Basic auth and encodings. */
export type Sender = {
  /** Whatever the receiver does is an exchange. It rejects only for a fault of Teslim's own, such as an abort. */
  post(request: Post, options: PostOptions): Promise<Exchange>;
  /** Aborts what is in flight and closes every socket. */
  close(): Promise<void>;
  proxy?: OutboundProxy;
};

type SenderOptions = {
  clock: Clock;
  allowNetworks: string[];
  lookup?: Lookup;
  proxyUrl?: string;
  /** Certificates to trust in place of Node's. */
  ca?: string;
  maxIdleSockets?: number;
};

function withBasicAuth(headers: Post['headers'], authorization: string | null): Post['headers'] {
  if (!authorization || Object.keys(headers).some((name) => name.toLowerCase() === 'authorization')) return headers;
  return { authorization, ...headers };
}

export function createSender({ clock, allowNetworks, lookup = createLookup(), ...options }: SenderOptions): Sender {
  const proxyUrl = options.proxyUrl && new URL(options.proxyUrl);
  const proxy = proxyUrl ? new OutboundProxy(proxyUrl, basicAuthOf(proxyUrl), clock) : undefined;
  const connector = createConnector({ lookup, allowNetworks, proxy, ca: options.ca });
  // A worker's whole budget of requests can fall idle at once and be wanted again a moment later.
  const pool = new Pool(connector, options.maxIdleSockets ?? mostRequests());
  const inFlight = new Map<Call, AbortSignal | undefined>();
  const watched = new WeakSet<AbortSignal>();

  // One listener for a signal, not for each request: adding one walks all the others.
  function watch(signal: AbortSignal): void {
    signal.throwIfAborted();
    if (watched.has(signal)) return;
    watched.add(signal);
    signal.addEventListener('abort', () => {
      for (const [call, itsSignal] of inFlight) if (itsSignal === signal) call.abort(signal.reason as Error);
    });
  }

  return {
    proxy,

    post: (
      { method = 'POST', url: href, headers, body },
      { timeoutMs, spentMs = 0, maxBodyBytes = RESPONSE_HEAD_BYTES, atMostOnce = false, signal, appId = '', tls },
    ) =>
      new Promise((resolve, reject) => {
        if (signal) watch(signal);
        const { url, origin, path, basicAuth } = addressOf(href);
        const connection = pool.take(origin, appId, tls);
        const call: Call = new Call(pool, clock, {
          url,
          request: { method, path, headers: withBasicAuth(headers, basicAuth), body },
          timeoutMs,
          spentMs,
          maxBodyBytes,
          atMostOnce,
          onExchange(exchange) {
            inFlight.delete(call);
            resolve(exchange.responseHeaders?.['content-encoding'] ? decompress(exchange, maxBodyBytes) : exchange);
          },
          onFault(error) {
            inFlight.delete(call);
            reject(error);
          },
        });
        inFlight.set(call, signal);
        call.sendOn(connection);
      }),

    close() {
      for (const call of inFlight.keys()) call.abort(new Error('The sender was closed.'));
      pool.close();
      proxy?.close();
      return Promise.resolve();
    },
  };
}
