import { once } from 'node:events';
import { Refusal } from '@/lib/base/errors';
import { FairLimiter } from '@/lib/base/fair-limiter';
import { startThread } from '@/lib/base/start-thread';
import { MINUTE_MS } from '@/policy/time';
import type { Answer, Job } from './openapi-thread';
import type { Webhooks } from './read-webhooks';
import type { Catalog } from './write-webhooks';

const MOST_MS = MINUTE_MS;
const THREAD_MIB = 1024;

// One document is read at a time, and one is written.
const turns = new FairLimiter(2);

async function run(job: Job): Promise<Webhooks | string> {
  const options = { workerData: job, resourceLimits: { maxOldGenerationSizeMb: THREAD_MIB } };
  const worker = startThread('lib/event-types/openapi', 'openapi-thread', options);
  try {
    const [answer] = (await once(worker, 'message', { signal: AbortSignal.timeout(MOST_MS) })) as [Answer];
    if ('done' in answer) return answer.done;
    throw new Refusal(answer.reason, answer.params as never).at(...answer.path);
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    throw ['ABORT_ERR', 'ERR_WORKER_OUT_OF_MEMORY'].includes(code) ? new Refusal('spec-too-large') : error;
  } finally {
    await worker.terminate();
  }
}

/** A refusal's path lies in the document. */
export const readSpec = (text: string): Promise<Webhooks> =>
  turns.run('read', () => run({ read: text })) as Promise<Webhooks>;

export const writeSpec = (catalog: Catalog): Promise<string> =>
  turns.run('write', () => run({ write: catalog })) as Promise<string>;
