import { EventEmitter, once } from 'node:events';
import { CommandError } from '@/lib/errors';
import { shorten } from '@/policy/shorten';
import type { Client } from './client';
import { judgeSignature, type Received, startReceiver } from './receiver';
import type { Teardown } from './teardown';

export type Quickstart = {
  /** Delivers the first message, if the application is new. */
  greet(): Promise<void>;
};

const APP = '/app/quickstart';
const ENDPOINT = `${APP}/endpoint/quickstart`;
const OWN_URL = /^http:\/\/127\.0\.0\.1:(\d+)\/quickstart$/;
const GREETING_WAIT_MS = 30_000;

export function curlLine(url: string, key: string): string {
  const quoted = (text: string): string => `'${text.replaceAll(`'`, `'\\''`)}'`;
  const body = '{"eventType":"order.created","payload":{"id":42}}';
  const headers = [`Authorization: Bearer ${key}`, 'Content-Type: application/json'].map(
    (header) => `-H ${quoted(header)}`,
  );
  return `curl ${url}/api/v1${APP}/msg ${headers.join(' ')} -d ${quoted(body)}`;
}

function orNull(error: unknown): null {
  if (error instanceof CommandError && error.kind === 'not-found') return null;
  throw error;
}

/** Makes the Quickstart application where it is missing, and runs its receiver. It uses only the public API. */
export async function openQuickstart(client: Client, teardown: Teardown): Promise<Quickstart> {
  const endpoint = await client.json<{ url: string }>('GET', ENDPOINT).catch(orNull);
  const lastPort = Number(OWN_URL.exec(endpoint?.url ?? '')?.[1] ?? 0);
  // Its owner has pointed it somewhere else.
  if (endpoint && !lastPort) return { greet: async () => {} };

  const arrivals = new EventEmitter();
  let secret = '';
  async function answer(request: Received): Promise<number> {
    // The secret may have been rotated in the portal.
    if (!secret || judgeSignature(request, secret) === 'wrong') {
      ({ key: secret } = await client.json<{ key: string }>('GET', `${ENDPOINT}/secret`));
    }
    const verdict = judgeSignature(request, secret);
    console.log(`Quickstart received a message, signature ${verdict}: ${shorten(request.body.toString(), 200)}`);
    arrivals.emit('arrived');
    return verdict === 'valid' ? 200 : 401;
  }
  const receiver = await startReceiver(lastPort, answer).catch(() => startReceiver(0, answer));
  teardown.add(receiver.close);

  const url = `${receiver.url}/quickstart`;
  if (!endpoint) {
    await client.json('POST', '/app?get_if_exists=true', { uid: 'quickstart', name: 'Quickstart' });
    await client.json('POST', `${APP}/endpoint`, {
      uid: 'quickstart',
      url,
      description: 'The receiver built into --local',
    });
  } else if (url !== endpoint.url) await client.json('PATCH', ENDPOINT, { url });

  return {
    async greet() {
      if (endpoint) return;
      const arrived = once(arrivals, 'arrived', { signal: AbortSignal.timeout(GREETING_WAIT_MS) }).catch(() =>
        console.log("Quickstart's first message has not arrived. Its page in the portal says why."),
      );
      await client.json('POST', `${APP}/msg`, { eventType: 'teslim.welcome', payload: { text: 'Merhaba, dünya' } });
      await arrived;
      console.log();
    },
  };
}
