import { createClient } from './client';
import { RawJson, stringifyJson } from './raw-json';
import { withRetries } from './retry';

export type TeslimOptions = {
  /** Such as `https://hooks.example.com`. It may come straight from `process.env`: a missing one throws. */
  url: string | undefined;
  /** An API key, or an application's token. */
  key: string | undefined;
  /** How often a call is tried again after no answer, a 429 or a 5xx. By default 5, over about 12 seconds. */
  retries?: number;
  /** For each try. By default 30,000. */
  timeoutMs?: number;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
};

export type CallOptions = {
  /** By default each call makes one. Give your own if another process may repeat the call. */
  idempotencyKey?: string;
  /** Ends the call, with its retries. */
  signal?: AbortSignal;
};

/** @internal */
export type AnyRequest = CallOptions & { params?: Record<string, string | undefined>; query?: object; body?: unknown };
type Settings = Required<TeslimOptions> & { url: string; key: string };

const HEADER_VALUE = /^[!-~]+( +[!-~]+)*$/;

function settingsOf({ url = '', key = '', retries = 5, timeoutMs = 30_000, fetch: send }: TeslimOptions): Settings {
  // Neither is repeated in its error: the two may have been swapped.
  if (!/^https?:\/\/[^?#@]+$/i.test(url.trim()) || !URL.canParse(url))
    throw new TypeError("url must be Teslim's address, such as https://hooks.example.com.");
  if (!HEADER_VALUE.test(key.trim())) throw new TypeError('key must be an API key or a token.');
  if (!Number.isInteger(retries) || retries < 0) throw new TypeError('retries must be a whole number, 0 or more.');
  if (!Number.isInteger(timeoutMs) || timeoutMs < 1 || timeoutMs >= 2 ** 31)
    throw new TypeError('timeoutMs must be a whole number of milliseconds, 1 or more.');
  const origin = url.trim().replace(/(\/api\/v1)?\/*$/, '');
  return { url: origin, key: key.trim(), retries, timeoutMs, fetch: send ?? ((...given) => fetch(...given)) };
}

/** A URL drops an empty segment or one of dots, and the call would then reach another route: an endpoint's application, say. */
function checkParams(call: string, params: AnyRequest['params'] = {}): void {
  for (const [, name = ''] of call.matchAll(/\{(\w+)\}/g))
    if (/^\.{0,2}$/.test(params[name] ?? '')) throw new TypeError(`${name} is missing, or is only dots.`);
}

/** @internal */
export type Send = (call: string, request?: AnyRequest) => Promise<string>;

/**
 * Makes a call, with its retries, and gives the answer's text.
 * @internal
 */
export function createTransport(options: TeslimOptions): Send {
  const { url, key, retries, timeoutMs, fetch: send } = settingsOf(options);
  return async (call, { idempotencyKey = crypto.randomUUID(), signal, ...request } = {}) => {
    checkParams(call, request.params);
    if (!HEADER_VALUE.test(idempotencyKey)) throw new TypeError('idempotencyKey must be printable ASCII.');
    const headers = { authorization: `Bearer ${key}`, 'idempotency-key': idempotencyKey };
    // Written once: every try must send the same bytes, even if the caller changes its object meanwhile.
    const body = request.body === undefined ? undefined : new RawJson(stringifyJson(request.body));

    function attempt(onRetryAfter: (header: string | null) => void): Promise<string> {
      const ending = new AbortController();
      const end = (): void => ending.abort(new Error(`No answer within ${timeoutMs} ms.`));
      const timer = setTimeout(end, timeoutMs);
      signal?.addEventListener('abort', end);
      async function fetchInTime(address: string, init: RequestInit): Promise<Response> {
        const response = await send(address, { ...init, signal: ending.signal });
        onRetryAfter(response.headers.get('retry-after'));
        return response;
      }
      const text = createClient({ url, headers, fetch: fetchInTime }).text as Send;
      return text(call, { ...request, body }).finally(() => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', end);
      });
    }
    return withRetries(attempt, { retries, signal });
  };
}
