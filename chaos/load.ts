import { setTimeout as sleep } from 'node:timers/promises';
import { HEADERS } from '@/bench/client';
import type { Cluster, Member } from './cluster';
import { type App, payloadOf } from './fleet';
import type { Ledger, Publish } from './ledger';

const PUBLISHERS = 12;
const LARGEST_BATCH = 60;
const RETRY_MS = 100;
// A publisher that has fallen behind makes up this much of it, so that an outage is followed by a rush.
const CATCH_UP_MS = 2000;

/** The messages are numbered on from `after`. */
export type Load = { perSecond: number; appOf: (n: number) => App; after: number };

function fieldsOf(n: number): string {
  return `"eventType":"order.created","eventId":"${n}","payload":${payloadOf(n)}`;
}

function requestFor(numbers: [number, ...number[]], appOf: Load['appOf']): { path: string; body: string } {
  const [first] = numbers;
  if (numbers.length === 1) return { path: `/app/${appOf(first).uid}/msg`, body: `{${fieldsOf(first)}}` };
  const messages = numbers.map((n) => `{"appId":"${appOf(n).uid}",${fieldsOf(n)}}`);
  return { path: '/msg/batch', body: `{"messages":[${messages.join()}]}` };
}

type Answer = Pick<Publish, 'status' | 'storedAt'>;

type Stored = { timestamp: string };

async function post({ http }: Member, { path, body }: { path: string; body: string }): Promise<Answer> {
  const response = await http.request({
    method: 'POST',
    path: `/api/v1${path}?with_content=false`,
    headers: HEADERS,
    body,
  });
  const text = await response.body.text();
  if (response.statusCode !== 202) return { status: response.statusCode };
  const answer = JSON.parse(text) as Stored | { data: Stored[] };
  const messages = 'data' in answer ? answer.data : [answer];
  return { status: 202, storedAt: Math.max(...messages.map(({ timestamp }) => Date.parse(timestamp))) };
}

/** Publishes as an operator should: the same `eventId` again, at another process, until the answer is 202. Returns its stop. */
export function startLoad(
  cluster: Cluster,
  ledger: Ledger,
  { perSecond, appOf, after }: Load,
  random: () => number,
): () => Promise<void> {
  let [numbered, calls, dueAt, stopping] = [after, 0, Date.now(), false];

  async function accepts(numbers: [number, ...number[]]): Promise<boolean> {
    const webs = cluster.serving('web');
    const web = webs[calls++ % webs.length];
    if (!web) return false;
    const startedAt = Date.now();
    const { status, storedAt } = await post(web, requestFor(numbers, appOf)).catch((): Answer => ({ status: null }));
    const at = Date.now();
    ledger.publishes.push({ pid: web.pid, startedAt, endedAt: at, status, storedAt });
    if (status === 202) ledger.accepted.push(...numbers.map((n) => ({ n, at, endpoints: appOf(n).endpoints })));
    return status === 202;
  }

  async function publish(): Promise<void> {
    while (!stopping) {
      const more = random() < 0.5 ? 0 : Math.floor(random() * LARGEST_BATCH);
      const numbers: [number, ...number[]] = [++numbered, ...Array.from({ length: more }, () => ++numbered)];
      dueAt = Math.max(dueAt, Date.now() - CATCH_UP_MS) + (numbers.length / perSecond) * 1000;
      await sleep(Math.max(0, dueAt - Date.now()));
      while (!stopping && !(await accepts(numbers))) await sleep(RETRY_MS);
    }
  }

  const publishers = Array.from({ length: PUBLISHERS }, publish);
  return async () => {
    stopping = true;
    await Promise.all(publishers);
  };
}
