import { parse } from 'jsonc-parser';
import type { PendingDelivery } from './delivery';

export const DOUBTS = ['html-page', 'error-in-json', 'error-in-text'] as const;
export type Doubt = (typeof DOUBTS)[number];

// By the body and not by its type, since PHP calls a plain "OK" text/html.
const HTML_PAGE = /^\s*(?:<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(?:!doctype html|html|head)[\s>]/i;

// What PHP prints after it has sent 200, its source where it is not run, and Python's traceback.
const CRASH = /\b(?:Fatal|Parse) error(?:<\/b>)?: |^\s*<\?php|^Traceback \(most recent call last\)/m;

const FAILED = /^(?:error|fail|failed|failure|[45]\d\d)$/i;
const NO_ERROR = /^(?:|0|false|null|none|no|ok|success)$/i;

const isFailure = (value: unknown): boolean => typeof value !== 'object' && FAILED.test(String(value));

function isError(value: unknown): boolean {
  if (typeof value === 'string') return !NO_ERROR.test(value);
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

/** Only the top level counts: a receiver may repeat the payload, which may be about an error. */
function reportsError(body: string): boolean {
  // This parser gives what it can of JSON that was cut.
  const fields = Object.entries((parse(body) ?? {}) as object).map(([name, value]) => [name.toLowerCase(), value]);
  const { ok, success, error, errors, status, statuscode } = Object.fromEntries(fields) as Record<string, unknown>;
  if (ok === true || success === true) return false;
  return ok === false || success === false || [error, errors].some(isError) || [status, statuscode].some(isFailure);
}

/** Why the body of a successful answer suggests that the message was not handled. It is a hint, and decides nothing. */
export function doubtOf(kind: PendingDelivery['kind'], succeeded: boolean, body: string | null): Doubt | null {
  // A hook's answer is read, and may rightly say no.
  if (!succeeded || !body || kind === 'hook') return null;
  if (body.trimStart().startsWith('{')) return reportsError(body) ? 'error-in-json' : null;
  if (CRASH.test(body)) return 'error-in-text';
  return HTML_PAGE.test(body) ? 'html-page' : null;
}
