import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { Context as Http } from 'hono';
import { z } from 'zod';
import { stringifyJson } from '@/client/raw-json';
import type { ParamNames } from '@/client/routes';
import { spendChange } from '@/lib/applications/limit-changes';
import { onNodesOf } from '@/lib/base/db/node-faults';
import { type Answer, answerOnce, scopeKey } from '@/lib/base/idempotency';
import type { Context } from '@/lib/context';
import { liveTraffic } from '@/lib/engine/state/live-traffic';
import { isGuest, type KeyScope } from '@/policy/access';
import { sectionOfRoute } from '@/policy/sections';
import { type Audit, auditedBy, handleAudited } from './audit';
import { allowNamedOrigin } from './cors';
import { Download } from './download';
import { type Access, grant, type Granted } from './grant';
import { forGuest } from './guest';
import { type BodyRules, bodySizeOf, checkStorable, parseInput, PUBLIC_BODY_BYTES, readBody, readQuery } from './input';
import { forReadOnly } from './read-only';
import { sharesOf } from './shares';

type Reply = Omit<Answer, 'text'>;

type Call<Path, Query, Body> = {
  ctx: Context;
  params: Record<ParamNames<Path>, string>;
  query: Query;
  body: Body;
  /** The request's Idempotency-Key, scoped by caller and path. */
  idempotencyKey: string | undefined;
  /** For a handler to change. */
  reply: Reply;
  http: Http;
};

/** What the OpenAPI document says of a route. */
type RouteFacts = {
  method: 'get' | 'post' | 'put' | 'patch' | 'delete';
  /** Under /api/v1, such as `/app/{app_id}/endpoint`. */
  path: string;
  summary: string;
  access: Access;
  /** Every route that is no GET has one, and so has a GET that reveals a secret. */
  audit?: Audit;
  /**
   * A key that has scopes may call only a route that names one of them. A GET with no `audit` has `['read']`, which is
   * for read-only operators too, or `[]`.
   */
  scopes?: readonly KeyScope[];
  /** Rules for path parameters that name something new, or that may be spelt in several ways. */
  params?: z.ZodType;
  query?: z.ZodType;
  body?: z.ZodType;
  bodyRules?: BodyRules;
  /** Only what this lists leaves the server. Without one, the answer is empty. */
  response?: z.ZodType;
  /** The types of the files with which the handler may answer instead, as a `Download`. */
  downloads?: string[];
  /** By default 200, or 204 without a response. Of several, the first holds unless the handler sets `reply.status`. */
  status?: number | number[];
  /** The handler commits `idempotencyKey` with its work, or changes nothing, so no answer is stored. */
  ownIdempotency?: true;
  /** The handler waits on a receiver or in a queue of its own, with no connection, so it takes no turn at one. */
  waitsElsewhere?: true;
};

/** A route as its callers see it. It exists only as a type, from which `client/` takes its own. */
type Signature = { call: string; query: unknown; body: unknown; answer: unknown };

export type Route<Signed extends Signature = Signature> = RouteFacts & {
  statuses: number[];
  answer(ctx: Context, http: Http): Promise<Response>;
  signature?: Signed;
};

type Schema = z.ZodType | undefined;
type Input<Of extends Schema, Absent> = Of extends z.ZodType ? z.input<Of> : Absent;
type Output<Of extends Schema, Absent> = Of extends z.ZodType ? z.output<Of> : Absent;

type Definition<
  Method,
  Path,
  Level extends Access,
  Query extends Schema,
  Body extends Schema,
  Response extends Schema,
  OtherBody,
> = Omit<RouteFacts, 'method' | 'path' | 'access' | 'query' | 'body' | 'response'> & {
  method: Method;
  path: Path;
  access: Level;
  query?: Query;
  body?: Body;
  response?: Response;
  /** For a query under which the body is read in another way. Callers are still shown `body`. */
  bodyFor?(query: NoInfer<Output<Query, object>>): { schema: z.ZodType<OtherBody>; rules: BodyRules } | undefined;
  handle(
    call: Call<Path, Output<Query, object>, Output<Body, undefined> | NoInfer<OtherBody>> & Granted[Level],
  ): Promise<NoInfer<Input<Response, void>> | Download> | NoInfer<Input<Response, void>>;
};

/** A request whose caller may make it. `sharer` is whose share it uses, and `onRead` is told its body's real size. */
type Admitted = {
  params: Record<string, string>;
  granted: Partial<Granted['app-read']>;
  sharer: string;
  onRead?: (bytes: number) => void;
};

export const ORDINARY_BODY: BodyRules = { maxBytes: 1024 * 1024, tooLarge: 'body-too-large' };

const PUBLIC_BODY: BodyRules = { maxBytes: PUBLIC_BODY_BYTES, tooLarge: 'public-body-too-large' };

const NO_BODY = z.strictObject({}).nullable();

/** A field that Teslim does not know is refused, never ignored. */
function strict(schema: z.ZodType): z.ZodType {
  return schema instanceof z.ZodObject ? schema.strict() : schema;
}

