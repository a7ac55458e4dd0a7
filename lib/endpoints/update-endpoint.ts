import { isDeepStrictEqual } from 'node:util';
import { actorOf, requireOperator } from '@/lib/access/caller';
import type { Scope } from '@/lib/access/scope';
import { changesBetween, noteAudit } from '@/lib/audit/trail';
import type { Endpoint } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { checkUrl, MASK } from '@/lib/engine/send/check-url';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { checkSecretOf, schemeOf } from '@/lib/engine/send/signing-secret';
import {
  activateEndpoint,
  disableEndpoint,
  noteNewUrl,
  pauseEndpoint,
  requireResumable,
  resumeEndpoint,
} from '@/lib/engine/state/command';
import { lockLane } from '@/lib/engine/state/lock';
import { holdPolicy } from '@/lib/policies/hold-policy';
import { type HeadersAfter, saveHeaders } from './change-headers';
import { type Edit, editEndpoint } from './edit-endpoint';
import { type EndpointFields, type EndpointSettings, extraSignatureAfter } from './fields';

type Changes = Record<string, { from: unknown; to: unknown }>;

type Fields = Partial<EndpointFields> & {
  /** A `secret` that a rotation is retiring is no change: whoever names it has not yet heard of the rotation. */
  keepsRotation?: boolean;
};

async function saveFields(
  ctx: Context,
  scope: Scope,
  edit: Edit,
  { keepsRotation, signing, forwardTrace, ...fields }: Fields,
): Promise<Endpoint> {
  const { tx, app, endpoint, secrets, now } = edit;
  const { url: givenUrl = endpoint.url, secret: givenSecret, extraSignature: givenSignature, ...settings } = fields;
  const changes: Changes = {};
  for (const field of Object.keys(settings) as (keyof EndpointSettings)[]) {
    const [from, to] = [endpoint[field], settings[field]];
    if (to !== undefined && !isDeepStrictEqual(from, to)) changes[field] = { from, to };
  }
  if (changes.policy) requireOperator(scope.caller, 'policy');
  if (settings.policy) await holdPolicy(tx.prisma, settings.policy);

  // A client that sends back the URL it was shown keeps the credentials that were masked in it.
  const { url, shownUrl } =
    givenUrl.trim() === endpoint.url
      ? { url: secrets.url, shownUrl: endpoint.url }
      : checkUrl(givenUrl, { environment: app.environment, allowNetworks: ctx.settings.allowNetworks });
  if (url !== secrets.url) changes.url = { from: endpoint.url, to: shownUrl };

  const extraSignature = extraSignatureAfter(givenSignature, secrets.extraSignature, ctx.settings.headerPrefix);
  if (!isDeepStrictEqual(extraSignature, secrets.extraSignature))
    changes.extraSignature = { from: secrets.extraSignature?.header ?? null, to: extraSignature?.header ?? null };

  const next: Partial<EndpointSecrets> = { url, extraSignature };
  const secret = givenSecret === undefined ? secrets.secret : checkSecretOf(signing, givenSecret);
  if (signing && signing !== schemeOf(secret)) throw new Refusal('signing-needs-rotation').at('signing');
  const retiring = secrets.retiring.some((old) => old.secret === secret && old.until > now);
  if (secret !== secrets.secret && !(keepsRotation && retiring)) {
    changes.secret = { from: MASK, to: MASK };
    Object.assign(next, { secret, retiring: [] });
  }

  if (forwardTrace !== undefined && forwardTrace !== (secrets.forwardTrace ?? false)) {
    requireOperator(scope.caller, 'forwardTrace');
    changes.forwardTrace = { from: !forwardTrace, to: forwardTrace };
    next.forwardTrace = forwardTrace;
  }

  if (Object.keys(changes).length === 0) return endpoint;
  const columns = { ...settings, url: shownUrl, policySince: changes.policy && new Date(now) };
  if (changes.url) await noteNewUrl(ctx, tx.sql, endpoint, actorOf(scope.caller));
  return edit.save({ action: 'edited', detail: { changes }, secrets: next, columns });
}

async function readSwitches({ tx, endpoint }: Edit): Promise<{ disabled: boolean; paused: boolean }> {
  const health = (await lockLane(tx.sql, endpoint))?.health;
  return { disabled: Boolean(health?.disabled), paused: (health?.pausedAt ?? null) !== null };
}

/** Changes the fields that are given. Asking for the state that it is already in changes nothing. */
export function updateEndpoint(
  ctx: Context,
  scope: Scope,
  id: string,
  { disabled, paused, headers, ...fields }: Fields & { headers?: HeadersAfter },
): Promise<Endpoint> {
  return editEndpoint(ctx, scope, id, async (edit) => {
    const edited = await saveFields(ctx, scope, edit, fields);
    const endpoint = (headers && (await saveHeaders(ctx, edit, headers))) ?? edited;
    const { prisma, sql } = edit.tx;
    const actor = actorOf(scope.caller);
    const before = await readSwitches(edit);
    // Activating also clears a breaker, which `disabled: false` on an enabled endpoint must not.
    if (
      disabled === false &&
      (await prisma.lane.count({ where: { appId: endpoint.appId, endpointId: id, state: 'disabled' } })) > 0
    )
      await activateEndpoint(ctx, sql, endpoint, actor);
    if (disabled) await disableEndpoint(ctx, sql, endpoint, actor);
    if (paused === false && disabled === undefined) await requireResumable(sql, endpoint);
    if (paused !== undefined) await (paused ? pauseEndpoint : resumeEndpoint)(ctx, sql, endpoint, actor);
    noteAudit(ctx, { changes: changesBetween(before, await readSwitches(edit), ['disabled', 'paused']) });
    return endpoint;
  });
}
