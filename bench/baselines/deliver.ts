// What every baseline does for one job: the request that Teslim would send, by the same sender, and the same attempt record.
import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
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
  /** With these, graphile-worker fetches and completes jobs in batches. */
  localQueue?: number;
  completionDelayMs?: number;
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

// It has no foreign key to check, and one index beside its key: the one that lists an endpoint's attempts.
const ATTEMPT = `
  delivery_id text collate "C", id text collate "C", endpoint_id text collate "C", at timestamptz, duration_ms int, url text,
  request_headers json, status_code int, response_headers json, response_head bytea`;

export async function createTables(): Promise<void> {
  await pool.query(`
    create table public.attempt (${ATTEMPT}, primary key (delivery_id, id));
    create index on public.attempt (endpoint_id, id);
    create table public.message (id text primary key, payload text not null)`);
}

const RECORD_ONE = 'insert into public.attempt values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)';
const RECORD_MANY = `
  insert into public.attempt select * from unnest($1::text[], $2::text[], $3::text[], $4::timestamptz[], $5::int[], $6::text[],
    $7::json[], $8::int[], $9::json[], $10::bytea[])`;

let gathering: { rows: unknown[][]; committed: Promise<unknown> } | undefined;
let lastCommit: Promise<unknown> = Promise.resolve();

/** Whoever batches jobs would batch these too. Those that come during one commit share the next, and each job waits for its own. */
function recordTogether(row: unknown[]): Promise<unknown> {
  if (!gathering) {
    const rows: unknown[][] = [];
    lastCommit = lastCommit
      .then(() => setImmediate())
      .then(() => {
        gathering = undefined;
        const values = row.map((_, column) => rows.map((each) => each[column]));
        return pool.query({ name: 'record many', text: RECORD_MANY, values });
      });
    gathering = { rows, committed: lastCommit };
  }
  gathering.rows.push(row);
  return gathering.committed;
}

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
    JSON.stringify(request.shownHeaders),
    outcome.status,
    JSON.stringify(responseHeaders),
    responseHead,
  ];
  await (order.localQueue ? recordTogether(values) : pool.query({ name: 'record', text: RECORD_ONE, values }));
}
