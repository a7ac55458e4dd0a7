import { type Client, createClient } from '@/client/client';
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

/** The API, under the session's cookie. Screens reach it through `useRead`, `useAction` and `useEdit`. */
export function portalClient(headers?: Record<string, string>): Client {
  return createClient({
    url: '',
    headers,
    async fetch(url, init) {
      const sent = new Headers(init.headers);
      if (SAFE_TO_REPEAT.test(url)) sent.delete('idempotency-key');
      if (callerId) sent.set(EXPECTED_CALLER_HEADER, callerId);
      const response = await fetch(url, { ...init, headers: sent });
      noteServerDate(response.headers.get('date'));
      return response;
    },
  });
}