/** Writes to the socket where there is one: a `Response` carries its text in a web stream, which is slow. */
function respond(http: Http, { status, headers }: Reply, text: string | null): Response {
  const outgoing = (http.env as HttpBindings | undefined)?.outgoing;
  if (!outgoing) return new Response(text, { status, headers });
  outgoing.statusCode = status;
  outgoing.setHeaders(new Map(Object.entries(headers))).end(text ?? undefined);
  return RESPONSE_ALREADY_SENT;
}

/** Every route is made here, so none can skip the check of its caller, its input or its output. */
export function route<
  Method extends RouteFacts['method'],
  Path extends string,
  Level extends Access,
  Query extends Schema = undefined,
  Body extends Schema = undefined,
  Shown extends Schema = undefined,
  OtherBody = never,
>(
  definition: Definition<Method, Path, Level, Query, Body, Shown, OtherBody>,
): NoInfer<
  Route<{
    call: `${Uppercase<Method>} ${Path}`;
    query: Input<Query, object>;
    body: Input<Body, undefined>;
    answer: Output<Shown, void>;
  }>
> {
  const { method, access, response, bodyRules = access === 'public' ? PUBLIC_BODY : ORDINARY_BODY } = definition;
  const statuses = [definition.status ?? (response ? 200 : 204)].flat();
  const querySchema = strict(definition.query ?? z.object({}));
  const bodySchema = definition.body && strict(definition.body);
  const guarded = { access, scopes: definition.scopes, section: sectionOfRoute(definition.path) };
  const audited = auditedBy(definition.audit);
  const handle = (call: object): unknown => definition.handle(call as Parameters<typeof definition.handle>[0]);

  async function answer(ctx: Context, http: Http): Promise<Response> {
    allowNamedOrigin(ctx.settings, http);
    const params: Record<string, string> = http.req.param();
    checkStorable(params, ['path']);
    const granted = await grant(ctx, http, guarded, params.app_id);
    const sharer = granted.scope?.app.id ?? params.app_id ?? granted.caller?.id ?? '';
    const bytes = method === 'get' || access === 'public' ? 0 : bodySizeOf(http.req, bodyRules);
    const work = (onRead?: (bytes: number) => void): Promise<Response> =>
      answerGranted(ctx, http, { params, granted, sharer, onRead });
    return bytes === 0 ? work() : sharesOf(ctx).bodyBytes.run(sharer, work, bytes);
  }

  async function answerGranted(
    ctx: Context,
    http: Http,
    { params, granted, sharer, onRead }: Admitted,
  ): Promise<Response> {
    const { req } = http;
    const inTurn = <T>(work: () => Promise<T>): Promise<T> => sharesOf(ctx).connections.run(sharer, work);
    const { scope } = granted;
    if (scope && method !== 'get' && method !== 'delete') await inTurn(() => spendChange(ctx, scope, access));
    if (definition.params) Object.assign(params, parseInput(definition.params, params, 'path'));
    const query = parseInput(querySchema, readQuery(req), 'query');
    if (scope && method === 'get' && audited && audited.when?.(query as Record<string, unknown>) !== false)
      await inTurn(() => spendChange(ctx, scope, 'secret'));
    const { schema = bodySchema, rules = bodyRules } = definition.bodyFor?.(query as Output<Query, object>) ?? {};
    const reading = { onRead, giveWay: () => liveTraffic(ctx).beforeMebibyte(sharer) };
    const body = schema && parseInput(schema, await readBody(req, rules, reading), 'body');
    if (!bodySchema && method !== 'get') parseInput(NO_BODY, await readBody(req, bodyRules, reading), 'body');
    const givenKey = method === 'post' && req.header('idempotency-key');
    const idempotencyKey = givenKey && granted.caller ? scopeKey(granted.caller.id, req.path, givenKey) : undefined;

    async function run(): Promise<Answer & { download?: Download }> {
      const reply: Reply = { status: statuses[0] ?? 200, headers: { 'cache-control': 'no-store' } };
      const call = { ctx, params, query, body, idempotencyKey, reply, http, ...granted };
      const result = await (audited ? handleAudited(definition, audited, call, handle) : handle(call));
      if (result instanceof Download) return { ...reply, text: null, download: result };
      if (response) reply.headers['content-type'] = 'application/json';
      const whole = response?.parse(result);
      const shown = granted.caller && isGuest(granted.caller) ? forGuest(whole) : whole;
      const masked = scope ? scope.readOnly : method === 'get' && Boolean(granted.caller?.scopes);
      return Object.assign(reply, { text: response ? stringifyJson(masked ? forReadOnly(shown) : shown) : null });
    }

    const stored = idempotencyKey && !definition.ownIdempotency;
    const once: typeof run = stored ? (): Promise<Answer> => answerOnce(ctx, idempotencyKey, [query, body], run) : run;
    const onNode: typeof run = scope ? (): Promise<Answer> => onNodesOf(ctx.db, [scope.app.id], once) : once;
    const { text, status, headers, download } = await (access === 'public' || definition.waitsElsewhere
      ? onNode()
      : inTurn(onNode));
    if (download) return download.send(http, ctx.log);
    // The portal sets its countdowns by this, whatever the viewer's own clock says.
    headers.date = new Date(ctx.clock.now()).toUTCString();
    return respond(http, { status, headers }, text);
  }

  return { ...definition, body: bodySchema, statuses, answer };
}
