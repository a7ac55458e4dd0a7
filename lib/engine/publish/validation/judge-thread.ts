// The program of a thread that checks payloads against schemas.
import { createContext, Script } from 'node:vm';
import { parentPort, workerData } from 'node:worker_threads';
import type { Breach } from '@/policy/schemas/breach';
import { Judge } from '@/policy/schemas/judge';
import { checkLimitMs, type CheckThread, COMPILE_MS } from '@/policy/schemas/limits';

/** `schemas` are those that the thread has not been given yet, by their keys. A check without a payload only compiles. */
export type Batch = { schemas: [string, string][]; forget: boolean; checks: { key: string; payload: string | null }[] };

/** Those of a batch's first checks. After one that ran over, or 10 ms, the rest are left for another batch. */
export type Verdicts = (Breach | null)[];

const BATCH_MS = 10;
const UNFINISHED: Breach = { reason: 'payload-check-too-slow', path: [], general: [] };

const thread = workerData as CheckThread;
const texts = new Map<string, string>();
const judges = new Map<string, Judge | null>();
const [context, call] = [createContext(), new Script('work()')];

/** Null if it ran out of time or of stack. The timeout also ends a regular expression in mid-match. */
function within<Result>(timeout: number, work: () => Result): Result | null {
  context.work = work;
  try {
    return call.runInContext(context, { timeout }) as Result;
  } catch (error) {
    if (error instanceof RangeError || (error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT')
      return null;
    throw error;
  }
}

function run({ schemas, forget, checks }: Batch): Verdicts {
  if (forget) for (const known of [texts, judges]) known.clear();
  for (const [key, text] of schemas) texts.set(key, text);
  const first = checks[0]?.key ?? '';
  if (!judges.has(first))
    judges.set(
      first,
      within(COMPILE_MS[thread], () => new Judge(texts.get(first) ?? '')),
    );

  const verdicts: Verdicts = [];
  let working: Judge | undefined;
  const endsAt = performance.now() + BATCH_MS;
  const longest = Math.max(...checks.map(({ payload }) => payload?.length ?? 0));
  // Each timeout starts a thread of its own, so the checks share one.
  within(checkLimitMs(thread, longest) + BATCH_MS, () => {
    for (const { key, payload } of checks) {
      const judge = judges.get(key);
      if (judge === undefined || (verdicts.length > 0 && performance.now() > endsAt)) return;
      working = judge ?? undefined;
      verdicts.push(judge === null ? UNFINISHED : payload === null ? null : judge.check(payload));
      working = undefined;
    }
  });
  return working ? [...verdicts, working.unfinished()].slice(0, checks.length) : verdicts;
}

// What every schema needs is compiled now, outside of any limit: cut short, it would be left half made.
new Judge('{"type":"object"}').check('1');
parentPort?.on('message', (batch: Batch) => parentPort?.postMessage(run(batch)));
