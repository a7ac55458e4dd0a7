import { createHash } from 'node:crypto';
import type { PolicyDocument } from '@/policy/schema';

function sortKeys(_: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** It follows from the document alone, so putting the same one again makes no editor's version stale. */
export function versionOf(document: PolicyDocument): string {
  return createHash('sha256').update(JSON.stringify(document, sortKeys)).digest('hex').slice(0, 16);
}
