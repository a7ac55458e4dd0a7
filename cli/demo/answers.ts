import { around } from './chance';
import type { Answer } from './story';

export function json(status: number, body: object, typicalMs = 40): Answer {
  return {
    status,
    afterMs: around(typicalMs),
    body: JSON.stringify(body),
    headers: { 'content-type': 'application/json' },
  };
}

export function ok(typicalMs: number): Answer {
  return json(200, { received: true }, typicalMs);
}

export function proxyError(status: number, title: string): Answer {
  const heading = `${status} ${title}`;
  const body = `<html>\n<head><title>${heading}</title></head>\n<body>\n<center><h1>${heading}</h1></center>\n</body>\n</html>\n`;
  return { status, afterMs: around(12), body, headers: { 'content-type': 'text/html' } };
}

export const RESET: Answer = { status: null, afterMs: 5 };

/** Later than the timeout of any preset that the demo uses. */
export const TOO_LATE: Answer = { status: 200, afterMs: 12_000 };
