import { noteServerDate } from './server-clock';

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/** Empty values are left out, and a list is sent as a repeated parameter. */
export type Query = Record<string, string | number | boolean | readonly string[] | null | undefined>;

/** The form of every list in the API. */
export interface Page<Row> {
  data: Row[];
  iterator: string | null;
  done: boolean;
}

interface Problem {
  loc: (string | number)[];
  msg: string;
}

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly problems: Problem[] = [],
  ) {
    super(message);
  }
}

/** What the API said against one field of a request, if anything. */
export function fieldError(error: Error | null, field: string): string | undefined {
  return error instanceof ApiError ? error.problems.find(({ loc }) => loc.includes(field))?.msg : undefined;
}

export function withQuery(path: string, query: Query = {}): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    for (const each of [value].flat()) if (each != null && each !== '') parameters.append(name, String(each));
  }
  return parameters.size > 0 ? `${path}?${parameters.toString()}` : path;
}

/** Calls a route under /api/v1 with the session's cookie. A string body is sent as it is, as JSON text. */
export async function apiText(method: Method, path: string, body?: unknown): Promise<string> {
  const response = await fetch(`/api/v1${path}`, {
    method,
    ...(body !== undefined && {
      headers: { 'content-type': 'application/json' },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    }),
  });
  noteServerDate(response.headers.get('date'));
  if (!response.ok) throw await errorOf(response);
  return response.text();
}

/** The same, with the answer parsed. */
export async function api<Answer = void>(method: Method, path: string, body?: unknown): Promise<Answer> {
  const text = await apiText(method, path, body);
  return (text === '' ? undefined : JSON.parse(text)) as Answer;
}

async function errorOf(response: Response): Promise<ApiError> {
  // A proxy in front may answer with a page of its own.
  const { detail } = (await response.json().catch(() => ({}))) as { detail?: string | Problem[] };
  if (!Array.isArray(detail)) return new ApiError(response.status, detail ?? `HTTP ${response.status}`);
  return new ApiError(response.status, detail.map(({ msg }) => msg).join(' '), detail);
}
