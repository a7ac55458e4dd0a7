import { prefixIn } from '@/policy/own-headers';
import { shorten } from '@/policy/shorten';
import type { SignedRequest } from './build-request';
import { MASK } from './check-url';
import { maskEchoes } from './echoes';
import { charsetOf } from './response-body';
import { type Exchange, RESPONSE_HEAD_BYTES } from './sender';

type Headers = Record<string, string>;

/** What an attempt's record may hold of its response. */
export type ShownResponse = { headers: Headers; head: Buffer; cut: boolean };

export const RESPONSE_HEADERS_BYTES = 1024;

/** Those that Teslim reads, or that explain a failure, in the order in which they get room, each with its greatest length. */
const KEPT_FIRST = new Map([
  ['retry-after', 40],
  ['webhook-delivery', 20],
  ['content-type', 120],
  ['content-encoding', 20],
  ['location', 400],
  ['www-authenticate', 120],
  ['allow', 60],
]);

function maskHeader(name: string, value: string, { shownHeaders, echoes }: SignedRequest): string {
  if (name === 'set-cookie' || (shownHeaders[name] === MASK && !KEPT_FIRST.has(name))) return MASK;
  if (echoes.length === 0) return value;
  const masked = maskEchoes(value, echoes);
  // The body cannot be read without it.
  const charset = name === 'content-type' && !charsetOf(masked) && charsetOf(value);
  return charset ? `${masked}; charset=${charset}` : masked;
}

const sizeOf = (headers: Headers): number => Buffer.byteLength(JSON.stringify(headers));

function bounded(headers: Headers, { shownHeaders }: SignedRequest): Headers {
  if (sizeOf(headers) <= RESPONSE_HEADERS_BYTES) return headers;
  const countName = `${prefixIn(shownHeaders)}-omitted-headers`;
  const names = new Set([...[...KEPT_FIRST.keys()].filter((name) => name in headers), ...Object.keys(headers)]);
  const kept: Headers = {};
  let room = RESPONSE_HEADERS_BYTES - sizeOf({ [countName]: String(names.size) });
  for (const name of names) {
    const header = { [name]: shorten(headers[name] ?? '', KEPT_FIRST.get(name) ?? Infinity) };
    if (sizeOf(header) > room) continue;
    room -= sizeOf(header);
    Object.assign(kept, header);
  }
  const omitted = names.size - Object.keys(kept).length;
  return omitted > 0 ? { ...kept, [countName]: String(omitted) } : kept;
}

/** Bounded, with no cookie, and with none of the request's secrets that the receiver has quoted. */
export function shownResponseOf(exchange: Exchange, request: SignedRequest): ShownResponse | null {
  const { responseHeaders, responseHead } = exchange;
  if (!responseHeaders || !responseHead) return null;
  const headers: Headers = {};
  for (const name in responseHeaders) headers[name] = maskHeader(name, responseHeaders[name] ?? '', request);

  const cut = exchange.responseCut || responseHead.length > RESPONSE_HEAD_BYTES;
  let head = responseHead.subarray(0, RESPONSE_HEAD_BYTES);
  if (request.echoes.length > 0) head = Buffer.from(maskEchoes(head.toString('latin1'), request.echoes, cut), 'latin1');
  return { headers: bounded(headers, request), head, cut };
}
