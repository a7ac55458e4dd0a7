import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** The network between Teslim and a test's database. A connection that is silenced drops every byte, and never closes. */
export async function startDatabaseProxy(databaseUrl: string) {
  const { pathname, searchParams } = new URL(databaseUrl);
  const sockets = new Set<Socket>();
  const silenced = new Set<Socket>();
  let dark = false;
  const server = createServer({ allowHalfOpen: true }, (near) => {
    const far = connect(`${searchParams.get('host')}/.s.PGSQL.5432`);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      if (dark) silenced.add(from);
      from
        .on('data', (bytes) => silenced.has(from) || to.write(bytes))
        .on('error', () => {})
        .on('end', () => silenced.has(from) || to.end())
        .on('close', () => silenced.has(from) || to.destroy());
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const failOver = () => sockets.forEach((socket) => silenced.add(socket));
  return {
    url: `postgres://teslim@127.0.0.1:${server.address().port}${pathname}`,
    /** Silences the connections that are open. New ones work. */
    failOver,
    /** Silences new ones too, until the returned function is called. */
    goDark() {
      failOver();
      dark = true;
      return () => void (dark = false);
    },
  };
}
