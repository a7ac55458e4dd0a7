import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import { createReadStream, statSync } from 'node:fs';
import { NoAnswer } from '@/cli/client';
import { findServer } from '@/cli/find-server';
import type { ServerOptions } from '@/cli/options';
import { progressShower } from '@/cli/progress';
import { type Line, readLines } from '@/cli/read-lines';
import type { Client } from '@/client/client';
import { RawJson } from '@/client/raw-json';
import { CommandError } from '@/lib/base/errors';
import { checkPayload } from '@/lib/engine/publish/extract-payload';
import { MAX_BATCH_MESSAGES, MAX_PAYLOAD_BYTES } from '@/lib/engine/publish/limits';

export type SendOptions = ServerOptions & { lines?: boolean; eventId?: string };

type Target = { client: Client; app: string; eventType: string };

// Room for the line ends and the byte-order mark that are dropped before a payload is measured.
const MAX_INPUT_BYTES = 2 * MAX_PAYLOAD_BYTES;

const LINES_HINT = 'For one message a line, add --lines.';

/** For the two ways to mistake one kind of file for the other. */
function hintFor(payload: string, cause: string): string {
  if (cause.includes('end of file expected at line')) return ` ${LINES_HINT}`;
  return payload === '[' || payload === '{' ? ' With --lines, each line must be a whole payload.' : '';
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

function textOf(bytes: Buffer, name: string): string {
  try {
    // UTF-16 passes for UTF-8 while it holds only ASCII.
    if (!bytes.includes(0)) return utf8.decode(bytes);
  } catch {
    // Refused below.
  }
  throw new CommandError('invalid', `${name} is not UTF-8 text. Save it as UTF-8.`);
}

/** The payload as its editor showed it. `name` begins the sentence that refuses it. Blank input gives ''. */
function payloadOf(bytes: Buffer, name: string): string {
  // JSON allows no raw line end inside a string, so this changes no value.
  const payload = textOf(bytes, name).replace(/\r\n?/g, '\n').trim();
  try {
    if (payload) checkPayload(payload, []);
    return payload;
  } catch (error) {
    if (!(error instanceof CommandError)) throw error;
    const cause = payload.includes('\n') ? error.message : error.message.replace('line 1, ', '');
    throw new CommandError(error.kind, `${name} ${cause}.${hintFor(payload, cause)}`);
  }
}

async function sendOne(
  { client, app, eventType }: Target,
  input: AsyncIterable<Buffer>,
  name: string,
  options: SendOptions,
): Promise<void> {
  const bytes = await getStreamAsBuffer(input, { maxBuffer: MAX_INPUT_BYTES }).catch((error: unknown) => {
    if (!(error instanceof MaxBufferError)) throw error;
    throw new CommandError('too-large', `${name} is larger than a payload's 1 MiB. ${LINES_HINT}`);
  });
  const payload = payloadOf(bytes, name);
  if (!payload) throw new CommandError('invalid', `${name} is empty.`);
  const body = { eventType, eventId: options.eventId, payload: new RawJson(payload) };
  const request = { params: { app_id: app }, body };
  if (options.json) console.log(await client.text('POST /app/{app_id}/msg', request));
  else console.log(`Published ${(await client('POST /app/{app_id}/msg', request)).id}`);
}

/** Sends in order, and stops at the first line that fails. */
async function sendLines(
  { client, app, eventType }: Target,
  input: AsyncIterable<Buffer>,
  options: SendOptions,
): Promise<void> {
  const done = { sent: 0, lastLine: 0 };
  const showProgress = progressShower();
  let batch: { number: number; payload: string }[] = [];

  async function flush(): Promise<void> {
    const lines = batch;
    batch = [];
    const [first, last] = [lines[0]?.number, lines.at(-1)?.number];
    if (!first || !last) return;
    const messages = lines.map(({ payload }) => ({ appId: app, eventType, payload: new RawJson(payload) }));
    await client.text('POST /msg/batch', { body: { messages } }).catch((error: unknown) => {
      if (error instanceof NoAnswer)
        throw new NoAnswer(error.kind, `${error.message} Lines ${first} to ${last} may or may not be stored.`);
      if (!(error instanceof CommandError) || error.path[2] !== 'payload') throw error;
      throw new CommandError(error.kind, `Line ${lines[Number(error.path[1])]?.number}, ${error.message}`);
    });
    Object.assign(done, { sent: done.sent + lines.length, lastLine: last });
    showProgress(`Sent ${done.sent}`);
  }

  async function take(lines: Line[]): Promise<void> {
    try {
      for (const { number, bytes } of lines) {
        const payload = payloadOf(bytes, `Line ${number}`);
        if (payload && batch.push({ number, payload }) === MAX_BATCH_MESSAGES) await flush();
      }
    } finally {
      await flush();
    }
  }

  const summary = (): string =>
    done.sent === 0
      ? 'Nothing was sent.'
      : `Sent ${done.sent} message${done.sent === 1 ? '' : 's'}, up to and including line ${done.lastLine}.`;
  try {
    for await (const lines of readLines(input, MAX_INPUT_BYTES)) await take(lines);
    if (!options.json) console.log(summary());
  } catch (error) {
    throw error instanceof CommandError ? new CommandError(error.kind, `${error.message} ${summary()}`) : error;
  } finally {
    if (options.json) console.log(JSON.stringify(done));
  }
}

export async function send(
  app: string,
  eventType: string,
  file: string | undefined,
  options: SendOptions,
): Promise<void> {
  const target = { client: findServer(options), app, eventType };
  const fromFile = file !== undefined && file !== '-';
  if (fromFile && statSync(file, { throwIfNoEntry: false })?.isDirectory() !== false)
    throw new CommandError('not-found', `There is no file ${file}.`);
  if (!fromFile && process.stdin.isTTY) console.error('Type the JSON, then press Ctrl-D.');
  const input = fromFile ? createReadStream(file, { highWaterMark: MAX_PAYLOAD_BYTES }) : process.stdin;
  await (options.lines
    ? sendLines(target, input, options)
    : sendOne(target, input, fromFile ? file : 'The input', options));
}
