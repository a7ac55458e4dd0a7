import { lookup, Resolver } from 'node:dns/promises';
import { existsSync, readFileSync } from 'node:fs';
import { FairLimiter } from '@/lib/base/fair-limiter';

/** A name's IP addresses, best first. Rejects if it has none. */
export type Lookup = (hostname: string, appId?: string) => Promise<string[]>;

const HOSTS_FILE = '/etc/hosts';

// libuv gives look-ups half of its threads.
const LOOKUP_THREADS = Math.ceil((Number(process.env.UV_THREADPOOL_SIZE) || 4) / 2);

async function systemLookup(hostname: string): Promise<string[]> {
  return (await lookup(hostname, { all: true })).map(({ address }) => address);
}

/**
 * The system's lookup runs on a thread, two at a time, so two domains with silent name servers would hold up every
 * other endpoint. Names in public DNS are asked for without a thread. The system gets what only it can know:
 * the hosts file, and names that need a search domain. No application may have all of its threads.
 */
export function createLookup(
  resolver: Pick<Resolver, 'resolve4' | 'resolve6'> = new Resolver({ timeout: 2000, tries: 2 }),
  system: Lookup = systemLookup,
): Lookup {
  const hosts = existsSync(HOSTS_FILE) ? readFileSync(HOSTS_FILE, 'utf8') : '';
  const pinned = new Set(hosts.replace(/#.*/g, '').toLowerCase().split(/\s+/));
  const threads = new FairLimiter(LOOKUP_THREADS);

  return async (hostname, appId = '') => {
    const askSystem = (): Promise<string[]> => threads.run(appId, () => system(hostname));
    if (!hostname.includes('.') || pinned.has(hostname)) return askSystem();
    try {
      return await resolver.resolve4(hostname);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'ENODATA') return resolver.resolve6(hostname);
      if (code === 'ENOTFOUND') return askSystem();
      throw error;
    }
  };
}
