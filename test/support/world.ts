import { test as base, expect } from 'vitest';
import { connect, disconnect } from '@/lib/base/db/connect';
import { openStage, stillClock, toMs } from '@/testing/stage';
import { startWorker } from '@/worker/start';
import { OPERATOR_KEY, testContext } from './context';
import { need } from './needs';
import { checkResponse } from './openapi';
import { type Answers, startReceiver } from './receiver';
import { borrowDatabase } from './spare-database';

type Request = { token?: string | null; headers?: Record<string, string> };
type EndpointOptions = { app?: string | { id: string }; policy?: string; answers?: Answers } & Record<string, unknown>;

const idOf = (app) => app?.id ?? app;

/** A database of its own, the API on loopback, a worker, and a clock that stands still until the test moves it. */
export async function createWorld(given?: Awaited<ReturnType<typeof borrowDatabase>>) {
  const database = given ?? (await borrowDatabase());
  const clock = stillClock();
  /** The only names that resolve. */
  const names = new Map<string, string[]>();
  const lookup = async (hostname) => {
    if (names.has(hostname)) return names.get(hostname);
    throw Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), { code: 'ENOTFOUND' });
  };
  const ctx = testContext(database.db, { clock, lookup, db: database.db });
  const stage = await openStage(ctx, clock);
  const { workers } = stage;
  const closers = [];
  let latestApp: string;

  /** A string or a Buffer is sent as it is. Every answer is held to the OpenAPI document. */
  async function api(method: string, path: string, body?: unknown, { token = OPERATOR_KEY, headers }: Request = {}) {
    const response = await fetch(`${stage.url}/api/v1${path}`, {
      method,
      headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: body === undefined || typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    const text = await response.text();
    checkResponse(method, path, response.status, text);
    return { status: response.status, body: text ? JSON.parse(text) : undefined, text, headers: response.headers };
  }

  async function succeed(method: string, path: string, body?: unknown) {
    const answer = await api(method, path, body);
    expect(answer.status, answer.text).toBeLessThan(300);
    return answer.body;
  }

  async function app(fields = {}) {
    const made = await succeed('POST', '/app', { name: 'Lale Lokantası', environment: 'sandbox', ...fields });
    latestApp = made.id;
    return made;
  }

  return {
    ctx,
    clock,
    names,
    workers,
    url: stage.url,
    databaseUrl: database.url,
    api,
    /** Like `api`, but insists on success, and returns the body. */
    succeed,
    app,

    /** A receiver and its endpoint. Without `app`, it gets a new application, and `policy` is that application's. */
    async endpoint({ app: owner, policy, answers, ...fields }: EndpointOptions = {}) {
      const receiver = await startReceiver({ answers });
      closers.push(() => receiver.close());
      const appId = (latestApp = idOf(owner) ?? (await app({ policy })).id);
      const { id } = await succeed('POST', `/app/${appId}/endpoint`, {
        url: receiver.url,
        ...(owner && { policy }),
        ...fields,
      });
      const path = `/app/${appId}/endpoint/${id}`;
      return { ...receiver, id, appId, path, secret: (await succeed('GET', `${path}/secret`)).key };
    },

    /** To `app`, or else to the application of the latest `app` or `endpoint`. It does not wait for the delivery. */
    publish(eventType: string, payload: unknown = { order: 1 }, { app: to = latestApp, ...fields } = {}) {
      return succeed('POST', `/app/${idOf(to)}/msg`, { eventType, payload, ...fields });
    },

    /** Another worker, with connections, sockets and a recorder of its own, as another process has. */
    async addWorker() {
      const connections = connect({ url: database.url }, ctx.log);
      const own = testContext(connections, { clock, lookup });
      // The same object, so that a setting which a test changes later reaches this worker too.
      own.settings = ctx.settings;
      closers.push(() => Promise.all([own.sender.close(), disconnect(connections)]));
      workers.push(await startWorker(own));
      return workers.at(-1);
    },

    /** Stops every worker. `addWorker` starts one again. */
    stopWorkers: stage.stopWorkers,

    /** Waits until all that is due has been done. A request that hangs keeps it waiting: `jump` past its deadline first. */
    settle: stage.settle,
    advance: stage.advance,
    /** Moves the clock in one step, and waits for nothing. */
    jump: async (duration: string | number) => clock.moveTo(clock.now() + toMs(duration)),

    async close() {
      await this.stopWorkers();
      await Promise.all([stage.close(), ...closers.map((close) => close())]);
      await database.giveBack();
    },
  };
}

export type World = Awaited<ReturnType<typeof createWorld>>;

export const test = base.extend<{ world: World }>({
  async world({ skip }, use) {
    need('postgresql', skip);
    const world = await createWorld();
    await use(world);
    await world.close();
  },
});
