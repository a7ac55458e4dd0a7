import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { MAX_PAYLOAD_BYTES } from '@/lib/engine/publish/limits';
import { SCRIPT_MEMORY_BYTES, type ScriptThreadName } from '@/policy/script';
import { MINUTE_MS } from '@/policy/time';
import type { Batch, CallResult, ThreadData, ThreadMessage } from './protocol';

// The build copies it beside the bundle.
const PROGRAM = new URL('./script-thread.mjs', import.meta.url);

const BATCH_MS = 10;
const WATCH_MS = 50;
// QuickJS stops a script itself, but not in the middle of one built-in call, such as sorting a huge array.
const GRACE_MS = 100;
const IDLE_MS = MINUTE_MS;

type Started = { worker: Worker; running: Int32Array; timeFile: string | null };

/** The results of a batch's first calls, or the place of the one for which the thread had to be ended. */
export type BatchEnd = { results: CallResult[] } | { stuck: number; tookMs: number };

function usedMs({ timeFile }: Started): number {
  return timeFile ? parseInt(readFileSync(timeFile, 'latin1')) / 1e6 : performance.now();
}

/** A thread that starts when it is first needed, and ends when a script is stuck or none has come for a while. */
export class ScriptThread {
  private started: Started | null = null;
  private idle: NodeJS.Timeout | undefined;

  constructor(private readonly name: ScriptThreadName) {}

  /** One batch at a time. It rejects only for a fault of Teslim's own. */
  async run(batch: Batch): Promise<BatchEnd> {
    clearTimeout(this.idle);
    const thread = (this.started ??= await this.start());
    let watch: NodeJS.Timeout | undefined;
    try {
      const end = await new Promise<BatchEnd>((resolve, reject) => {
        once(thread.worker, 'message').then(([results]) => resolve({ results: results as CallResult[] }), reject);
        watch = this.watch(thread, batch, resolve, reject);
        thread.worker.postMessage(batch);
      });
      if ('stuck' in end) this.stop();
      else this.idle = setTimeout(() => this.stop(), IDLE_MS).unref();
      return end;
    } catch (error) {
      this.stop();
      throw error;
    } finally {
      clearInterval(watch);
    }
  }

  private watch(
    thread: Started,
    { calls }: Batch,
    onStuck: (end: BatchEnd) => void,
    onError: (error: unknown) => void,
  ): NodeJS.Timeout {
    let seen = { place: -1, usedMs: 0 };
    return setInterval(() => {
      try {
        const now = { place: Atomics.load(thread.running, 0), usedMs: usedMs(thread) };
        const tookMs = now.usedMs - seen.usedMs;
        if (now.place < 0 || now.place !== seen.place) seen = now;
        else if (tookMs > (calls[now.place]?.limitMs ?? 0) + GRACE_MS) onStuck({ stuck: now.place, tookMs });
      } catch (error) {
        onError(error);
      }
    }, WATCH_MS);
  }

  private async start(): Promise<Started> {
    const running = new Int32Array(new SharedArrayBuffer(4)).fill(-1);
    const workerData: ThreadData = {
      batchMs: BATCH_MS,
      lowPriority: this.name === 'slow',
      memoryBytes: SCRIPT_MEMORY_BYTES,
      mostOutputLength: MAX_PAYLOAD_BYTES,
      running,
    };
    const worker = new Worker(PROGRAM, { workerData, execArgv: [], env: {} });
    const [{ timeFile }] = (await once(worker, 'message')) as [Exclude<ThreadMessage, CallResult[]>];
    worker.on('error', () => this.started?.worker === worker && this.stop());
    worker.unref();
    return { worker, running, timeFile };
  }

  private stop(): void {
    void this.started?.worker.terminate();
    this.started = null;
  }
}
