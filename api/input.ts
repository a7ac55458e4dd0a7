import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import type { HonoRequest } from 'hono';
import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import { RawJson } from '@/client/raw-json';
import { Refusal } from '@/lib/base/errors';
import { parseKeepingPayloads, type PayloadPlace } from '@/lib/engine/publish/extract-payload';
import { becauseOf } from '@/text/issues';
import { refusalText } from '@/text/refusals';
import { dropNulls } from './drop-nulls';
import { InvalidInput } from './errors';
import type { Mistake } from './schemas/error';

type Part = 'path' | 'query' | 'body';

/** What a body may hold: its size, the refusal of a larger one, and where its payloads are. */
export type BodyRules = {
  maxBytes: number;
  tooLarge: 'body-too-large' | 'public-body-too-large' | 'payload-request-too-large' | 'batch-too-large';
  payloadsAt?: PayloadPlace;
};

/** For whoever has shown no credentials. */
export const PUBLIC_BODY_BYTES = 16 * 1024;

const MISTAKES_SHOWN = 20;

const LARGE_BYTES = 2 * 1024 * 1024;
// Long enough for a message that is on its way to arrive.
const REST_MS = 20;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** The most that reading the body may take. One that is declared too large is never read. */
export function bodySizeOf(request: HonoRequest, { maxBytes }: BodyRules): number {
  if (request.header('transfer-encoding')) return maxBytes;
  const declared = Number(request.header('content-length') ?? 0);
  return declared > maxBytes ? 0 : declared;
}

async function readBytes(request: HonoRequest, { maxBytes, tooLarge }: BodyRules): Promise<ArrayBuffer | Buffer> {
  const declared = request.header('content-length');
  if (declared !== undefined) {
    if (Number(declared) > maxBytes) throw new Refusal(tooLarge);
    // Read this way, the body never becomes a web stream, which costs more than all the rest of a publish.
    return request.arrayBuffer();
  }
  // Cancelling the stream would close the socket before the refusal is sent.
  const chunks = request.raw.body?.values({ preventCancel: true });
  if (!chunks) return Buffer.alloc(0);
  return getStreamAsBuffer(chunks, { maxBuffer: maxBytes }).catch((error: unknown) => {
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
export async function readBody(
  request: HonoRequest,
  rules: BodyRules,
  onRead?: (bytes: number) => void,
): Promise<unknown> {
  const bytes = await readBytes(request, rules).catch((error: unknown) => {
    // Left alone, a client's reset socket would be logged as the database's.
    throw error instanceof Refusal ? error : new Refusal('body-cut');
  });
  onRead?.(bytes.byteLength);
  if (bytes.byteLength === 0) return {};
  // Reading, decoding and parsing a full batch each take tens of milliseconds, so others get a turn in between.
  const large = bytes.byteLength > LARGE_BYTES;
  if (large) await sleep(REST_MS);
  let text: string;
  try {
    text = utf8.decode(bytes);
  } catch {
    throw new Refusal('not-utf8');
  }
  if (large) await sleep(REST_MS);
  const body = parseKeepingPayloads(text, rules.payloadsAt);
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
