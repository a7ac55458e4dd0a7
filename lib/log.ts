import { Logger as QueueLogger } from 'graphile-worker';
import { type Logger, pino, stdTimeFunctions } from 'pino';
import pretty from 'pino-pretty';
import type { Settings } from './settings';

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

/** JSON lines on standard output, or plain ones where that is a terminal. Log an error as `{ err }`. */
export function createLog(level: Settings['logLevel']): Logger {
  return pino(
    {
      level,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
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
