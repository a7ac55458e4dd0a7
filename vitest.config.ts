import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { QUICK_WASM } from './test/support/v8-flags.ts';

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    reporters: ['default', './test/support/totals-reporter.ts'],
    // Each test has a database of its own. Files that share a process share its loaded and compiled code.
    isolate: false,
    execArgv: QUICK_WASM,
    maxWorkers: Math.min(availableParallelism(), 8),
    // These only end a test that hangs, so they are far above what a loaded machine needs.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 25 } },
  },
});
