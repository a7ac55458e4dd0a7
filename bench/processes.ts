import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

export type Running = {
  pid: number;
  /** What the first group of `ready` matched. */ address: string;
  /** Its exit code, or null if a signal ended it. */
  exited: Promise<number | null>;
  signal(signal: NodeJS.Signals): void;
  stop(): Promise<void>;
};

const children = new Set<ChildProcess>();

process.on('exit', () => children.forEach((child) => child.kill('SIGKILL')));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

function printIfError(line: string): void {
  if (line.includes('"level":"error"')) console.error(line);
}

/** Starts a program, and waits for the line that says it is ready. */
export async function launch(
  command: string,
  args: string[],
  ready: RegExp,
  env: Record<string, string> = {},
  onLine = printIfError,
): Promise<Running> {
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'inherit'] });
  children.add(child);
  const exited = once(child, 'exit').finally(() => children.delete(child));
  const address = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => {
      const match = ready.exec(line);
      if (match) resolve(match[1] ?? '');
      else onLine(line);
    });
    exited.then(() => reject(new Error(`${command} ${args.join(' ')} ended before it was ready.`)), reject);
  });
  return {
    pid: child.pid ?? 0,
    address,
    exited: exited.then(([code]) => code as number | null),
    signal: (signal) => void child.kill(signal),
    async stop() {
      child.kill('SIGTERM');
      await exited;
    },
  };
}

/** A process's largest resident size so far. Linux keeps that figure. */
export function peakMegabytes(pid: number): number {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

/** Stops a process once `work` is done with it, however that ends. */
export async function using<T>(starting: Promise<Running>, work: (running: Running) => Promise<T>): Promise<T> {
  const running = await starting;
  return work(running).finally(() => running.stop());
}
