import pRetry from 'p-retry';
import { z } from 'zod';
import { NoAnswer, RETRIES } from '@/cli/client';
import { withQuery } from '@/client/client';
import { CommandError } from '@/lib/base/errors';
import { parseKeepingPayloads } from '@/lib/engine/publish/extract-payload';
import type { Fetch } from './patient-fetch';

// The most that Svix allows.
const PAGE_SIZE = 250;

/** Both give null for a 404. */
export type SvixApi = {
  get<Value>(path: string, schema: z.ZodType<Value>): Promise<Value | null>;
  list<Item>(path: string, item: z.ZodType<Item>, query?: object): Promise<Item[] | null>;
};

/** It only reads, follows no redirect, and quotes no answer, which may hold a secret. */
export function svixApi(base: string, token: string, send: Fetch): SvixApi {
  async function getText(path: string): Promise<string | null> {
    const init: RequestInit = { headers: { authorization: `Bearer ${token}` }, redirect: 'manual' };
    let status: number, text: string;
    try {
      const response = await send(`${base}/api/v1${path}`, init);
      [status, text] = [response.status, await response.text()];
    } catch (error) {
      if (error instanceof CommandError) throw error;
      const { code, message } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
      throw new NoAnswer('unavailable', `No answer from ${base}: ${message || code}.`);
    }
    if (status === 200 || status === 404) return status === 200 ? text : null;
    const answered = `${base} answered ${status} to GET ${path}.`;
    if (status >= 500) throw new NoAnswer('unavailable', answered);
    const hint =
      status === 401 || status === 403 ? ' SVIX_AUTH_TOKEN must be an API key of that server and region.' : '';
    throw new CommandError('invalid', answered + hint);
  }

  async function get<Value>(path: string, schema: z.ZodType<Value>): Promise<Value | null> {
    const text = await pRetry(() => getText(path), {
      ...RETRIES,
      shouldRetry: ({ error }) => error instanceof NoAnswer,
    });
    if (text === null) return null;
    try {
      // Parsing a schema would round the long numbers in its examples.
      const hasSchemas = path.startsWith('/event-type');
      return schema.parse(hasSchemas ? parseKeepingPayloads(text, ['data', '*', 'schemas']) : JSON.parse(text));
    } catch (error) {
      const place = error instanceof z.ZodError ? error.issues[0]?.path.join('.') : '';
      const cause = error instanceof CommandError && error.kind === 'too-large' ? ` ${error.message}` : '';
      throw new CommandError(
        'invalid',
        `${base} did not answer GET ${path} as Svix does${place ? `, at ${place}` : ''}.${cause}`,
      );
    }
  }

  async function list<Item>(path: string, item: z.ZodType<Item>, query?: object): Promise<Item[] | null> {
    const pageOf = z.object({ data: z.array(item), iterator: z.string().nullish(), done: z.boolean() });
    const [items, iterators] = [[] as Item[], new Set<string>()];
    for (let iterator: string | undefined; ;) {
      const page = await get(withQuery(path, { ...query, limit: PAGE_SIZE, order: 'ascending', iterator }), pageOf);
      if (!page) return null;
      items.push(...page.data);
      if (page.done) return items;
      if (!page.iterator || iterators.has(page.iterator))
        throw new CommandError('invalid', `${base} says that GET ${path} has more pages, and gives no next one.`);
      iterators.add((iterator = page.iterator));
    }
  }

  return { get, list };
}
