// The program of a thread that reads or writes one OpenAPI document, which can take seconds.
import { parentPort, workerData } from 'node:worker_threads';
import { DocumentFault } from '@/policy/schemas/document';
import { parseSpec } from './parse-spec';
import { readWebhooks, type Webhooks } from './read-webhooks';
import { type Catalog, writeWebhooks } from './write-webhooks';

export type Job = { read: string } | { write: Catalog };
export type Answer = { done: Webhooks | string } | Pick<DocumentFault, 'reason' | 'params' | 'path'>;

function answer(job: Job): Answer {
  try {
    return { done: 'read' in job ? readWebhooks(parseSpec(job.read)) : writeWebhooks(job.write) };
  } catch (error) {
    const fault = error instanceof RangeError ? new DocumentFault('spec-too-large') : error;
    if (!(fault instanceof DocumentFault)) throw error;
    return { reason: fault.reason, params: fault.params, path: fault.path };
  }
}

parentPort?.postMessage(answer(workerData as Job));
