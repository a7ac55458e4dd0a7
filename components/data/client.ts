import { errorOf, noAnswer } from '@/client/api-error';
import { type Client, createClient } from '@/client/client';
import { currentVisit, IS_FRAMED } from '@/components/shell/embedded';
import { EXPECTED_CALLER_HEADER } from '@/policy/access';
import { noteServerDate } from './server-clock';

// After a lost answer, the next click on one of these means "now", and a stored answer would be of another time.
const SAFE_TO_REPEAT = /\/(test|retry-now|activate|recover)$/;

let callerId: string | null = null;

/** Tabs share one cookie. From now on the server refuses this tab's calls if the cookie stands for anyone else. */
export function expectCaller(id: string | null): void {
  callerId = id;
}

/** Whether this tab has shown someone as signed in. */
export const hasShownCaller = (): boolean => callerId !== null;

/** Under the session's cookie or, in a frame, under its link alone. */
async function send(url: string, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  if (SAFE_TO_REPEAT.test(url)) headers.delete('idempotency-key');
  if (callerId) headers.set(EXPECTED_CALLER_HEADER, callerId);
  const token = currentVisit()?.token;
  if (token) headers.set('authorization', `Bearer ${token}`);
  const response = await fetch(url, { ...init, headers, credentials: IS_FRAMED ? 'omit' : 'same-origin' });
  noteServerDate(response.headers.get('date'));
  return response;
}

/** The API. Screens reach it through `useRead`, `useAction` and `useEdit`. */
export function portalClient(headers?: Record<string, string>): Client {
  return createClient({ url: '', headers, fetch: send });
}

/** A download of the API's, byte for byte. */
export async function fetchFile(url: string): Promise<Blob> {
  const unanswered = (cause: unknown): never => {
    throw noAnswer(cause);
  };
  const response = await send(url).catch(unanswered);
  if (!response.ok) throw errorOf(response.status, await response.text());
  return response.blob().catch(unanswered);
}
