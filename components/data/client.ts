import { type Client, createClient } from '@/client/client';
import { noteServerDate } from './server-clock';

/** The API, under the session's cookie. Screens reach it through `useRead`, `useAction` and `useEdit`. */
export function portalClient(headers?: Record<string, string>): Client {
  return createClient({
    url: '',
    headers,
    async fetch(url, init) {
      const response = await fetch(url, init);
      noteServerDate(response.headers.get('date'));
      return response;
    },
  });
}
