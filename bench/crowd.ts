// A neighbour's clients and receivers. They would be on other machines, so they get only the time that Teslim leaves.
import { request } from 'node:http';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { startReceiver } from './receiver';

/** With `holdMs`, it promises one byte more than it sends, and hangs up after that long. */
export type Call = { path: string; headers: Record<string, string>; body?: string | Buffer; holdMs?: number };

/** Its first word is its receiver's origin. Then it makes these calls all at once, and tells each answer as it comes. */
export type Calls = { address: string; calls: Call[] };

// A gigabit. Over loopback they would put a gigabyte into this machine's socket buffers in a second, with a whole core.
const LINK_BYTES_PER_MS = 125_000;
const CHUNK_BYTES = 64 * 1024;

let linkFreeAt = 0;

/** All the clients share one link. */
async function* overLink(body: Buffer): AsyncIterable<Buffer> {
  for (let at = 0; at < body.length; at += CHUNK_BYTES) {
    const [chunk, now] = [body.subarray(at, at + CHUNK_BYTES), performance.now()];
    linkFreeAt = Math.max(linkFreeAt, now) + chunk.length / LINK_BYTES_PER_MS;
    await sleep(linkFreeAt - now);
    yield chunk;
  }
}

async function call(address: string, { path, headers, body, holdMs }: Call): Promise<void> {
  const length = body && { 'content-length': Buffer.byteLength(body) + (holdMs ? 1 : 0) };
  const method = body ? 'POST' : 'GET';
  const outgoing = request(`${address}${path}`, { method, headers: { ...headers, ...length }, agent: false });
  const answer = await new Promise<string>((resolve) => {
    outgoing.on('response', (response) => response.resume().on('close', () => resolve(String(response.statusCode))));
    outgoing.on('error', () => resolve('cut off'));
    if (!Buffer.isBuffer(body)) return void outgoing.end(body);
    Readable.from(overLink(body), { highWaterMark: 1 }).pipe(outgoing, { end: !holdMs });
    if (holdMs) setTimeout(resolve, holdMs, 'left open');
  });
  outgoing.destroy();
  process.send?.(answer);
}

const receiver = await startReceiver();
process.on('disconnect', () => process.exit());
process.on('message', ({ address, calls }: Calls) => calls.forEach((each) => void call(address, each)));
process.send?.(receiver.origin);
