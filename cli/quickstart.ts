import { EventEmitter, once } from 'node:events';
import type { Client } from '@/client/client';
import { RawJson } from '@/client/raw-json';
import { CommandError } from '@/lib/base/errors';
import { shorten } from '@/policy/shorten';
import { judgeSignature, type Received, startReceiver } from './receiver';
import type { Teardown } from './teardown';

export type Quickstart = {
  /** Delivers the first message, if the application is new. */
  greet(): Promise<void>;
};

const params = { app_id: 'quickstart', endpoint_id: 'quickstart' };
const OWN_URL = /^http:\/\/127\.0\.0\.1:(\d+)\/quickstart$/;
const GREETING_WAIT_MS = 30_000;

export function curlLine(url: string, key: string): string {
  const quoted = (text: string): string => `'${text.replaceAll(`'`, `'\\''`)}'`;
  const body = '{"eventType":"order.created","payload":{"id":42}}';
  const headers = [`Authorization: Bearer ${key}`, 'Content-Type: application/json'].map(
    (header) => `-H ${quoted(header)}`,
  );
  return `curl ${url}/api/v1/app/${params.app_id}/msg ${headers.join(' ')} -d ${quoted(body)}`;
}

function orNull(error: unknown): null {
  if (error instanceof CommandError && error.kind === 'not-found') return null;
  throw error;
}

/** Makes the Quickstart application where it is missing, and runs its receiver. It uses only the public API. */
export async function openQuickstart(client: Client, teardown: Teardown): Promise<Quickstart> {
  const endpoint = await client('GET /app/{app_id}/endpoint/{endpoint_id}', { params }).catch(orNull);
  const lastPort = Number(OWN_URL.exec(endpoint?.url ?? '')?.[1] ?? 0);
  // Its owner has pointed it somewhere else.
  if (endpoint && !lastPort) return { greet: async () => {} };

  const arrivals = new EventEmitter();
  let secret = '';
  async function answer(request: Received): Promise<number> {
    // The secret may have been rotated in the portal.
    if (!secret || judgeSignature(request, secret) === 'wrong') {
      ({ key: secret } = await client('GET /app/{app_id}/endpoint/{endpoint_id}/secret', { params }));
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
    await client('POST /app', { query: { get_if_exists: 'true' }, body: { uid: params.app_id, name: 'Quickstart' } });
    const body = { uid: params.endpoint_id, url, description: 'The receiver built into --local' };
    await client('POST /app/{app_id}/endpoint', { params, body });
  } else if (url !== endpoint.url)
    await client('PATCH /app/{app_id}/endpoint/{endpoint_id}', { params, body: { url } });

  return {
    async greet() {
      if (endpoint) return;
      const arrived = once(arrivals, 'arrived', { signal: AbortSignal.timeout(GREETING_WAIT_MS) }).catch(() =>
        console.log("Quickstart's first message has not arrived. Its page in the portal says why."),
      );
      const body = { eventType: 'teslim.welcome', payload: new RawJson('{"text":"Merhaba, dünya"}') };
      await client('POST /app/{app_id}/msg', { params, body });
      await arrived;
      console.log();
    },
  };
}
