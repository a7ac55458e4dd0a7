import { isUtf8 } from 'node:buffer';
import { createReadStream, statSync } from 'node:fs';
import { type Client, NoAnswer } from '@/cli/client';
import { findServer } from '@/cli/find-server';
import type { ServerOptions } from '@/cli/options';
import { type Line, readLines } from '@/cli/read-lines';
import { CommandError } from '@/lib/errors';
import { checkPayload } from '@/lib/messages/extract-payload';
import { MAX_BATCH_MESSAGES, MAX_PAYLOAD_BYTES } from '@/lib/messages/limits';

export type SendOptions = ServerOptions & { lines?: boolean; eventId?: string };

type Target = { client: Client; app: string; eventType: string };

// Room for the line ends and the byte-order mark that are dropped before a payload is measured.
const MAX_INPUT_BYTES = 2 * MAX_PAYLOAD_BYTES;

const LOGGED_PROGRESS_MS = 5000;
const LINES_HINT = 'For one message a line, add --lines.';

/** For the two ways to mistake one kind of file for the other. */
function hintFor(payload: string, cause: string): string {
  if (cause.includes('end of file expected at line')) return ` ${LINES_HINT}`;
  return payload === '[' || payload === '{' ? ' With --lines, each line must be a whole payload.' : '';
}

/** The payload as its editor showed it. `name` begins the sentence that refuses it. Blank input gives ''. */
function payloadOf(bytes: Buffer, name: string): string {
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new CommandError('invalid', `${name} is not UTF-8 text. Save it as UTF-8.`);
  // JSON allows no raw line end inside a string, so this changes no value. `trim` takes a byte-order mark too.
  const payload = bytes.toString().replace(/\r\n?/g, '\n').trim();
  try {
    if (payload) checkPayload(payload, []);
    return payload;
  } catch (error) {
    if (!(error instanceof CommandError)) throw error;
    const cause = payload.includes('\n') ? error.message : error.message.replace('line 1, ', '');
    throw new CommandError(error.kind, `${name} ${cause}.${hintFor(payload, cause)}`);
  }
}

/** Spliced in as text: parsing would round large numbers and reorder keys. */
function withPayload(fields: object, payload: string): string {
  return `${JSON.stringify(fields).slice(0, -1)},"payload":${payload}}`;
}

async function sendOne(
  { client, app, eventType }: Target,
  input: AsyncIterable<Buffer>,
  name: string,
  options: SendOptions,
): Promise<void> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of input) {
    chunks.push(chunk);
    if ((size += chunk.length) <= MAX_INPUT_BYTES) continue;
    throw new CommandError('too-large', `${name} is larger than a payload's 1 MiB. ${LINES_HINT}`);
  }
  const payload = payloadOf(Buffer.concat(chunks), name);
  if (!payload) throw new CommandError('invalid', `${name} is empty.`);
  const body = withPayload({ eventType, eventId: options.eventId }, payload);
  const answer = await client.request('POST', `/app/${encodeURIComponent(app)}/msg`, body);
  console.log(options.json ? answer : `Published ${(JSON.parse(answer) as { id: string }).id}`);
}

/** A terminal's line is rewritten. A log gets a new one every few seconds. */
function progressShower(): (sent: number) => void {
  let shownAt = performance.now();
  return (sent) => {
    if (!process.stderr.isTTY && performance.now() - shownAt < LOGGED_PROGRESS_MS) return;
    shownAt = performance.now();
    process.stderr.write(`Sent ${sent}…${process.stderr.isTTY ? '\r' : '\n'}`);
  };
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
    const messages = lines.map(({ payload }) => withPayload({ appId: app, eventType }, payload));
    await client.request('POST', '/msg/batch', `{"messages":[${messages.join(',')}]}`).catch((error: unknown) => {
      if (error instanceof NoAnswer)
        throw new NoAnswer(error.kind, `${error.message} Lines ${first} to ${last} may or may not be stored.`);
      if (!(error instanceof CommandError) || error.path[3] !== 'payload') throw error;
      throw new CommandError(error.kind, `Line ${lines[Number(error.path[2])]?.number}, ${error.message}`);
    });
    Object.assign(done, { sent: done.sent + lines.length, lastLine: last });
    showProgress(done.sent);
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
