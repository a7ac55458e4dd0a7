// The program of a thread that checks payloads against schemas.
import { parentPort, workerData } from 'node:worker_threads';
import type { Breach } from '@/policy/schemas/breach';
import { Judge } from '@/policy/schemas/judge';
import { checkLimitMs, type CheckThread, COMPILE_MS } from '@/policy/schemas/limits';
import { within } from './time-limit';

/** `schemas` are those that the thread has not been given yet, by their keys. A check without a payload only compiles. */
export type Batch = { schemas: [string, string][]; forget: boolean; checks: { key: string; payload: string | null }[] };

/** Those of a batch's first checks. After one that ran over, or 10 ms, the rest are left for another batch. */
export type Verdicts = (Breach | null)[];

const BATCH_MS = 10;
const UNFINISHED: Breach = { reason: 'payload-check-too-slow', path: [], general: [] };

const thread = workerData as CheckThread;
const texts = new Map<string, string>();
const judges = new Map<string, Judge | null>();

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
  let begun = 0;
  const endsAt = performance.now() + BATCH_MS;
  const longest = Math.max(...checks.map(({ payload }) => payload?.length ?? 0));
  // Each timeout starts a thread of its own, so the checks share one.
  within(checkLimitMs(thread, longest) + BATCH_MS, () => {
    // Only the first check starts again here. A later one does so in the next batch.
    for (const { key, payload } of checks.slice((begun = verdicts.length))) {
      const judge = judges.get(key);
      if (judge === undefined || (verdicts.length > 0 && performance.now() > endsAt)) return;
      begun++;
      verdicts.push(judge === null ? UNFINISHED : payload === null ? null : judge.check(payload));
    }
  });
  const cutShort = begun > verdicts.length && judges.get(checks[verdicts.length]?.key ?? '');
  return cutShort ? [...verdicts, cutShort.unfinished()] : verdicts;
}

// What every schema needs is compiled now, outside of any limit: cut short, it would be left half made.
new Judge('{"type":"object"}').check('1');
parentPort?.on('message', (batch: Batch) => parentPort?.postMessage(run(batch)));
