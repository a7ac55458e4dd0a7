import { onTestFinished } from 'vitest';
import { apiAt, launch } from '@/test/support/command';
import { OPERATOR_KEY, TEST_ENV } from '@/test/support/context';
import { startReceiver } from '@/test/support/receiver';

export const SIGNING_SECRET = `whsec_${btoa('a key that must never be seen!!!')}`;

/** `teslim start` or `teslim web` on a server of the test's choosing. */
export async function startTeslim(command: 'start' | 'web' | 'worker', env) {
  const server = launch([command, '--port', '0'], { env: { ...TEST_ENV, TESLIM_LOG_LEVEL: 'debug', ...env } });
  const url = await server.until(/(?:running at |"url":")(http[^\s"]+)/);
  const api = apiAt(url, OPERATOR_KEY);
  return {
    ...server,
    url,
    api,
    publish: (n) => api('POST', '/app/shop/msg', { eventType: 'order.created', payload: { n } }),
  };
}

/** The application `shop`, with one endpoint. */
export async function addShop({ api }, fieldsFor = (_url) => ({})) {
  const receiver = await startReceiver();
  onTestFinished(() => receiver.close());
  await api('POST', '/app', { uid: 'shop', name: 'Shop', environment: 'sandbox' });
  await api('POST', '/app/shop/endpoint', {
    uid: 'main',
    url: receiver.url,
    secret: SIGNING_SECRET,
    ...fieldsFor(receiver.url),
  });
  return { ...receiver, numbers: () => [...new Set(receiver.requests.map(({ body }) => JSON.parse(body).data.n))] };
}
