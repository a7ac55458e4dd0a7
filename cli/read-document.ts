import { isUtf8 } from 'node:buffer';
import { createReadStream, statSync } from 'node:fs';
import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { z } from 'zod';
import { CommandError } from '@/lib/base/errors';
import { parseKeepingPayloads } from '@/lib/engine/publish/extract-payload';
import { check, describeMistake } from '@/policy/mistakes';
import { PRESETS } from '@/policy/presets';
import { type PolicyDocument, policyDocument } from '@/policy/schema';

const MIB = 1024 * 1024;
const MISTAKES_SHOWN = 3;

export type NamedDocument = { name: string; document: PolicyDocument };

function isReadable(file: string): boolean {
  // Not `isFile`, since a pipe such as /dev/stdin will do.
  return statSync(file, { throwIfNoEntry: false })?.isDirectory() === false;
}

export async function readTextFile(file: string, mostMib: number, saveAs = 'UTF-8'): Promise<string> {
  if (!isReadable(file)) throw new CommandError('not-found', `There is no file "${file}".`);
  const bytes = await buffer(createReadStream(file, { end: mostMib * MIB }));
  if (bytes.length > mostMib * MIB) throw new CommandError('too-large', `${file} is larger than ${mostMib} MiB.`);
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new CommandError('invalid', `${file} is not UTF-8 text. Save it as ${saveAs}.`);
  return new TextDecoder().decode(bytes);
}

export async function readJsonFile(file: string): Promise<unknown> {
  const text = await readTextFile(file, 1);
  try {
    return parseKeepingPayloads(text);
  } catch (error) {
    throw error instanceof CommandError ? new CommandError(error.kind, `${file} ${error.message}.`) : error;
  }
}

/** `source` begins the line that refuses it. */
export function checked<Value>(schema: z.ZodType<Value>, input: unknown, source: string): Value {
  const { value, mistakes } = check(schema, input);
  if (!mistakes) return value;
  const more = mistakes.length > MISTAKES_SHOWN ? `; and ${mistakes.length - MISTAKES_SHOWN} more` : '';
  throw new CommandError(
    'invalid',
    `${source}: ${mistakes.slice(0, MISTAKES_SHOWN).map(describeMistake).join('; ')}${more}.`,
  );
}

/** A preset by its name, else a file. */
export async function readPolicy(given: string, file = given): Promise<NamedDocument> {
  const preset = Object.entries(PRESETS).find(([name]) => name === given.trim().toLowerCase());
  if (preset) return { name: preset[0], document: preset[1] };
  if (!isReadable(file)) {
    throw new CommandError(
      'not-found',
      `"${given}" is neither a file nor a preset (${Object.keys(PRESETS).join(', ')}).`,
    );
  }
  const name = basename(file).replace(/\.json$/i, '');
  return { name, document: checked(policyDocument, await readJsonFile(file), file) };
}
