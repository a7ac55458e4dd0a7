#!/usr/bin/env node
import './check-node.mjs';
import { existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { CommandError } from '@/lib/base/errors';
import { printable } from './printable';

/** A user's mistake, or the system's word on a file, is one line. Anything else is our fault, and gets its stack. */
function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof CommandError || 'syscall' in error || 'severity' in error) return error.message;
  return error.stack ?? error.message;
}

function fail(error: unknown): never {
  // Whatever read our output has ended, as `head` does.
  if ((error as NodeJS.ErrnoException | null)?.code === 'EPIPE') process.exit(0);
  console.error(`error: ${printable(describe(error))}`);
  process.exit(1);
}

// Next adds a listener of its own, which would let a process in an unknown state carry on.
process.on('uncaughtException', fail);

// TextDecoder drops a byte-order mark, which `process.loadEnvFile` would take for part of the first name.
if (existsSync('.env'))
  Object.assign(process.env, { ...parseEnv(new TextDecoder().decode(readFileSync('.env'))), ...process.env });

// Loaded only now, since a dependency may fail on an old Node before the check has spoken.
const { createProgram } = await import('./program');
await createProgram().parseAsync().catch(fail);
// Next leaves timers running. A pipe may still be taking what was written.
process.stdout.write('', () => process.exit());
