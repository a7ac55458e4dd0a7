import { shorten } from './shorten';
import { SECOND_MS } from './time';

export const MAX_SCRIPT_LENGTH = 51_200;
export const MAX_VARIABLES = 32;
export const MAX_VARIABLE_LENGTH = 4096;
export const SCRIPT_MEMORY_BYTES = 64 * 1024 * 1024;

/**
 * A script starts on the quick thread, where nobody waits long behind it. One that is not done in time there starts
 * again on the slow thread, which yields to all other work. Both limits are in the processor's time.
 */
export const SCRIPT_LIMIT_MS = { quick: 10, slow: 500 };
export type ScriptThreadName = keyof typeof SCRIPT_LIMIT_MS;

// To read a payload of 1 MiB, copy its items and write it takes QuickJS about 270 ms.
export const SLOW_MS_PER_KIB = 1;
const MOST_QUICK_LENGTH = 64 * 1024;

export function scriptLimitMs(thread: ScriptThreadName, payloadLength: number): number {
  return SCRIPT_LIMIT_MS[thread] + (thread === 'slow' ? (SLOW_MS_PER_KIB * payloadLength) / 1024 : 0);
}

export function firstThreadOf(wasSlow: boolean, payloadLength: number): ScriptThreadName {
  return wasSlow || payloadLength > MOST_QUICK_LENGTH ? 'slow' : 'quick';
}

/** The longest that a call waits for its turn, whatever its attempt's timeout. */
export const MOST_SCRIPT_WAIT_MS = 10 * SECOND_MS;

// A call that ran away is charged tenfold, so such scripts burn a tenth of a core for each application at most.
const RUNAWAY_CHARGE = 10;
// That is four of them before any waits, so that whoever is writing one sees its error at once.
const FREE_MS = 4 * RUNAWAY_CHARGE * SCRIPT_LIMIT_MS.slow;
// One that has had a thread to itself owes a newcomer no more than this.
const MOST_OWED_MS = SECOND_MS;

/** Applications take a thread in the order of `paidUntil`, earliest first. This is where a call moves it. */
export function paidUntilAfter(paidUntil: number, now: number, call: { tookMs: number; ranAway: boolean }): number {
  const from = Math.max(paidUntil, now);
  if (call.ranAway) return from + RUNAWAY_CHARGE * call.tookMs;
  return Math.max(from, Math.min(from + RUNAWAY_CHARGE * call.tookMs, now + MOST_OWED_MS));
}

/** When an application's scripts may next run, even on a thread that is idle. */
export function mayRunAt(paidUntil: number): number {
  return paidUntil - FREE_MS;
}

/** Where a script's next call starts, after one that took this long. */
export function threadAfter(thread: ScriptThreadName, tookMs: number): ScriptThreadName {
  // One call's time is measured roughly, so a script changes threads only for a clear reason.
  return tookMs > SCRIPT_LIMIT_MS.quick * (thread === 'quick' ? 5 : 1) ? 'slow' : 'quick';
}

export const SCRIPT_FAULTS = ['syntax', 'no-handler', 'threw', 'time', 'memory', 'result', 'busy'] as const;

/** `message` is the script's own error, or what is wrong with its result. */
export type ScriptFault = { fault: (typeof SCRIPT_FAULTS)[number]; message: string; line: number | null };

const SUMMARIES: Record<ScriptFault['fault'], string> = {
  syntax: 'The script has a syntax error',
  'no-handler': 'The script declares no function named handler',
  threw: 'The script threw',
  time: 'The script ran out of time',
  memory: `The script ran out of its ${SCRIPT_MEMORY_BYTES / 1024 / 1024} MiB of memory`,
  result: 'The script returned what cannot be sent',
  busy: 'The script got no turn in time',
};

export const SCRIPT_MESSAGE_LENGTH = 300;

/** Up to its first colon, it holds nothing that the script wrote. */
export function describeFault({ fault, message, line }: ScriptFault): string {
  const summary = SUMMARIES[fault] + (line === null ? '' : ` at line ${line}`);
  return message ? `${summary}: ${shorten(message, SCRIPT_MESSAGE_LENGTH)}` : summary;
}

/** The fault that `describeFault` described. */
export function faultIn(detail: string): ScriptFault['fault'] | undefined {
  return SCRIPT_FAULTS.find((fault) => detail.startsWith(SUMMARIES[fault]));
}
