import type { Transform } from 'node:stream';
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Exchange } from './call';

// With these flushes, a body that was cut gives what it has so far.
const unzip = (): Transform => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
const DECOMPRESSORS = new Map([
  ['gzip', unzip],
  ['x-gzip', unzip],
  ['deflate', unzip],
  ['br', () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
]);

/** Undoes a body's `content-encoding`, and stops at `maxBytes` however far it would swell. What cannot be undone stays as it came. */
export async function decompress(exchange: Exchange, maxBytes: number): Promise<Exchange> {
  const { responseHeaders, responseHead, responseCut } = exchange;
  let body = responseHead ?? Buffer.alloc(0);
  const decompressor = DECOMPRESSORS.get(responseHeaders?.['content-encoding']?.trim().toLowerCase() ?? '');
  if (decompressor) {
    const chunks: Buffer[] = [];
    let size = 0;
    try {
      for await (const chunk of decompressor().end(body) as AsyncIterable<Buffer>) {
        chunks.push(chunk);
        size += chunk.length;
        if (size > maxBytes) break;
      }
      body = Buffer.concat(chunks);
    } catch {
      // The header was wrong, or the body is damaged.
    }
  }
  return { ...exchange, responseHead: body.subarray(0, maxBytes), responseCut: responseCut || body.length > maxBytes };
}

export function charsetOf(contentType = ''): string | undefined {
  return /;\s*charset\s*=\s*"?([\w.:-]+)/i.exec(contentType)?.[1];
}

/** By the declared charset, or as UTF-8 if that is missing or unknown. Where the body was cut inside a character, that one is left out. */
export function bodyText(body: Uint8Array, contentType: string | undefined, cut: boolean): string {
  try {
    return new TextDecoder(charsetOf(contentType)).decode(body, { stream: cut });
  } catch {
    return bodyText(body, undefined, cut);
  }
}
