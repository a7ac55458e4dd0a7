import { readFileSync } from 'node:fs';
import pg from 'pg';
import { expect, onTestFinished } from 'vitest';
import { createApi } from '@/api/app';
import { MovedClock } from '@/lib/base/clock';
import { checkSecret } from '@/lib/base/secrets/check-secret';
import { UPGRADE_LOCK } from '@/lib/upgrade/turn';
import { upgrade } from '@/lib/upgrade/upgrade';
import { parseDuration } from '@/policy/time';
import { OPERATOR_KEY, testContext } from '@/test/support/context';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';
import { startReceiver } from '@/test/support/receiver';
import { advance } from '@/worker/move-clock';
import { startWorker } from '@/worker/start';

/** See record-busy.ts for what it holds. */
export const DUMP = readFileSync('test/upgrade/fixtures/busy.sql', 'utf8');

const [head, ...reads] = readFileSync('test/upgrade/fixtures/busy.jsonl', 'utf8').trim().split('\n');
export const RECORDED = { ...JSON.parse(head), reads: reads.map((line) => JSON.parse(line)) };

/** Everything that the move writes. */
const CONTENTS = [
  'pending_delivery',
  'finished_delivery',
  'separate_attempt',
  'request_template',
  'counter',
  'publish_key',
]
  .map((table) => `select '${table} ' || (to_jsonb(t) - 'generation')::text as row from teslim.${table} t`)
  .join(' union all ');

export class Interrupted extends Error {}

/** Teslim on these connections, with its clock where the dump was made. */
export function teslimOn(connections, env = {}) {
  const clock = new MovedClock(RECORDED.now);
  const ctx = testContext(connections, { clock, env });
  const api = createApi(ctx);
  const workers = [];
  const query = async (text, values?) => (await connections.pool.query(text, values)).rows;
  const migrate = (options = {}) => upgrade(connections, ctx.log, { vault: ctx.vault, whole: true, ...options });

  async function call(line: string, body?: object, more = {}) {
    const [method, path] = line.split(' ');
    const headers = { authorization: `Bearer ${OPERATOR_KEY}`, ...more };
    const response = await api.request(`/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    return { status: response.status, body: text && JSON.parse(text) };
  }

  return {
    ctx,
    clock,
    query,
    call,
    migrate,
    get: async (path) => (await call(`GET ${path}`)).body,
    contents: async () => (await query(`${CONTENTS} order by 1`)).map(({ row }) => row),
    advance: (duration) => advance(ctx, clock, workers, parseDuration(duration)),

    /** Runs `teslim migrate` until it has reported this. */
    async migrateUntil(of: string, options = {}) {
      const report = (progress) => {
        if (progress.of === of) throw new Interrupted();
      };
      await expect(migrate({ report, ...options })).rejects.toThrow(Interrupted);
    },

    /** Leads every endpoint to one receiver that accepts all, behind Teslim's back, and starts a worker. */
    async start() {
      const receiver = await startReceiver();
      await checkSecret(ctx);
      for (const { id, sealed, app } of await query(
        'select e.id, sealed, a.uid as app from teslim.endpoint e join teslim.application a on a.id = app_id',
      )) {
        const url = `${receiver.origin}/${app}`;
        const resealed = ctx.vault.seal({ ...ctx.vault.open(sealed), url });
        await query('update teslim.endpoint set url = $2, sealed = $3 where id = $1', [id, url, resealed]);
      }
      workers.push(await startWorker(ctx));
      onTestFinished(
        async () => void (await workers[0].stop(0), await Promise.all([ctx.sender.close(), receiver.close()])),
      );
      return { to: (app) => receiver.requests.filter(({ path }) => path === `/${app}`) };
    },
  };
}

/** A database that release 0.1 filled, with `more` done to it. */
export async function oldDatabase(skip, more = '', env = {}) {
  need('postgresql', skip);
  const { url, connections, drop } = await createDatabase({ empty: true });
  onTestFinished(drop);
  const client = new pg.Client(url);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(`${DUMP}; set search_path = teslim; ${more}`);
  return {
    ...teslimOn(connections, env),
    url,
    client,
    /** Stands for a `teslim migrate` that is at work but slow, until the result is called. */
    async holdTurn() {
      await client.query(`select pg_advisory_lock(${UPGRADE_LOCK})`);
      return () => client.query(`select pg_advisory_unlock(${UPGRADE_LOCK})`);
    },
  };
}

/** A recorded answer, with the changes that the changelog names. */
function amended(path, answer) {
  const isPlan = (key) => ['nextAttemptAt', 'plannedAttempts', 'givesUpAt'].includes(key);
  const text = JSON.stringify(answer, (key, value) => {
    if (['x-shop', 'x-seen', 'set-cookie'].includes(key)) return '***';
    if (key === 'responseBody' || key === 'response') return value?.replace('lale-lokantasi', '***') ?? null;
    if (key === 'payload' && path.endsWith('/msg')) return value ?? { expired: true };
    if ((key === 'iterator' && path.includes('/feed')) || (isPlan(key) && path.startsWith('/app/open/')))
      return undefined;
    // No copy is a first try, and a message that has arrived is not missed because a copy of it failed.
    if (key === 'firstTry' && path === '/app/missing/chart') return undefined;
    return key === 'missed' && path === '/app/missing/endpoint/main/missed' ? { ...value, count: 2 } : value;
  });
  return JSON.parse(text);
}

/** An answer may have gained fields. */
export async function expectRecordedAnswers({ get }, only = /./) {
  const wanted = RECORDED.reads.filter(([path]) => only.test(path));
  expect(wanted.length).toBeGreaterThan(5);
  for (const [path, answer] of wanted) expect(await get(path), path).toMatchObject(amended(path, answer));
}
