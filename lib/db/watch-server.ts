import pg from 'pg';
import type { Logger } from 'pino';
import type { Connections } from './database';

const SUSPECT_AFTER_MS = 2000;
const CHECK_EVERY_MS = 1000;

/** Any answer will do, a refusal included: a server that is full or shutting down is still there. */
async function isAnswering({ options }: pg.Pool): Promise<boolean> {
  const probe = new pg.Client(options).on('error', () => {});
  try {
    await probe.connect();
    void probe.end();
    return true;
  } catch (error) {
    return error instanceof pg.DatabaseError;
  }
}

/**
 * A server that freezes or drops off the network closes nothing, and TCP takes a quarter of an hour to give up on it.
 * A time limit on queries would also end slow but healthy ones. So when one is slow, this tries a new connection, and
 * if that gets no answer either, it cuts them all. Returns the function that stops it.
 */
export function watchServer({ pool, directPool }: Connections, log: Logger): () => void {
  const open = new Set<pg.PoolClient>();
  const busySince = new Map<pg.PoolClient, number>();
  for (const each of [pool, directPool]) {
    each.on('acquire', (client) => open.add(client)).on('remove', (client) => open.delete(client));
  }
  pool.on('acquire', (client) => busySince.set(client, performance.now()));
  pool.on('release', (_, client) => busySince.delete(client));

  let probing = false;
  async function check(): Promise<void> {
    const [longest = Infinity] = busySince.values();
    if (probing || performance.now() - longest < SUSPECT_AFTER_MS) return;
    probing = true;
    const suspects = [...open];
    if (!(await isAnswering(directPool))) {
      log.warn('the database is not answering: dropping its connections');
      for (const client of suspects) client.connection.stream.destroy();
    }
    probing = false;
  }

  const timer = setInterval(() => void check(), CHECK_EVERY_MS).unref();
  return () => clearInterval(timer);
}
