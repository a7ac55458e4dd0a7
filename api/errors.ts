import type { Logger } from 'pino';
import { isPassingFault } from '@/lib/base/db/faults';
import { IteratorExpired, type Path, Refusal } from '@/lib/base/errors';
import { refusalText } from '@/text/refusals';
import type { RefusalKind } from '@/text/refusals/wording';
import type { ErrorOut, Mistake, ValidationErrorOut } from './schemas/error';

const STATUS: Record<RefusalKind, number> = {
  invalid: 422,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  'iterator-expired': 410,
  'too-large': 413,
  'rate-limited': 429,
  unavailable: 503,
};

// Svix's words, where it has one.
const CODE: Record<RefusalKind, string> = {
  invalid: 'validation_error',
  unauthenticated: 'authentication_failed',
  forbidden: 'insufficient_access',
  'not-found': 'not_found',
  conflict: 'conflict',
  'iterator-expired': 'iterator_expired',
  'too-large': 'payload_too_large',
  'rate-limited': 'rate_limited',
  unavailable: 'unavailable',
};

export const INTERNAL_ERROR: ErrorOut = {
  code: 'internal_error',
  detail: refusalText('en', 'internal', {}),
  reason: 'internal',
  params: {},
};

/** Everything that a schema found wrong with one part of a request. */
export class InvalidInput extends Error {
  constructor(readonly mistakes: Mistake[]) {
    super('The request is not valid.');
  }
}

/** A refusal's path lies in the body, unless it starts with another part of the request. */
function locationOf({ path }: Refusal): Mistake['loc'] {
  return path[0] === 'query' || path[0] === 'path' ? path : ['body', ...path];
}

function errorResponse(status: number, body: ErrorOut | ValidationErrorOut): Response {
  const headers: Record<string, string> = { 'cache-control': 'no-store' };
  if (status === 401) headers['www-authenticate'] = 'Bearer';
  return Response.json(body, { status, headers });
}

function errorOutOf(refusal: Refusal): ErrorOut {
  const { kind, message, reason, params } = refusal;
  const loc = locationOf(refusal);
  const place = refusal.path.length > 0 ? { detail: `${loc.join('.')}: ${message}`, loc } : { detail: message };
  return { code: CODE[kind], ...place, reason, params };
}

function refusalResponse(refusal: Refusal): Response {
  const { kind, message, reason, params } = refusal;
  if (kind === 'invalid')
    return errorResponse(422, {
      detail: [{ loc: locationOf(refusal), msg: message, type: 'value_error', reason, params }],
    });
  const wayOn = refusal instanceof IteratorExpired && { iterator: refusal.iterator, missed: refusal.missed };
  return errorResponse(STATUS[kind], { ...errorOutOf(refusal), ...wayOn });
}

/** Why the part of a body at `path` was refused, where the rest goes on. `detail` has every mistake, and the other fields the first. */
export function errorOfPart(error: Refusal | InvalidInput, path: Path): ErrorOut {
  if (error instanceof Refusal) return errorOutOf(error.at(...path, ...error.path));
  const mistakes = error.mistakes.map((each) => ({ ...each, loc: ['body', ...path, ...each.loc.slice(1)] }));
  const { reason, params, loc } = mistakes[0] as Mistake;
  const detail = mistakes.map((each) => `${each.loc.join('.')}: ${each.msg}`).join('; ');
  return { code: CODE.invalid, detail, reason, params, loc };
}

/** Answers whatever a route threw, in Svix's two shapes. */
export function responseForError(error: unknown, log: Logger): Response {
  if (error instanceof InvalidInput) return errorResponse(422, { detail: error.mistakes });
  if (error instanceof Refusal) return refusalResponse(error);
  if (isPassingFault(error)) {
    log.warn({ err: error }, 'a request could not reach the database');
    return refusalResponse(new Refusal('database-away'));
  }
  log.error({ err: error }, 'a request failed');
  return errorResponse(500, INTERNAL_ERROR);
}
