import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { PACKAGE_ROOT } from '@/lib/base/package-root';
import { QUICK_START } from './v8-flags';

type Options = { env?: Record<string, string | undefined>; cwd?: string; input?: string | Buffer };

/** An empty folder that only its owner can enter, as root's home is. It goes when the test ends. */
export function scratchFolder() {
  const dir = mkdtempSync(join(tmpdir(), 'teslim-command-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** Starts the built command, with none of this shell's settings. It is stopped when the test ends. */
export function launch(args: string[], { env, cwd = scratchFolder(), input }: Options = {}) {
  const child = spawn(process.execPath, [...QUICK_START, join(PACKAGE_ROOT, 'dist/teslim.js'), ...args], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
  });
  const printed = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (printed.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (printed.stderr += text));
  // It may refuse the input before it has read all of it.
  child.stdin.on('error', () => {}).end(input);

  let running = true;
  const ended = once(child, 'close').then(([code]) => ((running = false), { code, ...printed }));
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => (child.kill(signal), ended);
  onTestFinished(async () => void (await stop()));

  return {
    pid: child.pid,
    printed,
    ended,
    stop,
    /** The pattern's first group, once it has been printed. */
    async until(pattern: RegExp) {
      const all = () => printed.stdout + printed.stderr;
      await expect.poll(() => !running || pattern.test(all())).toBe(true);
      expect(all()).toMatch(pattern);
      return pattern.exec(all())[1];
    },
  };
}

export const run = (args: string[], options?: Options) => launch(args, options).ended;

/** Calls the API of a launched server. */
export function apiAt(url: string, key: string) {
  return async (method: string, path: string, body?: object) => {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, body: text && JSON.parse(text) };
  };
}
