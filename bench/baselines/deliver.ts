// What every baseline does for one job: the request that Teslim would send, by the same sender, and the same attempt record.
import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { newPayload } from '@/bench/receiver';
import { systemClock } from '@/lib/base/clock';
import { newId } from '@/lib/base/ids';
import { buildRequest, type SignedRequest } from '@/lib/engine/send/build-request';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { createSender, type Exchange } from '@/lib/engine/send/sender';
import { newSigningSecret } from '@/lib/engine/send/signing-secret';

export type Order = {
  databaseUrl: string;
  url: string;
  concurrency: number;
  backlog: number;
  endpoints: number;
  redisSocket?: string;
};

/** The job carries all that it needs, which spares the baselines the lookups that a real service would make. */
export type DeliveryJob = { messageId: string; endpointId: string; payload: string };

export const order = JSON.parse(process.argv[2] ?? '{}') as Order;
export const pool = new pg.Pool({ connectionString: order.databaseUrl, max: 20 });
pool.on('error', console.error).on('connect', (client) => client.on('error', console.error));

const sender = createSender({ clock: systemClock, allowNetworks: ['127.0.0.0/8'] });
const secrets: EndpointSecrets = {
  url: order.url,
  secret: newSigningSecret(),
  retiring: [],
  headers: {},
  extraSignature: null,
};

export function newJob(endpoint: number | string, payload = newPayload()): DeliveryJob {
  return { messageId: randomUUID().replaceAll('-', ''), endpointId: `ep_${endpoint}`, payload };
}

export function* backlogPages(): Generator<DeliveryJob[]> {
  for (let done = 0; done < order.backlog; done += 1000) {
    yield Array.from({ length: Math.min(1000, order.backlog - done) }, (_, n) => newJob((done + n) % order.endpoints));
  }
}

export async function send({
  messageId,
  payload,
}: DeliveryJob): Promise<{ request: SignedRequest; exchange: Exchange; deliveryId: string }> {
  const now = Date.now();
  const deliveryId = newId('dlv', now);
  const message = {
    messageId,
    kind: 'message',
    eventType: 'order.created',
    payload,
    createdAt: now,
    deliveryId,
    attempt: 1,
  } as const;
  const request = buildRequest({ format: 'envelope', secrets }, message, now);
  return { request, exchange: await sender.post(request, { timeoutMs: 15_000 }), deliveryId };
}

export async function createTables(): Promise<void> {
  await pool.query(`
    create table public.attempt (
      delivery_id text collate "C", id text collate "C", endpoint_id text collate "C", number int, at timestamptz, duration_ms int,
      succeeded boolean, url text, format text, request_headers json, status_code int, response_headers json,
      response_head bytea, response_cut boolean, primary key (delivery_id, id));
    create index on public.attempt (endpoint_id, id);
    create table public.message (id text primary key, payload text not null)`);
}

const RECORD = `
  insert into public.attempt (delivery_id, id, endpoint_id, number, at, duration_ms, succeeded, url, format,
    request_headers, status_code, response_headers, response_head, response_cut)
  values ($1, $2, $3, 1, $4, $5, true, $6, 'envelope', $7, $8, $9, $10, false)`;

export async function deliver(job: DeliveryJob): Promise<void> {
  const { request, exchange, deliveryId } = await send(job);
  const { outcome, at, durationMs, responseHeaders, responseHead } = exchange;
  if (outcome.kind !== 'answered') throw new Error(outcome.cause);
  const values = [
    deliveryId,
    newId('atmpt', Date.now()),
    job.endpointId,
    new Date(at),
    durationMs,
    request.shownUrl,
    request.shownHeaders,
    outcome.status,
    responseHeaders,
    responseHead,
  ];
  await pool.query({ name: 'record', text: RECORD, values });
}
