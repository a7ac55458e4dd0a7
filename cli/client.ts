import { randomUUID } from 'node:crypto';
import pRetry from 'p-retry';
import { ApiError } from '@/client/api-error';
import { type Client, type ClientOptions, createClient } from '@/client/client';
import { CommandError, IteratorExpired } from '@/lib/base/errors';

/** No answer came, or a server's error did: the request may have been carried out all the same. */
export class NoAnswer extends CommandError {}

// After 250 ms, 1 s and 3 s.
export const RETRIES = { retries: 3, minTimeout: 250, factor: 4, maxTimeout: 3000 };

function commandErrorOf({ status, causes: [cause], answer, cause: thrown }: ApiError, url: string): CommandError {
  if (thrown instanceof CommandError) return thrown;
  if (status === null) {
    const { code, message } = ((thrown as Error).cause ?? thrown) as NodeJS.ErrnoException;
    return code === 'ECONNREFUSED'
      ? new CommandError('unavailable', `Nothing is listening at ${url}. Is Teslim running?`)
      : new NoAnswer('unavailable', `No answer from ${url}: ${message || code}.`);
  }
  if (answer.iterator) return new IteratorExpired(answer.missed ?? 0, answer.iterator);
  const { reason, field = [], text = '' } = cause ?? {};
  if (status === 422 && field.length > 0)
    return new CommandError(
      'invalid',
      `${field.findLast((step) => typeof step === 'string')}: ${text.replace(/\.?$/, '.')}`,
      field,
    );
  const foreign = reason === 'foreign-answer' && !answer.detail;
  // The place in the request's body means nothing to someone who typed a command.
  const message = foreign ? `${url} answered ${status}, and not as Teslim does.` : text.replace(/^body\.\S+: /, '');
  return status >= 500
    ? new NoAnswer('unavailable', message)
    : new CommandError(status === 404 ? 'not-found' : 'invalid', message);
}

type Ask = (client: Client) => Promise<unknown>;

/** A client whose every call goes through `run`, and fails with one line for whoever typed the command. */
function clientThrough(url: string, run: (ask: Ask) => Promise<unknown>): Client {
  const through =
    (form: (client: Client) => unknown) =>
    (...call: unknown[]): Promise<unknown> =>
      run((client) =>
        (form(client) as (...call: unknown[]) => Promise<unknown>)(...call).catch((error: unknown) => {
          throw error instanceof ApiError ? commandErrorOf(error, url) : error;
        }),
      );
  return Object.assign(
    through((client) => client),
    { text: through((client) => client.text) },
  ) as Client;
}

/** Every try of a call has the same Idempotency-Key, so one that got through unanswered is not carried out again. */
export function remoteClient(url: string, key: string, fetch?: ClientOptions['fetch']): Client {
  return clientThrough(url, async (ask) => {
    const headers = { authorization: `Bearer ${key}`, 'idempotency-key': randomUUID() };
    const client = createClient({ url, headers, fetch });
    let unanswered = false;
    const isAway = (error: unknown): error is CommandError =>
      error instanceof CommandError && error.kind === 'unavailable';
    // A server that was never reached is not waited for. One that went away in mid-call is.
    const shouldRetry = ({ error }: { error: Error }): boolean =>
      isAway(error) && (unanswered ||= error instanceof NoAnswer);
    return pRetry(() => ask(client), { ...RETRIES, shouldRetry }).catch((error: unknown) => {
      throw unanswered && isAway(error) ? new NoAnswer(error.kind, error.message) : error;
    });
  });
}

/** For the API within this process, where no answer can be lost. */
export function ownClient(url: string, key: string, fetch: ClientOptions['fetch']): Client {
  const client = createClient({ url, headers: { authorization: `Bearer ${key}` }, fetch });
  return clientThrough(url, (ask) => ask(client));
}
