// Each neighbour sets itself up, and returns what it does while another application is being timed.
import type { ChildProcess } from 'node:child_process';
import { on } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { MAX_PAYLOAD_BYTES } from '@/lib/engine/publish/limits';
import { MAX_CONCURRENCY } from '@/policy/pace';
import { type Client, HEADERS } from './client';
import type { Call, Calls } from './crowd';
import type { Manner } from './receiver';
import { addFinished, addFleet, daysAgo } from './seed';
import type { Site } from './stage';

/** `crowd` runs bench/crowd.ts, whose receiver is at the site's origin. */
type Scene = { site: Site; address: string; client: Client; crowd: ChildProcess };

/** `describe` says what the neighbour got, so that one which was merely turned away shows as that. */
export type Neighbour = (
  scene: Scene,
) => Promise<{ act: () => Promise<unknown>; describe: () => Promise<string> | string }>;

const APP = '/app/neighbour';
const LARGE = `"${'A'.repeat(MAX_PAYLOAD_BYTES - 2)}"`;
const JSON_TYPE = { 'content-type': 'application/json' };

function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** Makes calls that may well be refused, each on its own connection, and counts their answers. */
function allAtOnce({ address, crowd }: Scene, calls: Call[]): Awaited<ReturnType<Neighbour>> {
  const answers = new Map<string, number>();
  return {
    async act() {
      let left = calls.length;
      crowd.send({ address, calls } satisfies Calls);
      for await (const [answer] of on(crowd, 'message') as AsyncIterable<[string]>) {
        answers.set(answer, (answers.get(answer) ?? 0) + 1);
        if (--left === 0) return;
      }
    },
    describe: () => [...answers].map(([answer, count]) => `${count} × ${answer}`).join(', ') || 'no answer',
  };
}

async function addEndpoints({ client, site }: Scene, manner: Manner, fields: object[]): Promise<void> {
  await client.call('PUT', APP, JSON.stringify({ name: 'neighbour', environment: 'sandbox' }));
  for (const each of fields)
    await client.call('POST', `${APP}/endpoint`, JSON.stringify({ url: `${site.origin}/${manner}`, ...each }));
}

function batchOf(count: number, payload: string, typeOf = (_: number): string => 'order.created'): Call {
  const messages = times(count, (n) => `{"appId":"neighbour","eventType":"${typeOf(n)}","payload":${payload}}`);
  const body = Buffer.from(`{"messages":[${messages.join()}]}`);
  return { path: '/api/v1/msg/batch?with_content=false', headers: HEADERS, body };
}

/** Publishes one batch after another. A refusal ends the benchmark, since the neighbour would then be idle. */
function inTurn({ client, site }: Scene, batches: Call[]): Awaited<ReturnType<Neighbour>> {
  return {
    async act() {
      for (const { body } of batches) await client.call('POST', '/msg/batch?with_content=false', String(body));
    },
    describe: () => describeDeliveries(site),
  };
}

async function describeDeliveries({ ctx }: Site): Promise<string> {
  const [row] = await ctx.db.sql<{ made: number; ended: number; notices: number }>(`
    select count(*)::int as made, count(finished_at)::int as ended,
      count(*) filter (where event_type like 'delivery.%')::int as notices
    from teslim.delivery where endpoint_id <> 'ep_closing_0'`);
  return `${row?.ended} of ${row?.made} deliveries ended${row?.notices ? `, ${row.notices} of them notices` : ''}`;
}

const slowAndLarge: Neighbour = async (scene) => {
  await addEndpoints(scene, 'late', [{ maxConcurrency: MAX_CONCURRENCY }]);
  return inTurn(scene, Array<Call>(8).fill(batchOf(8, LARGE)));
};

const slowAndMany: Neighbour = async (scene) => {
  await addEndpoints(
    scene,
    'late',
    times(32, () => ({ maxConcurrency: MAX_CONCURRENCY })),
  );
  return inTurn(scene, [batchOf(MAX_CONCURRENCY, '{}')]);
};

/** The lane has requests out when it is locked, and gets new work while it is. */
const lockedLane: Neighbour = async (scene) => {
  const { site, client } = scene;
  await addEndpoints(scene, 'slow', [{}]);
  const publish = (): Promise<string> =>
    client.call('POST', `${APP}/msg`, '{"eventType":"order.created","payload":{}}');
  const lock = `select from teslim.lane where endpoint_id <> 'ep_closing_0' for no key update`;
  return {
    async act() {
      await Promise.all(times(20, publish));
      await sleep(50);
      await Promise.all([
        site.ctx.db.sqlTransaction((sql) => sql(lock).then(() => sleep(4000))),
        ...times(20, (n) => sleep(n * 200).then(publish)),
      ]);
    },
    describe: () => describeDeliveries(site),
  };
};

const fanOut: Neighbour = async (scene) => {
  await addEndpoints(
    scene,
    'bulk',
    times(100, () => ({})),
  );
  return inTurn(
    scene,
    times(2, () => batchOf(500, '{}')),
  );
};

/** Each pattern differs from the others, and matches each type up to its last star but one. */
const stars: Neighbour = async (scene) => {
  const patternsOf = (endpoint: number): string[] => times(100, (n) => `${'*a'.repeat(120)}${endpoint}b${n}*`);
  await addEndpoints(
    scene,
    'bulk',
    times(99, (endpoint) => ({ filterTypes: patternsOf(endpoint) })),
  );
  return inTurn(scene, [batchOf(200, '{}', (n) => `${'a'.repeat(250)}${n}`)]);
};

