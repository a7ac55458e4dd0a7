'use client';

import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { Comparison, Trial } from '@/policy/simulator/compare';

/** Each trial has a worker of its own, since ending the worker is the only way to stop one that is no longer wanted. */
function compareInWorker(trial: Trial, signal: AbortSignal): Promise<Comparison> {
  const worker = new Worker(new URL('./compare.worker.ts', import.meta.url), { type: 'module' });
  return new Promise<Comparison>((resolve, reject) => {
    worker.onmessage = ({ data }: MessageEvent<Comparison>) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
    signal.onabort = () => reject(new Error('The trial was called off.'));
    worker.postMessage(trial);
  }).finally(() => worker.terminate());
}

/** `subject` stands in the cache's key for the trial's scenario or trace, which can be large. */
export function useComparison(trial: Trial, subject: unknown): UseQueryResult<Comparison> {
  return useQuery({
    queryKey: ['comparison', trial.contenders, subject],
    queryFn: ({ signal }) => compareInWorker(trial, signal),
    staleTime: 'static',
    networkMode: 'always',
    retry: false,
    placeholderData: keepPreviousData,
  });
}
