import type { EventType } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import { compilesInTime } from '@/lib/engine/publish/validation/queue';
import { memberTexts, newestVersion } from '@/policy/event-schemas';
import { readExactly } from '@/policy/payload-filter/exact-json';
import { Bundler, OWN_DEFINITIONS } from '@/policy/schemas/bundle';
import { DocumentFault, References } from '@/policy/schemas/document';

type Checked = Pick<EventType, 'schemas' | 'validation'>;

function checkVersion(name: string, version: string, text: string): void {
  try {
    const references = new References({ value: readExactly(text), at: '' });
    new Bundler(references, { prefix: OWN_DEFINITIONS }).bundle(references.root);
  } catch (error) {
    // A chain of thousands of references.
    if (error instanceof RangeError) throw new Refusal('schema-too-complex', { type: name }).at('schemas', version);
    if (!(error instanceof DocumentFault)) throw error;
    throw new Refusal(error.reason, error.params as never).at('schemas', version, ...error.path);
  }
}

/** Refuses an invalid schema, with its place. A version that is `stored` as it is passes, since release 0.1 took any. */
function checkSchemas(name: string, schemas: string, stored?: string | null): void {
  const before = memberTexts(stored);
  for (const [version, text] of memberTexts(schemas))
    if (text !== before.get(version)) checkVersion(name, version, text);
}

/** Refuses a valid schema that is too large to enforce. */
export async function requireEnforceable(name: string, schema: string): Promise<void> {
  if (!(await compilesInTime(schema))) throw new Refusal('schema-too-complex', { type: name });
}

/** Refuses a change that brings an invalid schema, or would enforce one. */
export async function checkChange(name: string, before: Checked | null, change: Partial<Checked>): Promise<void> {
  const { schemas = before?.schemas ?? null, validation = before?.validation ?? 'off' } = change;
  if (change.schemas) checkSchemas(name, change.schemas, before?.schemas);
  if (validation === 'off' || (schemas === before?.schemas && before.validation !== 'off')) return;
  const versions = memberTexts(schemas);
  const version = newestVersion(versions) ?? '';
  const text = versions.get(version);
  if (text === undefined) return;
  checkVersion(name, version, text);
  await requireEnforceable(name, text);
}
