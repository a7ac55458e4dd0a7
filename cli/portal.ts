import { randomBytes } from 'node:crypto';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { requireSpareDescriptors } from '@/lib/base/descriptors';
import { PACKAGE_ROOT } from '@/lib/base/package-root';
import { isFrameable } from '@/policy/embedding';

type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

// `npm run dev` sets it. NODE_ENV cannot serve: an installed package has no sources to compile, whatever that says.
const HOT_RELOAD = process.env.npm_lifecycle_event === 'dev' && import.meta.url.endsWith('.ts');

let loading: Promise<Handler> | undefined;

function contentSecurityPolicy(nonce: string, framers: string[]): string {
  return [
    `default-src 'self'`,
    // React rebuilds the server's stack traces with eval, in development alone.
    `script-src 'self' 'nonce-${nonce}'${HOT_RELOAD ? ` 'unsafe-eval'` : ''}`,
    // Radix and Recharts place things with style attributes, which cannot carry a nonce.
    `style-src 'self' 'unsafe-inline'`,
    `img-src 'self' data:`,
    `worker-src 'self' blob:`,
    `object-src 'none'`,
    `base-uri 'none'`,
    `form-action 'self'`,
    `frame-ancestors ${framers.join(' ') || `'none'`}`,
  ].join('; ');
}

async function startNext(httpServer: Server): Promise<Handler> {
  Object.assign(process.env, { NODE_ENV: HOT_RELOAD ? 'development' : 'production', NEXT_TELEMETRY_DISABLED: '1' });
  const { default: next } = await import('next');
  const { port } = httpServer.address() as AddressInfo;
  const app = next({ dir: PACKAGE_ROOT, dev: HOT_RELOAD, port, httpServer, hostname: '127.0.0.1' });
  await app.prepare();
  return app.getRequestHandler();
}

/** Next keeps its state in globals, so a process loads it once. */
function load(server: Server): Promise<Handler> {
  return (loading ??= startNext(server).catch((error: unknown) => {
    loading = undefined;
    throw error;
  }));
}

/** Loading Next stops the thread for most of a second, so that is done before there is work. A failure is left for the first page to tell. */
export async function preparePortal(server: Server): Promise<void> {
  if (!HOT_RELOAD) await Promise.allSettled([load(server)]);
}

export async function servePortal(
  server: Server,
  request: IncomingMessage,
  response: ServerResponse,
  embedOrigins: string[],
): Promise<void> {
  const framers = isFrameable(URL.parse(request.url ?? '', 'http://portal.invalid')?.pathname ?? '')
    ? embedOrigins
    : [];
  const policy = contentSecurityPolicy(randomBytes(16).toString('base64'), framers);
  // Next reads the nonce from the request, and puts it on each script that it writes.
  request.headers['content-security-policy'] = policy;
  response.setHeader('content-security-policy', policy);
  response.setHeader('x-content-type-options', 'nosniff');
  // A sign-in link's address is a secret.
  response.setHeader('referrer-policy', 'same-origin');
  // Next loads its modules as pages need them, and Node remembers for good an import that has failed.
  requireSpareDescriptors();
  const handle = await load(server);
  await handle(request, response);
}
