import type { HttpBindings } from '@hono/node-server';
import type { Context as Http } from 'hono';
import type { Caller } from '@/lib/access/caller';
import type { Scope } from '@/lib/access/scope';
import { withAudit } from '@/lib/audit/trail';
import { auditActorOf, type Entry, writeEntry } from '@/lib/audit/write-entry';
import { processOf } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { findEndpointOrNull } from '@/lib/endpoints/find-endpoint';
import { CHANGED, type Changes, LOOKS_PER_ENTRY_MS, readersOf } from '@/policy/audit';
import { ipOf } from './client-address';

/** What is acted on, and then what happened to it: `endpoint.updated`, `endpoint.secret.read`. */
type Action = `${string}.${string}`;

type Fields = Record<string, unknown>;

/**
 * What a call leaves in the audit log, or why it leaves `none`. A refused call, a repeated one and a `dryRun` leave none.
 * No value of the request gets there unless `shows` names its field, so name no secret, payload or search text.
 * Code that knows more, such as what a field was before, says so by `noteAudit`.
 * A `look` is repeated as its user types or browses, so an actor's looks at one target share an entry for some minutes.
 */
export type Audit =
  Action | { action: Action; shows?: string[]; look?: true; when?: (input: Fields) => boolean } | { none: string };

type Audited = Exclude<Audit, string | { none: string }>;

type AuditedCall = {
  ctx: Context;
  http: Http;
  params: Record<string, string>;
  query: unknown;
  body: unknown;
  idempotencyKey?: string;
  caller?: Caller;
  scope?: Scope;
};

type Facts = { method: string; path: string; access: string; ownIdempotency?: true };

export function auditedBy(audit: Audit | undefined): Audited | null {
  if (typeof audit === 'string') return { action: audit };
  return audit && 'action' in audit ? audit : null;
}

/** An edit also names the fields that it does not show. */
function changesAsked({ method }: Facts, shows: string[], body: Fields, input: Fields): Changes {
  const named = method === 'put' || method === 'patch' ? Object.keys(body) : [];
  const given = [...named, ...shows].filter((name) => input[name] !== undefined);
  return Object.fromEntries(given.map((name) => [name, shows.includes(name) ? { to: input[name] } : CHANGED]));
}

/** The last thing that the path names. Where that is the application, a POST is about what it makes. */
async function targetOf({ method, path }: Facts, { ctx, params, scope }: AuditedCall): Promise<string | null> {
  const name = /\{(\w+)\}[^{]*$/.exec(path)?.[1] ?? '';
  const given = params[name] ?? null;
  if (name === 'app_id') return method === 'post' ? null : (scope?.app.id ?? null);
  if (name === 'endpoint_id' && scope && given) return (await findEndpointOrNull(ctx, scope, given))?.id ?? null;
  return given;
}

/** Who makes a call, and from where. */
export function originOf({
  ctx,
  http,
  caller,
}: Pick<AuditedCall, 'ctx' | 'http' | 'caller'>): Pick<Entry, 'actor' | 'ip'> {
  // The command calls the routes in its own process, by no socket.
  const incoming = (http.env as HttpBindings | undefined)?.incoming;
  return { actor: auditActorOf(caller), ip: incoming ? ipOf(ctx.settings, incoming) : null };
}

/** Gives one of several things that a call makes an entry of its own. */
export function auditCreation<Made>(
  call: Pick<AuditedCall, 'ctx' | 'http' | 'caller'>,
  action: Action,
  appId: string | null,
  make: (ctx: Context) => Promise<Made>,
): Promise<Made> {
  const entry: Entry = { ...originOf(call), action, appId, targetId: null, changes: {}, readers: 'all' };
  return withAudit(processOf(call.ctx), entry, make);
}

function asLook(entry: Entry): Entry {
  return { ...entry, callKey: `${entry.action} ${entry.actor.id} ${entry.targetId}`, onceInMs: LOOKS_PER_ENTRY_MS };
}

/** For a read that learns only from its answer that it may reveal a secret. Await it before answering. */
export async function auditLook(
  call: Pick<AuditedCall, 'ctx' | 'http' | 'caller'> & { scope: Scope },
  action: Action,
  targetId: string,
): Promise<void> {
  const entry: Entry = { ...originOf(call), action, appId: call.scope.app.id, targetId, changes: {}, readers: 'all' };
  await writeEntry(call.ctx.db.sql, asLook(entry), call.ctx.clock.now());
}

/** Runs a route's handler, with a `ctx` whose transactions carry the call's entry. */
export async function handleAudited<Call extends AuditedCall, Result>(
  route: Facts,
  { action, shows = [], look, when }: Audited,
  call: Call,
  handle: (call: Call) => Promise<Result> | Result,
): Promise<Result> {
  const body = (call.body ?? {}) as Fields;
  const input = { ...(call.query as Fields), ...body };
  if (input.dryRun === true || when?.(input) === false) return handle(call);
  const entry: Entry = {
    ...originOf(call),
    action,
    appId: call.scope?.app.id ?? null,
    targetId: await targetOf(route, call),
    changes: changesAsked(route, shows, body, input),
    readers: readersOf(route.access),
    callKey: route.ownIdempotency && call.idempotencyKey,
  };
  return withAudit(call.ctx, look ? asLook(entry) : entry, (ctx) => handle({ ...call, ctx }));
}
