import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Caller } from '@/lib/access/caller';
import type { Scope } from '@/lib/access/scope';
import type { Endpoint } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { MASK } from '@/lib/engine/send/check-url';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { callScript } from '@/lib/engine/send/scripts/queue';
import type { Transformation } from '@/lib/engine/send/scripts/run-script';
import { isGuest } from '@/policy/access';
import { SCRIPT_MESSAGE_LENGTH } from '@/policy/script';
import { shorten } from '@/policy/shorten';
import type { Instant } from '@/policy/time';
import { editEndpoint } from './edit-endpoint';

type Variables = Transformation['variables'];

export type TransformationChanges = { code?: string | null; enabled?: boolean; variables?: Variables | null };

/** An endpoint that has never had a script has no `updatedAt`. */
export type TransformationState = Pick<Transformation, 'code' | 'enabled' | 'variables'> & { updatedAt?: number };

const NONE: TransformationState = { code: '', enabled: false, variables: {} };

const isBlank = (value: string | Variables): boolean =>
  (typeof value === 'string' ? value : Object.keys(value)).length === 0;

/** Whether the caller came by a portal link that may not change scripts. */
export async function isKeptFromScripts(ctx: Context, caller: Caller): Promise<boolean> {
  return isGuest(caller) && (await ctx.db.prisma.token.count({ where: { id: caller.id, editsScripts: true } })) === 0;
}

export function transformationOf(ctx: Context, endpoint: Endpoint): TransformationState {
  return ctx.vault.open<EndpointSecrets>(endpoint.sealed).transformation ?? NONE;
}

/** A client that sends back the mask that it was shown keeps that value. */
export function variablesAfter(given: Variables | null | undefined, current: Variables): Variables {
  if (given === undefined) return current;
  const entries = Object.entries(given ?? {}).map(([name, value]) => {
    if (value !== MASK) return [name, value];
    if (!Object.hasOwn(current, name)) throw new Refusal('variable-masked', { mask: MASK }).at('variables', name);
    return [name, current[name]];
  });
  return Object.fromEntries(entries) as Variables;
}

/** Its top level is run, with no message and no variables. */
async function checkScript(appId: string, code: string): Promise<void> {
  const result = await callScript({ appId, id: null, code }, null);
  if (!('fault' in result)) return;
  const { fault, line } = result;
  const error = shorten(result.message, SCRIPT_MESSAGE_LENGTH);
  if (fault === 'busy') throw new Refusal('scripts-busy');
  if (fault === 'no-handler') throw new Refusal('script-no-handler').at('code');
  if (fault === 'time' || fault === 'memory') throw new Refusal('script-runs-away').at('code');
  throw (line ? new Refusal('script-error-at', { line, error }) : new Refusal('script-error', { error })).at('code');
}

export type ScriptState = Omit<TransformationState, 'updatedAt'>;

/** Blank code is none. */
async function checkedChanges(appId: string, given: TransformationChanges): Promise<TransformationChanges> {
  const code = given.code === undefined ? undefined : given.code?.trim() ? given.code : '';
  if (code) await checkScript(appId, code);
  return { ...given, code };
}

function scriptAfter(given: TransformationChanges, before: ScriptState): ScriptState {
  const code = given.code ?? before.code;
  if (given.enabled && !code) throw new Refusal('script-missing').at('code');
  return {
    code,
    enabled: code !== '' && (given.enabled ?? before.enabled),
    variables: variablesAfter(given.variables, before.variables),
  };
}

/** What an endpoint's secrets hold of a script. */
export function storedScript(appId: string, script: ScriptState, now: Instant): Transformation | undefined {
  if (!script.code && isBlank(script.variables)) return undefined;
  return { ...script, appId, id: randomUUID(), updatedAt: now };
}

/** The script of an endpoint that is yet to be made. */
export async function checkFirstScript(appId: string, given: TransformationChanges): Promise<ScriptState> {
  return scriptAfter(await checkedChanges(appId, given), NONE);
}

/** Changes what is given. `variables` replaces them all, and to remove the code also turns it off. */
export async function changeTransformation(
  ctx: Context,
  scope: Scope,
  id: string,
  given: TransformationChanges,
): Promise<void> {
  if (await isKeptFromScripts(ctx, scope.caller)) throw new Refusal('link-without-scripts');
  const appId = scope.app.id;
  const checked = await checkedChanges(appId, given);

  await editEndpoint(ctx, scope, id, async ({ secrets, now, save }) => {
    const before = secrets.transformation ?? NONE;
    const after = scriptAfter(checked, before);
    const changed = (['code', 'enabled', 'variables'] as const).filter(
      (field) => !isDeepStrictEqual(before[field], after[field]),
    );
    if (changed.length === 0) return;
    const shown = (value: TransformationState[(typeof changed)[number]]): unknown =>
      typeof value === 'boolean' ? value : isBlank(value) ? null : MASK;
    const changes = changed.map((field) => [field, { from: shown(before[field]), to: shown(after[field]) }]);
    await save({
      action: 'edited',
      detail: { changes: Object.fromEntries(changes) },
      secrets: { transformation: storedScript(appId, after, now) },
    });
  });
}
