import type { Clock } from '@/lib/clock';
import { createContext } from '@/lib/context';
import type { Connections } from '@/lib/db/database';
import { createLog } from '@/lib/log';
import { type Environment, readSettings } from '@/lib/settings';

export const OPERATOR_KEY = 'operator-key-for-the-tests-only';

export const TEST_ENV = {
  TESLIM_SECRET: 'a-secret-of-32-characters-for-the-tests',
  TESLIM_API_KEY: OPERATOR_KEY,
  TESLIM_ALLOW_NETWORKS: '127.0.0.0/8,::1/128',
  TESLIM_LOG_LEVEL: process.env.TESLIM_LOG_LEVEL ?? 'error',
};

export function testContext(connections: Connections, { clock, env }: { clock?: Clock; env?: Environment } = {}) {
  const settings = readSettings({ ...TEST_ENV, ...env });
  return createContext({ settings, log: createLog(settings.logLevel), connections, clock });
}
