import {
  firstThreadOf,
  mayRunAt,
  MOST_SCRIPT_WAIT_MS,
  paidUntilAfter,
  type ScriptFault,
  scriptLimitMs,
  type ScriptThreadName,
  threadAfter,
} from '@/policy/script';
import type { Batch, CallResult, ScriptInput, ScriptOutput } from './protocol';
import { ScriptThread } from './thread';

/** `id` is new with each edit, and null for a script that is not saved. */
export type Script = { appId: string; id: string | null; code: string };

type Call = {
  script: Script;
  input: ScriptInput | null;
  /** It is in the batch that a thread has. */
  out: boolean;
  resolve(result: ScriptOutput | ScriptFault): void;
  reject(error: unknown): void;
};

export type Patience = { waitMs?: number; urgent?: boolean };

type Line = { calls: Set<Call>; paidUntil: number };

// A message to a thread costs about as much as a small script, so calls go together.
const BATCH_CALLS = { quick: 64, slow: 1 };
const BATCH_LENGTH = 512 * 1024;
const KEPT_SLOW = 10_000;

/** The scripts whose calls start on the slow thread. */
const slowScripts = new Set<string | null>();

function batchOf(thread: ScriptThreadName, calls: Call[]): Batch {
  const codes = [...new Set(calls.map(({ script }) => script.code))];
  return {
    codes,
    calls: calls.map(({ script, input }) => ({
      code: codes.indexOf(script.code),
      input,
      limitMs: scriptLimitMs(thread, input?.payload.length ?? 0),
    })),
  };
}

/** The calls that wait for one thread. The application that has had least of it goes first. */
class ScriptQueue {
  private readonly thread: ScriptThread;
  private readonly lines = new Map<string, Line>();
  private working = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly name: ScriptThreadName) {
    this.thread = new ScriptThread(name);
  }

  add(call: Call): void {
    this.lineOf(call).calls.add(call);
    void this.work();
  }

  remove(call: Call): void {
    this.lines.get(call.script.appId)?.calls.delete(call);
  }

  private lineOf({ script: { appId } }: Call): Line {
    const line = this.lines.get(appId) ?? { calls: new Set(), paidUntil: 0 };
    this.lines.set(appId, line);
    return line;
  }

  /** A call stays in its line until it has a result, so what a batch leaves undone keeps its place. */
  private next(): Call[] {
    const now = performance.now();
    const waiting: Line[] = [];
    for (const [appId, line] of this.lines) {
      if (line.calls.size > 0) waiting.push(line);
      else if (line.paidUntil < now) this.lines.delete(appId);
    }
    const calls: Call[] = [];
    let length = 0;
    for (const line of waiting.sort((a, b) => a.paidUntil - b.paidUntil)) {
      const restMs = mayRunAt(line.paidUntil) - now;
      if (restMs > 0) {
        if (calls.length === 0) this.timer = setTimeout(() => void this.work(), restMs).unref();
        break;
      }
      for (const call of line.calls) {
        length += call.input?.payload.length ?? 0;
        if (calls.push(call) === BATCH_CALLS[this.name] || length > BATCH_LENGTH) return calls;
      }
    }
    return calls;
  }

  private async work(): Promise<void> {
    if (this.working) return;
    this.working = true;
    clearTimeout(this.timer);
    // A lane starts several deliveries in one turn of the event loop.
    await new Promise(setImmediate);
    for (let calls; (calls = this.next()).length > 0;) {
      for (const call of calls) call.out = true;
      try {
        const end = await this.thread.run(batchOf(this.name, calls));
        if ('stuck' in end) this.end(calls[end.stuck], { fault: 'time', message: '', line: null, tookMs: end.tookMs });
        else end.results.forEach((result, place) => this.end(calls[place], result));
      } catch (error) {
        for (const call of calls) call.reject(error);
      }
      for (const call of calls) call.out = false;
    }
    this.working = false;
  }

  private end(call: Call | undefined, { tookMs, ...result }: CallResult): void {
    if (!call) return;
    const { id } = call.script;
    const line = this.lineOf(call);
    const ranAway = 'fault' in result && (result.fault === 'time' || result.fault === 'memory');
    line.paidUntil = paidUntilAfter(line.paidUntil, performance.now(), { tookMs, ranAway });
    const staysQuick = !ranAway && threadAfter(this.name, tookMs) === 'quick';
    if (slowScripts.size >= KEPT_SLOW) slowScripts.clear();
    if (staysQuick) slowScripts.delete(id);
    else slowScripts.add(id);

    if (!ranAway || this.name === 'slow') call.resolve(result);
    if (staysQuick || this.name === 'slow') return;
    // A script has no effect but its result, so it can start again. Its other calls would only do the same.
    for (const other of line.calls) {
      if (other.script.id !== id) continue;
      line.calls.delete(other);
      QUEUES.slow.add(other);
    }
  }
}

const QUEUES = { quick: new ScriptQueue('quick'), slow: new ScriptQueue('slow') };

/**
 * Calls a script's handler, or without an `input` only checks that it has one. A call that has not started within
 * `waitMs` is `busy`, and so is one that is still running then, if it is `urgent`. It rejects for a fault of Teslim's own.
 */
export function callScript(
  script: Script,
  input: ScriptInput | null,
  { waitMs = MOST_SCRIPT_WAIT_MS, urgent = false }: Patience = {},
): Promise<ScriptOutput | ScriptFault> {
  return new Promise((resolve, reject) => {
    const settling =
      <T>(settle: (value: T) => void) =>
      (value: T): void => {
        clearTimeout(timer);
        QUEUES.quick.remove(call);
        QUEUES.slow.remove(call);
        settle(value);
      };
    const call: Call = { script, input, out: false, resolve: settling(resolve), reject: settling(reject) };
    const giveUp = (): void => {
      if (call.out && !urgent) timer.refresh();
      else call.resolve({ fault: 'busy', message: '', line: null });
    };
    const timer = setTimeout(giveUp, Math.min(waitMs, MOST_SCRIPT_WAIT_MS));
    QUEUES[firstThreadOf(script.id !== null && slowScripts.has(script.id), input?.payload.length ?? 0)].add(call);
  });
}
