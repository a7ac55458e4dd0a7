import { ApiError } from '@/client/api-error';
import { RawJson } from '@/client/raw-json';
import { portalClient } from './client';

export { withQuery } from '@/client/client';
export { ApiError };
export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
export type Query = Record<string, string | number | boolean | readonly string[] | null | undefined>;
export interface Page<Row> {
  data: Row[];
  iterator: string | null;
  done: boolean;
}

export function fieldError(error: Error | null, field: string): string | undefined {
  return error instanceof ApiError ? error.causes.find((cause) => cause.field.includes(field))?.text : undefined;
}

export function apiText(method: Method, path: string, body?: unknown): Promise<string> {
  const untyped = portalClient().text as (call: string, request: object) => Promise<string>;
  return untyped(`${method} ${path}`, { body: typeof body === 'string' ? new RawJson(body) : body });
}

export async function api<Answer = void>(method: Method, path: string, body?: unknown): Promise<Answer> {
  const text = await apiText(method, path, body);
  return (text === '' ? undefined : JSON.parse(text)) as Answer;
}
