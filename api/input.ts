import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import type { HonoRequest } from 'hono';
import type { z } from 'zod';
import { RawJson } from '@/client/raw-json';
import { Refusal } from '@/lib/base/errors';
import { parseInSlices, parseKeepingPayloads, type PayloadPlace } from '@/lib/engine/publish/extract-payload';
import { becauseOf } from '@/text/issues';
import { refusalText } from '@/text/refusals';
import { dropNulls } from './drop-nulls';
import { InvalidInput } from './errors';
import type { Mistake } from './schemas/error';

type Part = 'path' | 'query' | 'body';

/** What a body may hold: its size, the refusal of a larger one, and where its payloads are. */
export type BodyRules = {
  maxBytes: number;
  tooLarge:
    | 'body-too-large'
    | 'public-body-too-large'
    | 'payload-request-too-large'
    | 'batch-too-large'
    | 'spec-request-too-large';
  payloadsAt?: PayloadPlace;
  /** What stands there is not held to a payload's size. */
  anySize?: true;
};

/** For whoever has shown no credentials. */
export const PUBLIC_BODY_BYTES = 16 * 1024;

const MISTAKES_SHOWN = 20;

const MIB = 1024 * 1024;
const LARGE_BYTES = 2 * MIB;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** The most that reading the body may take. One that is declared too large is never read. */
export function bodySizeOf(request: HonoRequest, { maxBytes }: BodyRules): number {
  if (request.header('transfer-encoding')) return maxBytes;
  const declared = Number(request.header('content-length') ?? 0);
  return declared > maxBytes ? 0 : declared;
}

/** `onRead` is told a body's real size, and `giveWay` is awaited before each further MiB of a large one. */
export type Reading = { onRead?: (bytes: number) => void; giveWay(): Promise<void> };

async function* paced(chunks: AsyncIterable<Uint8Array>, { giveWay }: Reading): AsyncIterable<Uint8Array> {
  let allowed = LARGE_BYTES;
  for await (const chunk of chunks) {
    for (allowed -= chunk.length; allowed < 0; allowed += MIB) await giveWay();
    yield chunk;
  }
}

/** A buffer that grows as it fills sets off a full garbage collection every few MiB. */
async function readDeclared(chunks: AsyncIterable<Uint8Array>, declared: number): Promise<Buffer> {
  const body = Buffer.allocUnsafe(declared);
  let length = 0;
  for await (const chunk of chunks) {
    body.set(chunk, length);
    length += chunk.length;
  }
  return body.subarray(0, length);
}

async function readBytes(
  request: HonoRequest,
  { maxBytes, tooLarge }: BodyRules,
  reading: Reading,
): Promise<ArrayBuffer | Buffer> {
  const declared = Number(request.header('content-length'));
  if (declared > maxBytes) throw new Refusal(tooLarge);
  // Read this way, the body never becomes a web stream, which costs more than all the rest of a publish.
  if (declared <= LARGE_BYTES) return request.arrayBuffer();
  // Cancelling the stream would close the socket before the refusal is sent.
  const chunks = request.raw.body?.values({ preventCancel: true });
  if (!chunks) return Buffer.alloc(0);
  if (declared) return readDeclared(paced(chunks, reading), declared);
  return getStreamAsBuffer(paced(chunks, reading), { maxBuffer: maxBytes }).catch((error: unknown) => {
    throw error instanceof MaxBufferError ? new Refusal(tooLarge) : error;
  });
}

/** Refuses text that Postgres cannot store, wherever it stands. A payload keeps its escapes, so it may hold any. */
export function checkStorable(value: unknown, path: Refusal['path']): void {
  if (typeof value === 'string') {
    if (value.includes('\0')) throw new Refusal('has-nul').at(...path);
    if (!value.isWellFormed()) throw new Refusal('has-half-pair').at(...path);
  } else if (typeof value === 'object' && value !== null && !(value instanceof RawJson)) {
    for (const [key, member] of Object.entries(value)) {
      checkStorable(key, path);
      checkStorable(member, [...path, Array.isArray(value) ? Number(key) : key]);
    }
  }
}

/** No body at all reads as `{}`. */
export async function readBody(request: HonoRequest, rules: BodyRules, reading: Reading): Promise<unknown> {
  const bytes = await readBytes(request, rules, reading).catch((error: unknown) => {
    // Left alone, a client's reset socket would be logged as the database's.
    throw error instanceof Refusal ? error : new Refusal('body-cut');
  });
  reading.onRead?.(bytes.byteLength);
  if (bytes.byteLength === 0) return {};
  const large = bytes.byteLength > LARGE_BYTES;
  if (large) await reading.giveWay();
  let text: string;
  try {
    text = utf8.decode(bytes);
  } catch {
    throw new Refusal('not-utf8');
  }
  if (large) await reading.giveWay();
  const body = await (large ? parseInSlices : parseKeepingPayloads)(text, rules.payloadsAt, {
    values: 0,
    anySize: rules.anySize,
  });
  // Neither kind of unstorable text can stand in JSON without an escape.
  if (text.includes('\\u')) checkStorable(body, []);
  return body;
}

/**
 * A list may come as `a=1,2`, `a=1&a=2`, `a[]=1&a[]=2` or `a[0]=1&a[1]=2`, and is handed on in the first form.
 * An empty value counts as absent.
 */
export function readQuery(request: HonoRequest): Record<string, string> {
  const joined = new Map<string, string>();
  for (const [spelt, values] of Object.entries(request.queries())) {
    const name = spelt.replace(/\[\d*\]$/, '');
    const text = [joined.get(name), ...values].filter(Boolean).join(',');
    if (text !== '') joined.set(name, text);
  }
  const query = Object.fromEntries(joined);
  checkStorable(query, ['query']);
  return query;
}

function mistakesOf(issue: z.core.$ZodIssue, part: Part): Mistake[] {
  const loc = [part, ...issue.path.map((step) => (typeof step === 'number' ? step : String(step)))];
  if (issue.code === 'unrecognized_keys') {
    const reason = part === 'query' ? 'unknown-parameter' : 'unknown-field';
    const msg = refusalText('en', reason, {});
    return issue.keys.map((key) => ({ loc: [...loc, key], msg, type: 'value_error.extra', reason, params: {} }));
  }
  const { reason, params } = becauseOf(issue);
  const msg = reason === 'invalid' ? issue.message : refusalText('en', reason, params);
  return [{ loc, msg, type: reason === 'required' ? 'value_error.missing' : 'value_error', reason, params }];
}

/** Null for an optional field is as if it were left out, unless the field's schema takes null. */
export function parseInput<Output>(schema: z.ZodType<Output>, value: unknown, part: Part): Output {
  let result = schema.safeParse(value, { reportInput: true });
  // Only after a failure, so that a clean publish is read once.
  if (!result.success) result = schema.safeParse(dropNulls(schema, value), { reportInput: true });
  if (result.success) return result.data;
  throw new InvalidInput(result.error.issues.flatMap((issue) => mistakesOf(issue, part)).slice(0, MISTAKES_SHOWN));
}
