import { type Clock, systemClock } from '@/lib/base/clock';
import type { Connections, Database } from '@/lib/base/db/database';
import { createLog } from '@/lib/base/log';
import { type Environment, readSettings } from '@/lib/base/settings';
import { createContext } from '@/lib/context';
import type { Lookup } from '@/lib/engine/send/lookup';
import { createSender } from '@/lib/engine/send/sender';

export const OPERATOR_KEY = 'operator-key-for-the-tests-only';

export const TEST_ENV = {
  TESLIM_SECRET: 'a-secret-of-32-characters-for-the-tests',
  TESLIM_API_KEY: OPERATOR_KEY,
  TESLIM_ALLOW_NETWORKS: '127.0.0.0/8,::1/128',
  TESLIM_LOG_LEVEL: process.env.TESLIM_LOG_LEVEL ?? 'error',
};

/** No test asks a real resolver. */
const findNoName: Lookup = async (hostname) => {
  throw Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), { code: 'ENOTFOUND' });
};

type Options = { clock?: Clock; env?: Environment; lookup?: Lookup; db?: Database };

export function testContext(
  connections: Connections,
  { clock = systemClock, env, lookup = findNoName, db }: Options = {},
) {
  const settings = readSettings({ ...TEST_ENV, ...env });
  const sender = createSender({ clock, allowNetworks: settings.allowNetworks, lookup });
  return createContext({ settings, log: createLog(settings.logLevel), connections, db, clock, sender });
}
