import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';

type Report = { userLimits?: { open_files: { soft: number | 'unlimited' } } };

// For the database, name look-ups, the portal's files and Node itself.
const RESERVED = 128;
const MOST_REQUESTS = 2048;
const FEWEST_REQUESTS = 16;
const SPARE = 16;

let limit: number | undefined;

function readLimit(): number {
  // Otherwise the report looks up the name of each socket's peer.
  Object.assign(process.report, { excludeNetwork: true });
  const soft = (process.report.getReport() as Report).userLimits?.open_files.soft;
  return typeof soft === 'number' ? soft : Infinity;
}

/** How many requests this process may have out. As many sockets may lie idle, and as many are left for its own callers. */
export function mostRequests(): number {
  limit ??= readLimit();
  return Math.max(FEWEST_REQUESTS, Math.min(MOST_REQUESTS, Math.floor((limit - RESERVED) / 3)));
}

/** Throws the system's EMFILE or ENFILE unless a few more files can be opened. */
export function requireSpareDescriptors(count = SPARE): void {
  const opened: number[] = [];
  try {
    while (opened.length < count) opened.push(openSync(devNull, 'r'));
  } finally {
    for (const descriptor of opened) closeSync(descriptor);
  }
}
