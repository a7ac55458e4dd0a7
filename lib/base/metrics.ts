import { performance } from 'node:perf_hooks';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { SECOND_MS } from '@/policy/time';

/** What this process has done since it started. */
export type Metrics = {
  registry: Registry;
  published: Counter;
  attempts: Counter<'outcome'>;
  attemptSeconds: Histogram;
  firstAttemptSeconds: Histogram;
  faults: Counter<'work'>;
  writeFault: Gauge<'cause'>;
};

export function createMetrics(): Metrics {
  const registry = new Registry();
  const registers = [registry];
  const faults = new Counter({
    name: 'teslim_faults_total',
    help: "Faults of Teslim's own: calls of the API that it answered 5xx, and deliveries that it had to put off",
    labelNames: ['work'],
    registers,
  });
  // A series that appeared only with its first fault would show no increase for it.
  for (const work of ['api', 'delivery']) faults.inc({ work }, 0);
  new Counter({
    name: 'teslim_thread_busy_seconds_total',
    help: "The time in which this process's event loop was not waiting",
    registers,
    collect() {
      this.reset();
      this.inc(performance.eventLoopUtilization().active / SECOND_MS);
    },
  });
  return {
    registry,
    faults,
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
    firstAttemptSeconds: new Histogram({
      name: 'teslim_first_attempt_delay_seconds',
      help: "From a message's publishing to the start of its first attempt at an endpoint",
      buckets: [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 900, 3600],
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
