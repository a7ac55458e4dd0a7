import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** What lies between Teslim and its database. */
export type Network = {
  url: string;
  /** Loses the server's answers for a while, so that commits hold unknown to their senders. Then cuts, and says how many. */
  cut(deafMs: number): Promise<number>;
  /** Ends every session at the server, and tells Teslim nothing, ever. New connections work. Says how many. */
  silence(): number;
  close(): void;
};

export async function startNetwork(postgresUrl: string): Promise<Network> {
  const { searchParams, pathname } = new URL(postgresUrl);
  const path = `${searchParams.get('host')}/.s.PGSQL.5432`;
  const links = new Set<{ near: Socket; far: Socket }>();

  const server = createServer({ noDelay: true, allowHalfOpen: true }, (near) => {
    const far = connect(path);
    const link = { near, far };
    links.add(link);
    near.pipe(far).pipe(near);
    near.on('error', () => {}).on('close', () => (links.delete(link), far.destroy()));
    far.on('error', () => near.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `postgres://teslim@127.0.0.1:${(server.address() as AddressInfo).port}${pathname}`,
    async cut(deafMs) {
      const doomed = [...links];
      for (const { near, far } of doomed) far.unpipe(near).resume();
      await sleep(deafMs);
      for (const { near } of doomed) near.resetAndDestroy();
      return doomed.length;
    },
    silence() {
      const silenced = links.size;
      for (const { near, far } of links) {
        near.unpipe(far).resume().unref();
        far
          .unpipe(near)
          .removeAllListeners('error')
          .on('error', () => {})
          .destroy();
      }
      links.clear();
      return silenced;
    },
    close: () => void server.close(),
  };
}