const NOTIFYING = {
  timeout: '5s',
  success: ['200'],
  retry: { attempts: 1 },
  breaker: { window: '1m', minAttempts: 5, failureRate: 0.8, cooldown: '10m', maxCooldown: '10m', whileOpen: 'skip' },
  notices: 'all',
};

const PUBLISH_BY_SQL = `
  select count(teslim.publish('app_fail_' || n % $1, 'order.created', '{}'))::int from generate_series(1, $1::int) as n`;

/** The messages from SQL go to receivers that fail, and each breaker that opens publishes a notice. */
const jobs: Neighbour = async ({ site, client }) => {
  const { sql } = site.ctx.db;
  await addFinished(site, await addFleet(site, 'bulk', 300), 6000);
  await sql(`update teslim.finished_delivery set status = 'dead', reason = 'exhausted', last_result = '502'`);
  await client.call('PUT', '/policy/notifying', JSON.stringify(NOTIFYING));
  const failing = await addFleet(site, 'fail', 200, 'notifying');
  let recovered = 0;
  async function recover(): Promise<void> {
    const answer = await client.call('POST', '/admin/recover', JSON.stringify({ since: new Date(daysAgo(1)) }));
    recovered = answer.split('"started"').length - 1;
  }
  async function publish(): Promise<void> {
    for (let round = 0; round < 25; round++) await sql(PUBLISH_BY_SQL, [failing.size]);
  }
  return {
    act: () => Promise.all([recover(), publish()]),
    describe: async () => `${recovered} recoveries started; ${await describeDeliveries(site)}`,
  };
};

const search: Neighbour = async (scene) => {
  await addFinished(scene.site, await addFleet(scene.site, 'bulk', 1), 50, LARGE);
  const access = await scene.client.call('POST', '/auth/app-portal-access/app_bulk_0', '{"readOnly":true}');
  const headers = { authorization: `Bearer ${(JSON.parse(access) as { token: string }).token}` };
  const path = `/api/v1/app/app_bulk_0/delivery?q=${'a'.repeat(250)}b`;
  return allAtOnce(
    scene,
    times(20, () => ({ path, headers })),
  );
};

const SIGN_IN = '/api/auth/callback/password';

/** Each names another account, since the limit for one account would spare most of them the hashing. */
const wrongSignIns: Neighbour = async (scene) => {
  const response = await fetch(`${scene.address}/api/auth/csrf`);
  if (!response.ok) throw new Error('Signing in needs the built portal: npm run build');
  const { csrfToken } = (await response.json()) as { csrfToken: string };
  const cookie = response.headers
    .getSetCookie()
    .map((each) => each.split(';')[0])
    .join('; ');
  const calls = times(200, (n) => ({
    path: SIGN_IN,
    headers: { ...JSON_TYPE, cookie },
    body: JSON.stringify({ csrfToken, email: `nobody${n}@example.com`, password: 'not the password', json: 'true' }),
  }));
  return allAtOnce(scene, calls);
};

/** To a route that needs a key, and to the two kinds that need none. */
const unfinishedUploads: Neighbour = async (scene) => {
  await (await fetch(`${scene.address}/api/auth/csrf`)).text();
  const paths = [`/api/v1${APP}/msg`, '/api/v1/auth/link', SIGN_IN];
  const body = Buffer.alloc(MAX_PAYLOAD_BYTES - 1, ' ');
  const calls = times(1000, (n) => ({
    path: paths[n % paths.length] as string,
    headers: JSON_TYPE,
    body,
    holdMs: 30_000,
  }));
  return allAtOnce(scene, calls);
};

const largeBatches: Neighbour = async (scene) => {
  await addEndpoints(scene, 'bulk', [{}]);
  return allAtOnce(scene, Array<Call>(200).fill(batchOf(15, LARGE)));
};

const endlessScripts: Neighbour = async (scene) => {
  const uids = times(20, (n) => `endless-${n}`);
  await addEndpoints(
    scene,
    'bulk',
    uids.map((uid) => ({ uid })),
  );
  const script = JSON.stringify({ code: 'function handler() { for (;;); }', enabled: true });
  for (const uid of uids) await scene.client.call('PATCH', `${APP}/endpoint/${uid}/transformation`, script);
  return {
    ...inTurn(scene, [batchOf(50, '{}')]),
    describe: async () =>
      `${await scene.site.ctx.db.prisma.separateAttempt.count({ where: { error: 'script' } })} attempts ran out of time`,
  };
};

export const NEIGHBOURS: Record<string, Neighbour> = {
  '64 payloads of 1 MiB, to a receiver that takes 10 s': slowAndLarge,
  '64 tiny payloads to each of 32 such receivers': slowAndMany,
  "A lane's row locked for 4 s": lockedLane,
  'Two batches of 500 to 100 endpoints': fanOut,
  'A batch of 200 to 99 endpoints with 100 patterns of 121 stars': stars,
  '`admin recover` at 300 endpoints, with 5,000 publishes from SQL and 200 breakers opening': jobs,
  '20 read-only searches for 250 `a`s and a `b`, among 50 MiB of `A`s': search,
  'A batch of 50 to 20 endpoints whose scripts loop for ever': endlessScripts,
  '200 wrong sign-ins at once': wrongSignIns,
  '1,000 unfinished uploads of 1 MiB with no key': unfinishedUploads,
  '200 batches of 15 MiB at once': largeBatches,
};
