import { actorOf, requireOperator } from '@/lib/access/caller';
import { lockApplication } from '@/lib/access/find-application';
import type { Scope } from '@/lib/access/scope';
import { changesBetween, noteAudit } from '@/lib/audit/trail';
import type { Transaction } from '@/lib/base/db/database';
import type { Endpoint, Environment } from '@/lib/base/db/generated/client';
import { withUid } from '@/lib/base/db/uid';
import { Refusal } from '@/lib/base/errors';
import { newId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { checkHeaders } from '@/lib/engine/send/check-headers';
import { checkUrl } from '@/lib/engine/send/check-url';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { checkSecretOf, newSigningSecret } from '@/lib/engine/send/signing-secret';
import { disableEndpoint, pauseEndpoint } from '@/lib/engine/state/command';
import { policyOfEndpoint } from '@/lib/engine/state/find-policy';
import { newLane } from '@/lib/engine/state/new-lane';
import { addEvents, editEvents } from '@/lib/engine/state/operational-events';
import { holdPolicy } from '@/lib/policies/hold-policy';
import { DEFAULT_CONCURRENCY } from '@/policy/pace';
import { type EndpointFields, extraSignatureAfter } from './fields';
import { refuseHeaderClash } from './header-clash';
import { noteEdit } from './note-edit';

export const MAX_ENDPOINTS = 100;

export type NewEndpoint = EndpointFields & { headers?: Record<string, string> };

/** Refuses what an application that has `count` endpoints cannot have as its next. It reads and writes nothing. */
export function checkNewEndpoint(
  ctx: Context,
  { environment, count }: { environment: Environment; count: number },
  { url: givenUrl, secret, signing, headers, extraSignature, forwardTrace }: NewEndpoint,
): { secrets: EndpointSecrets; shownUrl: string } {
  if (count >= MAX_ENDPOINTS) throw new Refusal('limit-endpoints', { count: MAX_ENDPOINTS });
  const { url, shownUrl } = checkUrl(givenUrl, { environment, allowNetworks: ctx.settings.allowNetworks });
  const secrets: EndpointSecrets = {
    url,
    secret: secret === undefined ? newSigningSecret(signing) : checkSecretOf(signing, secret),
    retiring: [],
    forwardTrace,
    headers: checkHeaders(headers ?? {}, ctx.settings.headerPrefix),
    extraSignature: extraSignatureAfter(extraSignature, null, ctx.settings.headerPrefix),
  };
  refuseHeaderClash(secrets);
  return { secrets, shownUrl };
}

/** For a caller whose transaction has locked `app`, and who has checked the `transformation`. */
export async function insertEndpoint(
  ctx: Context,
  tx: Transaction,
  { caller, app }: Pick<Scope, 'caller' | 'app'>,
  fields: NewEndpoint,
  transformation?: EndpointSecrets['transformation'],
): Promise<Endpoint> {
  const {
    url,
    secret,
    signing,
    headers,
    extraSignature,
    forwardTrace,
    disabled,
    paused,
    policy = null,
    ...settings
  } = fields;
  if (policy !== null) await holdPolicy(tx.prisma, policy);
  const count = await tx.prisma.endpoint.count({ where: { appId: app.id, deletedAt: null } });
  const { secrets, shownUrl } = checkNewEndpoint(ctx, { environment: app.environment, count }, fields);
  const now = ctx.clock.now();
  const times = { policySince: new Date(now), createdAt: new Date(now), updatedAt: new Date(now) };
  const data = {
    ...settings,
    ...times,
    id: newId('ep', now),
    appId: app.id,
    url: shownUrl,
    sealed: ctx.vault.seal({ ...secrets, transformation }),
    policy,
    format: settings.format ?? (await policyOfEndpoint(tx.prisma, app, { policy, ...times })).format,
    maxConcurrency: settings.maxConcurrency ?? DEFAULT_CONCURRENCY,
    lanes: { create: newLane() },
  };
  const endpoint = await withUid('endpoint', settings.uid, () => tx.prisma.endpoint.create({ data }));

  const actor = actorOf(caller);
  await addEvents(tx.sql, editEvents(tx.sql, 'endpoint.created', endpoint), now);
  noteEdit(ctx, endpoint, { action: 'created', detail: { url: shownUrl } });
  const shown = { ...settings, signing, policy, disabled, paused };
  const hidden = {
    secret,
    extraSignature,
    code: transformation?.code,
    ...Object.fromEntries(Object.keys(secrets.headers).map((name) => [`headers.${name}`, true])),
  };
  noteAudit(ctx, {
    created: true,
    changes: changesBetween(null, { ...shown, ...hidden }, Object.keys(shown), Object.keys(hidden)),
  });
  if (disabled) await disableEndpoint(ctx, tx.sql, endpoint, actor);
  if (paused) await pauseEndpoint(ctx, tx.sql, endpoint, actor);
  return endpoint;
}

export function createEndpoint(ctx: Context, { caller, app }: Scope, fields: NewEndpoint): Promise<Endpoint> {
  return ctx.db.transaction(async (tx) => {
    if (fields.policy != null) requireOperator(caller, 'policy');
    if (fields.forwardTrace) requireOperator(caller, 'forwardTrace');
    return insertEndpoint(ctx, tx, { caller, app: await lockApplication(tx, app.id) }, fields);
  });
}
