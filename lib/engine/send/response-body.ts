import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import type { Transform } from 'node:stream';
import { constants, createBrotliDecompress, createInflateRaw, createUnzip } from 'node:zlib';
import type { Exchange } from './call';

type Decompressor = (cut: boolean) => Transform;

// With these flushes, a body that was cut gives what it has so far.
const unzip: Decompressor = () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
const unbrotli: Decompressor = () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH });
// Some servers leave out deflate's wrapper (RFC 9110, 8.4.1.2). Then only its proper end tells it from other bytes.
const inflateRaw: Decompressor = (cut) => createInflateRaw(cut ? { finishFlush: constants.Z_SYNC_FLUSH } : {});

const DECOMPRESSORS = new Map([
  ['gzip', [unzip]],
  ['x-gzip', [unzip]],
  ['deflate', [unzip, inflateRaw]],
  ['br', [unbrotli]],
]);

/** Null where the header was wrong, or the body is damaged. */
function readUpTo(stream: Transform, maxBuffer: number): Promise<Buffer | null> {
  return getStreamAsBuffer(stream, { maxBuffer }).catch((error: { bufferedData: Buffer }) =>
    error instanceof MaxBufferError ? error.bufferedData : null,
  );
}

/** Undoes a body's `content-encoding`, and stops at `maxBytes` however far it would swell. What cannot be undone stays as it came. */
export async function decompress(exchange: Exchange, maxBytes: number): Promise<Exchange> {
  const { responseHeaders, responseHead, responseCut } = exchange;
  const sent = responseHead ?? Buffer.alloc(0);
  let undone: Buffer | null = null;
  for (const open of DECOMPRESSORS.get(responseHeaders?.['content-encoding']?.trim().toLowerCase() ?? '') ?? []) {
    undone ??= await readUpTo(open(responseCut).end(sent), maxBytes + 1);
  }
  const body = undone ?? sent;
  return { ...exchange, responseHead: body.subarray(0, maxBytes), responseCut: responseCut || body.length > maxBytes };
}

export function charsetOf(contentType = ''): string | undefined {
  return /;\s*charset\s*=\s*["']?([\w.:-]+)/i.exec(contentType)?.[1];
}

/** By the declared charset, or as UTF-8 if that is missing or unknown. Where the body was cut inside a character, that one is left out. */
export function bodyText(body: Uint8Array, contentType: string | undefined, cut: boolean): string {
  try {
    return new TextDecoder(charsetOf(contentType)).decode(body, { stream: cut });
  } catch {
    return bodyText(body, undefined, cut);
  }
}
