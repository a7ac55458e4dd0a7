import { hash } from 'node:crypto';
import { once } from 'node:events';
import type { Worker } from 'node:worker_threads';
import { startThread } from '@/lib/base/start-thread';
import type { Breach } from '@/policy/schemas/breach';
import { type CheckThread, MOST_QUICK_LENGTH } from '@/policy/schemas/limits';
import { MINUTE_MS } from '@/policy/time';
import type { Batch, Verdicts } from './judge-thread';

export type Schema = { key: string; text: string };

export const schemaOf = (text: string): Schema => ({ key: hash('sha256', text, 'base64url'), text });

type Check = {
  app: string;
  schema: Schema;
  payload: string | null;
  startsBy: number;
  resolve(verdict: Breach | null): void;
  reject(error: unknown): void;
};

export const BUSY: Breach = { reason: 'payload-check-busy', path: [], general: [] };

// A message to a thread costs more than most checks, so they go together.
const BATCH_CHECKS = 64;
const BATCH_LENGTH = 256 * 1024;
const KEPT_SCHEMA_LENGTH = 16 * 1024 * 1024;
const THREAD_MIB = 512;
const STAYS_SLOW_MS = MINUTE_MS;
const KEPT_SLOW = 10_000;

/** Until when an application's checks against a schema start on the slow thread. */
const slowUntil = new Map<string, number>();

const pairOf = ({ app, schema }: Check): string => `${schema.key} ${app}`;

type Thread = { worker: Worker; keys: Set<string>; schemaLength: number };

/** The checks that wait for one thread, which starts when it is first needed. Applications take turns. */
class CheckQueue {
  private thread: Thread | null = null;
  /** In the order of their turns. */
  private readonly lines = new Map<string, Set<Check>>();
  private working = false;

  constructor(private readonly name: CheckThread) {}

  add(check: Check): void {
    this.lines.set(check.app, (this.lines.get(check.app) ?? new Set<Check>()).add(check));
    if (!this.working) void this.work();
  }

  private remove(check: Check): void {
    const line = this.lines.get(check.app);
    if (line?.delete(check) && line.size === 0) this.lines.delete(check.app);
  }

  /** One check of each application, and then the next of each. A check stays in its line until it has a verdict. */
  private next(): Check[] {
    const checks: Check[] = [];
    const turns = [...this.lines.values()].map((line) => line.values());
    let length = 0;
    for (const turn of turns) {
      const { value: check } = turn.next();
      if (!check) continue;
      turns.push(turn);
      if (check.startsBy < performance.now()) this.end(check, BUSY);
      else if (checks.push(check) === BATCH_CHECKS || (length += check.payload?.length ?? 0) > BATCH_LENGTH) break;
    }
    return checks;
  }

  private async work(): Promise<void> {
    this.working = true;
    // A batch of messages adds its checks in one turn of the event loop.
    await new Promise(setImmediate);
    for (let checks; (checks = this.next()).length > 0;) {
      try {
        const verdicts = await this.run(checks);
        checks.slice(0, verdicts.length).forEach((check, place) => this.end(check, verdicts[place] ?? null));
      } catch (error) {
        this.thread = null;
        for (const check of checks) {
          this.remove(check);
          // Which of them took the memory is not known.
          if ((error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY') check.resolve(BUSY);
          else check.reject(error);
        }
      }
    }
    this.thread?.worker.unref();
    this.working = false;
  }

  private async run(checks: Check[]): Promise<Verdicts> {
    const options = { workerData: this.name, resourceLimits: { maxOldGenerationSizeMb: THREAD_MIB } };
    const thread = (this.thread ??= {
      worker: startThread('lib/engine/publish/validation', 'judge-thread', options),
      keys: new Set(),
      schemaLength: 0,
    });
    const batch: Batch = { schemas: [], forget: thread.schemaLength > KEPT_SCHEMA_LENGTH, checks: [] };
    if (batch.forget) Object.assign(thread, { keys: new Set(), schemaLength: 0 });
    for (const { schema, payload } of checks) {
      batch.checks.push({ key: schema.key, payload });
      if (thread.keys.has(schema.key)) continue;
      thread.keys.add(schema.key);
      thread.schemaLength += schema.text.length;
      batch.schemas.push([schema.key, schema.text]);
    }
    thread.worker.postMessage(batch);
    return (await once(thread.worker, 'message'))[0] as Verdicts;
  }

  private end(check: Check, verdict: Breach | null): void {
    const line = this.lines.get(check.app) ?? new Set<Check>();
    if (!line.has(check)) return;
    // Its application has had its turn.
    this.lines.delete(check.app);
    this.lines.set(check.app, line);
    if (this.name === 'slow' || verdict?.reason !== 'payload-check-too-slow') {
      this.remove(check);
      return check.resolve(verdict);
    }
    if (slowUntil.size >= KEPT_SLOW) slowUntil.clear();
    slowUntil.set(pairOf(check), performance.now() + STAYS_SLOW_MS);
    for (const other of line) {
      if (other.schema.key !== check.schema.key) continue;
      this.remove(other);
      QUEUES.slow.add(other);
    }
  }
}

const QUEUES = { quick: new CheckQueue('quick'), slow: new CheckQueue('slow') };

/** Null if the payload fits. It rejects only for a fault of Teslim's own. */
export function checkOnThread(app: string, schema: Schema, payload: string, waitMs: number): Promise<Breach | null> {
  return new Promise((resolve, reject) => {
    const now = performance.now();
    const check: Check = { app, schema, payload, startsBy: now + waitMs, resolve, reject };
    const slow = payload.length > MOST_QUICK_LENGTH || (slowUntil.get(pairOf(check)) ?? 0) > now;
    QUEUES[slow ? 'slow' : 'quick'].add(check);
  });
}

/** Whether a valid schema is small enough to be compiled. */
export async function compilesInTime(text: string): Promise<boolean> {
  const verdict = await new Promise((resolve, reject) =>
    QUEUES.quick.add({ app: '', schema: schemaOf(text), payload: null, startsBy: Infinity, resolve, reject }),
  );
  return verdict === null;
}
