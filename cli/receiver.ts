import { verify } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { keyOf, readPublicKey, sign } from '@/lib/engine/send/signing-secret';
import { MINUTE_MS, SECOND_MS } from '@/policy/time';
import { type Listening, listenOn } from './http-server';

export type Received = { method: string; path: string; headers: IncomingHttpHeaders; body: Buffer };

export type Verdict = 'valid' | 'wrong' | 'stale' | 'missing';

// What the Standard Webhooks libraries allow, either way.
const TOLERANCE_MS = 5 * MINUTE_MS;

/** `secret` may be a public key. */
export function judgeSignature({ headers, body }: Received, secret: string): Verdict {
  const [id, timestamp, signatures] = ['id', 'timestamp', 'signature'].map(
    (name) => (headers[`webhook-${name}`] ?? headers[`svix-${name}`]) as string | undefined,
  );
  if (!id || !timestamp || !signatures) return 'missing';
  const publicKey = readPublicKey(secret);
  const signed = Buffer.concat([Buffer.from(`${id}.${timestamp}.`), body]);
  const isGenuine = (one: string): boolean =>
    publicKey
      ? one.startsWith('v1a,') && verify(null, signed, publicKey, Buffer.from(one.slice('v1a,'.length), 'base64'))
      : one === sign(keyOf(secret), id, timestamp, body);
  if (!signatures.split(' ').some(isGenuine)) return 'wrong';
  return Math.abs(Date.now() - Number(timestamp) * SECOND_MS) <= TOLERANCE_MS ? 'valid' : 'stale';
}

/** Listens on loopback, and answers each request with the status that `answer` gives. */
export async function startReceiver(port: number, answer: (request: Received) => Promise<number>): Promise<Listening> {
  const listening = await listenOn({ host: '127.0.0.1', port });
  listening.server.on('request', (request, response) => {
    const { method = '', url: path = '', headers } = request;
    buffer(request)
      .then((body) => answer({ method, path, headers, body }))
      .then(
        (status) => response.writeHead(status).end(),
        () => response.destroy(),
      );
  });
  return listening;
}
