import type { Logger } from 'pino';
import { type Clock, systemClock } from './base/clock';
import { type Connections, type Database, openDatabase } from './base/db/database';
import { createMetrics, type Metrics } from './base/metrics';
import { createVault, type Vault } from './base/secrets/vault';
import type { Settings } from './base/settings';
import { createSender, type Sender } from './engine/send/sender';
import type { Tracing } from './monitoring/tracing/spans';

/** Everything outside itself that the product touches. A process has one. */
export type Context = {
  settings: Settings;
  db: Database;
  log: Logger;
  clock: Clock;
  /** From 0 up to 1, for jitter. */
  random: () => number;
  vault: Vault;
  sender: Sender;
  metrics: Metrics;
  /** Absent unless traces are on. */
  tracing?: Tracing;
  /** In the copy that an audited call works with, the process's own. */
  process?: Context;
};

type Parts = Pick<Context, 'settings' | 'log'> &
  Partial<Pick<Context, 'clock' | 'db' | 'random' | 'sender'>> & { connections: Connections };

export function createContext({ settings, log, connections, clock = systemClock, ...parts }: Parts): Context {
  return {
    settings,
    log,
    clock,
    db: parts.db ?? openDatabase(connections),
    random: parts.random ?? Math.random,
    vault: createVault(settings.secret, settings.previousSecret),
    sender: parts.sender ?? createSender({ clock, allowNetworks: settings.allowNetworks, proxyUrl: settings.proxyUrl }),
    metrics: createMetrics(),
  };
}
