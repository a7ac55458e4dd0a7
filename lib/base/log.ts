import { Logger as QueueLogger } from 'graphile-worker';
import { type Logger, type LoggerOptions, pino, stdTimeFunctions } from 'pino';
import pretty from 'pino-pretty';
import { MINUTE_MS } from '@/policy/time';
import { isPassingFault } from './db/faults';
import type { Settings } from './settings';

// pino's number for the level.
const WARN = 40;

/** A driver's error also carries its connection, password included, or the row that failed. Only these are logged. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  return {
    type: error.name,
    message: error.message,
    code: 'code' in error ? error.code : undefined,
    stack: error.stack,
  };
}

/** While the database is in trouble, every request and every retry meets the same fault. Each line about it comes once a minute. */
function withoutRepeats(): LoggerOptions['hooks'] {
  const said = new Set<string>();
  return {
    logMethod(parts, write, level) {
      const [fields, message] = parts as unknown[];
      const { err, from } = Object(fields) as { err?: { code?: string }; from?: string };
      if (level >= WARN && (from === 'queue' || isPassingFault(err))) {
        // The queue puts ids and delays into its words.
        const line = `${err?.code} ${String(message).replace(/[\w.,-]*\d[\w.,-]*/g, '')}`;
        if (said.has(line)) return;
        said.add(line);
        setTimeout(() => said.delete(line), MINUTE_MS).unref();
      }
      write.apply(this, parts);
    },
  };
}

/** JSON lines on standard output, or plain ones where that is a terminal. Log an error as `{ err }`. */
export function createLog(level: Settings['logLevel']): Logger {
  return pino(
    {
      level,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
      hooks: withoutRepeats(),
    },
    process.stdout.isTTY ? pretty({ ignore: 'pid,hostname', singleLine: true, sync: true }) : process.stdout,
  );
}

/** graphile-worker reports every job, and attaches its payload. Its news goes to the debug level, without that. */
export function queueLog(log: Logger): QueueLogger {
  return new QueueLogger(() => (level, message) => {
    if (level === 'error' || level === 'warning') log.warn({ from: 'queue' }, message);
    else log.debug({ from: 'queue' }, message);
  });
}
