import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Worker, type WorkerOptions } from 'node:worker_threads';
import { PACKAGE_ROOT } from './package-root';

/** Runs `folder/name.ts` on a thread. The build makes dist/`name`.js of it, and from the sources tsx loads it. */
export function startThread(folder: string, name: string, options: WorkerOptions): Worker {
  if (!import.meta.url.endsWith('.ts'))
    return new Worker(new URL(`./${name}.js`, import.meta.url), { ...options, execArgv: [], env: {} });
  const source = JSON.stringify(pathToFileURL(join(PACKAGE_ROOT, folder, `${name}.ts`)));
  const program = `import('tsx/esm/api').then(({ register }) => (register(), import(${source})))`;
  return new Worker(program, { ...options, execArgv: [], eval: true });
}
