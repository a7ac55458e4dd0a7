import { Counter, Gauge, Histogram, Registry } from 'prom-client';

/** What this process has done since it started. */
export type Metrics = {
  registry: Registry;
  published: Counter;
  attempts: Counter<'outcome'>;
  attemptSeconds: Histogram;
  writeFault: Gauge<'cause'>;
};

export function createMetrics(): Metrics {
  const registry = new Registry();
  const registers = [registry];
  return {
    registry,
    published: new Counter({ name: 'teslim_messages_published_total', help: 'Messages stored', registers }),
    attempts: new Counter({
      name: 'teslim_attempts_total',
      help: 'Attempts recorded: success, failure (by status), or the reason that no status came',
      labelNames: ['outcome'],
      registers,
    }),
    attemptSeconds: new Histogram({
      name: 'teslim_attempt_duration_seconds',
      help: 'How long receivers take to answer',
      buckets: [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30],
      registers,
    }),
    writeFault: new Gauge({
      name: 'teslim_database_write_fault',
      help: 'Whether the database is refusing writes for this cause',
      labelNames: ['cause'],
      registers,
    }),
  };
}
