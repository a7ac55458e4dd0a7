import { errorOf, noAnswer } from './api-error';
import { stringifyJson } from './raw-json';
import type { AnswerOf, Arguments, Call, QueryValue, RequestOf } from './routes';

export type ClientOptions = {
  /** Teslim's origin. Empty in the portal, which has the same one. */
  url: string;
  headers?: Record<string, string>;
  fetch?: (url: string, init: RequestInit) => Promise<Response> | Response;
};

type Options<Name extends Call> = Arguments<RequestOf<Name> & { signal?: AbortSignal }>;

export type Client = {
  <Name extends Call>(call: Name, ...options: Options<Name>): Promise<AnswerOf<Name>>;
  /** The answer's text, for one that holds a payload: parsing would round its long numbers. */
  text<Name extends Call>(call: Name, ...options: Options<Name>): Promise<string>;
};

type AnyRequest = { params?: object; query?: object; body?: unknown; signal?: AbortSignal };

export function withQuery(path: string, query: object = {}): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query) as [string, QueryValue][]) {
    const text = [value ?? ''].flat().join(',');
    if (text !== '') parameters.set(name, text);
  }
  return parameters.size > 0 ? `${path}?${parameters.toString()}` : path;
}

/** A route's path, with its parameters and its query in place. */
export function pathOf(template: string, { params = {}, query }: AnyRequest = {}): string {
  const path = template.replace(/\{(\w+)\}/g, (_, name: string) =>
    encodeURIComponent((params as Record<string, string>)[name] ?? ''),
  );
  return withQuery(path, query);
}

/** Calls the API by its routes' own types, so that a wrong path, parameter or field does not compile. */
export function createClient({ url, headers, fetch: send = fetch }: ClientOptions): Client {
  async function text(call: string, request: AnyRequest = {}): Promise<string> {
    const [method, template = ''] = call.split(' ');
    const { body, signal } = request;
    const init: RequestInit = { method, headers, signal, redirect: 'manual' };
    if (body !== undefined)
      Object.assign(init, { headers: { ...headers, 'content-type': 'application/json' }, body: stringifyJson(body) });
    let response: Response, answer: string;
    try {
      response = await send(`${url}/api/v1${pathOf(template, request)}`, init);
      answer = await response.text();
    } catch (cause) {
      throw signal?.aborted ? cause : noAnswer(cause);
    }
    if (!response.ok) throw errorOf(response.status, answer);
    return answer;
  }
  async function json(call: string, request?: AnyRequest): Promise<unknown> {
    const answer = await text(call, request);
    return answer === '' ? undefined : JSON.parse(answer);
  }
  return Object.assign(json, { text }) as Client;
}
