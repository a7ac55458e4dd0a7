import type { IncomingMessage, ServerResponse } from 'node:http';
import { listenOn } from '@/cli/http-server';
import { payloadOf, REJECTING_STATUS } from './fleet';
import type { Arrival, Fault } from './ledger';

const SLOW_MS = 300;
const DRIP_MS = 200;
const FLAP_MS = 700;
const REJECT_EVERY = 499;

/** A fault of the receiver's, for as long as it is in `troubles`. */
export type Trouble = { fault: Fault; endpoints: Set<string> };

export type Receiver = { origin: string; troubles: Trouble[]; close(): void };

function drip(response: ServerResponse, write: () => void): void {
  const timer = setInterval(write, DRIP_MS);
  response.once('close', () => clearInterval(timer));
}

function answer(arrival: Arrival, response: ServerResponse, trouble: Fault | undefined): void {
  function begin(status: number): ServerResponse {
    arrival.answer = { status, at: Date.now() };
    return response.writeHead(status);
  }
  const usual = arrival.n % REJECT_EVERY === 0 ? REJECTING_STATUS : 200;

  if (trouble?.kind === 'hang') return;
  if (trouble?.kind === 'reset') return void response.socket?.resetAndDestroy();
  if (trouble?.kind === 'flap' && Math.floor((arrival.at - trouble.struckAt) / FLAP_MS) % 2 === 0)
    return void begin(503).end();
  if (trouble?.kind === 'drip') {
    // A status with a body that never ends is an answer. Headers that never end are none.
    if (arrival.at % 2 === 0) {
      begin(usual).flushHeaders();
      return drip(response, () => response.write('.'));
    }
    response.socket?.write('HTTP/1.1 200 OK\r\nx-drip: ');
    return drip(response, () => response.socket?.write('.'));
  }
  if (arrival.endpoint.startsWith('slow')) setTimeout(() => begin(usual).end(), SLOW_MS);
  else begin(usual).end();
}

/** Serves every endpoint, and adds each request for a message to `arrivals`. */
export async function startReceiver(arrivals: Arrival[]): Promise<Receiver> {
  const troubles: Trouble[] = [];

  function receive({ url = '', headers }: IncomingMessage, response: ServerResponse, body: string): void {
    const endpoint = url.slice(1);
    const n = Number(/^\{"n":(\d+)/.exec(body)?.[1]);
    const pid = Number(headers['chaos-pid']);
    const signedAt = Number(headers['webhook-timestamp']) * 1000;
    const arrival: Arrival = {
      n,
      endpoint,
      pid,
      at: Date.now(),
      signedAt,
      intact: body === payloadOf(n),
      answer: null,
    };
    if (!String(headers['teslim-event-type']).startsWith('delivery.')) arrivals.push(arrival);
    const fault = troubles.findLast(({ endpoints }) => endpoints.has(endpoint))?.fault;
    if (fault) fault.hits++;
    answer(arrival, response, fault);
  }

  const { server, url } = await listenOn({ port: 0, host: '127.0.0.1' });
  server.on('request', (request, response) => {
    let body = '';
    request.setEncoding('utf8').on('data', (text: string) => (body += text));
    request.on('end', () => receive(request, response, body));
  });
  return { origin: url, troubles, close: () => server.close().closeAllConnections() };
}
