import { getRequestListener } from '@hono/node-server';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createApi } from '@/api/app';
import { clientAddress } from '@/api/client-address';
import { INTERNAL_ERROR } from '@/api/errors';
import { PUBLIC_BODY_BYTES } from '@/api/input';
import { createMonitoring } from '@/api/monitoring';
import { installAuth } from '@/api/next-auth';
import type { ErrorOut } from '@/api/schemas/error';
import { CrowdLimiter } from '@/lib/base/thread';
import type { Context } from '@/lib/context';
import { adoptRetention } from '@/lib/retention/setting';
import { BRAND_HEADER } from '@/policy/branding';
import { refusalText } from '@/text/refusals';
import { brandReader, LOGO_PATH, serveLogo } from './brand';
import { type Address, type Listening, listenOn } from './http-server';
import { isLoopback, SERVE_OTHERS } from './loopback';
import { servePortal } from './portal';

// Next checks what its routes return against the built-in Response, so that must stay in place.
const HONO_OPTIONS = { overrideGlobalObjects: false };

const PASSWORD_PATH = '/api/auth/callback/password';

function answer(response: ServerResponse, status: number, error: ErrorOut): void {
  if (response.headersSent) response.destroy();
  else response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(error));
}

/** Any web page can point a name of its own at 127.0.0.1, and the Host header is what gives it away. */
function isForLoopback({ headers }: IncomingMessage): boolean {
  return isLoopback(URL.parse(`http://${headers.host}`)?.hostname ?? '');
}

/** A load balancer's checks show no credentials either, and must not wait. */
function isOfStranger({ headers, url = '' }: IncomingMessage): boolean {
  return !headers.authorization && !headers.cookie && !/^\/api\/v1\/(health|health\/ping|ready)$/.test(url);
}

/** A browser's form always says its length. */
function mayHaveLargeBody({ headers }: IncomingMessage): boolean {
  return headers['transfer-encoding'] !== undefined || Number(headers['content-length']) > PUBLIC_BODY_BYTES;
}

/** The API, the metrics and the portal, on one port. */
export async function serve(ctx: Context, address: Address): Promise<Listening> {
  await adoptRetention(ctx);
  const listening = await listenOn(address);
  const api = getRequestListener(createApi(ctx).fetch, HONO_OPTIONS);
  const monitoring = getRequestListener(createMonitoring(ctx).fetch, HONO_OPTIONS);
  const prepareAuth = installAuth(ctx, ctx.settings.url ?? listening.url);
  const readBrand = brandReader(ctx);
  // Of the thread that publishes and sends, a refusal takes about 1 ms, and a page or a sign-in about 10.
  const [strangers, pages] = [new CrowdLimiter(20, 10), new CrowdLimiter(40, 40)];
  // Any faster, they would only queue for their hashes.
  const passwords = new CrowdLimiter(5, 100);

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const crowded = isOfStranger(request) && (await strangers.pass(clientAddress(ctx.settings, request)));
    if (response.closed) return;
    // To keep the connection, all of a refused body would have to be read.
    if (crowded && mayHaveLargeBody(request)) response.setHeader('connection', 'close');
    if (ctx.settings.local && !isForLoopback(request)) {
      return answer(response, 403, {
        code: 'insufficient_access',
        detail: `${refusalText('en', 'local-only', {})} ${SERVE_OTHERS}`,
        reason: 'local-only',
        params: {},
      });
    }
    if (/^\/catalog\/openapi\.json(\?|$)/.test(request.url ?? '')) request.url = '/api/v1/catalog/openapi.json';
    if (/^\/api\/v1([/?]|$)/.test(request.url ?? '')) return api(request, response);
    if (/^\/metrics(\?|$)/.test(request.url ?? '')) return monitoring(request, response);
    // Next reads a body whole, whoever sends it.
    if (mayHaveLargeBody(request)) {
      const reason = 'public-body-too-large';
      return answer(response, 413, {
        code: 'payload_too_large',
        detail: refusalText('en', reason, {}),
        reason,
        params: {},
      });
    }
    const isFile = request.url?.startsWith('/_next/static/');
    const path = request.url?.split('?')[0];
    if (!isFile) await (path === PASSWORD_PATH ? passwords : pages).pass(clientAddress(ctx.settings, request));
    if (response.closed) return;
    if (path === LOGO_PATH) return serveLogo(ctx, response);
    prepareAuth(request);
    request.headers[BRAND_HEADER] = isFile ? '' : encodeURIComponent(JSON.stringify(await readBrand()));
    return servePortal(listening.server, request, response, ctx.settings.embedOrigins);
  }

  listening.server.on('request', (request, response) => {
    handle(request, response).catch((err: unknown) => {
      ctx.log.error({ err }, 'a request failed');
      answer(response, 500, INTERNAL_ERROR);
    });
  });
  return listening;
}

/** What a worker serves: its health and its metrics. */
export async function serveMonitoring(ctx: Context, address: Address): Promise<Listening> {
  const listening = await listenOn(address);
  const monitoring = getRequestListener(createMonitoring(ctx).fetch, HONO_OPTIONS);
  listening.server.on('request', (request, response) => void monitoring(request, response));
  return listening;
}
