import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ErrorOut, ValidationErrorOut } from '@/api/schemas/error';
import { CommandError, IteratorExpired } from '@/lib/errors';

/** Carries a request to the API: over HTTP, or within this process. */
export type Transport = (url: string, init: RequestInit) => Promise<Response> | Response;

export type Client = {
  url: string;
  /** The answer's text. `path` is under /api/v1, and `body` is JSON text. */
  request(method: string, path: string, body?: string): Promise<string>;
  json<T>(method: string, path: string, body?: object): Promise<T>;
};

/** No answer came, or a server's error did: the request may have been carried out all the same. */
export class NoAnswer extends CommandError {}

const RETRY_DELAYS_MS = [250, 1000, 3000];

function refusalOf(status: number, text: string, url: string): CommandError {
  let answer: Partial<ErrorOut | ValidationErrorOut> = {};
  try {
    answer = (JSON.parse(text) as typeof answer | null) ?? {};
  } catch {
    // A proxy's error page, or some other server's.
  }
  if ('iterator' in answer && answer.iterator) return new IteratorExpired(answer.missed ?? 0, answer.iterator);
  const { detail } = answer;
  if (Array.isArray(detail)) {
    const { loc = [], msg = '' } = detail[0] ?? {};
    return new CommandError('invalid', `${String(loc.at(-1))}: ${msg.replace(/\.?$/, '.')}`, loc);
  }
  // The place in the request's body means nothing to someone who typed a command.
  const message = detail?.replace(/^body\.\S+: /, '') ?? `${url} answered ${status}, and not as Teslim does.`;
  return status >= 500
    ? new NoAnswer('unavailable', message)
    : new CommandError(status === 404 ? 'not-found' : 'invalid', message);
}

export function createClient(url: string, key: string, transport: Transport = fetch): Client {
  async function ask(path: string, init: RequestInit): Promise<string> {
    let status: number, text: string;
    try {
      const response = await transport(`${url}/api/v1${path}`, init);
      [status, text] = [response.status, await response.text()];
    } catch (error) {
      const { code, message } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
      if (code === 'ECONNREFUSED')
        throw new CommandError('unavailable', `Nothing is listening at ${url}. Is Teslim running?`);
      throw new NoAnswer('unavailable', `No answer from ${url}: ${message || code}.`);
    }
    if (status >= 300) throw refusalOf(status, text, url);
    return text;
  }

  /** Every try has the same Idempotency-Key, so one that got through unanswered is not carried out again. */
  async function request(method: string, path: string, body?: string): Promise<string> {
    const headers = {
      authorization: `Bearer ${key}`,
      'content-type': 'application/json',
      'idempotency-key': randomUUID(),
    };
    for (let tries = 0; ; tries++) {
      try {
        return await ask(path, { method, headers, body, redirect: 'manual' });
      } catch (error) {
        if (!(error instanceof CommandError) || error.kind !== 'unavailable') throw error;
        if (tries === 0 && !(error instanceof NoAnswer)) throw error;
        if (tries === RETRY_DELAYS_MS.length) throw new NoAnswer('unavailable', error.message);
        await sleep(RETRY_DELAYS_MS[tries]);
      }
    }
  }

  return {
    url,
    request,
    json: async <T>(method: string, path: string, body?: object) =>
      JSON.parse(await request(method, path, body && JSON.stringify(body))) as T,
  };
}
