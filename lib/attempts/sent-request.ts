import { requireWrite, type Scope } from '@/lib/access/scope';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { findDelivery, noSuchDelivery } from '@/lib/deliveries/find';
import { type Attempt, type Delivery, readAttempts } from '@/lib/deliveries/read-rows';
import { readScripted } from '@/lib/deliveries/read-scripted';
import { findEndpoint } from '@/lib/endpoints/find-endpoint';
import { bodyOf, type Sendable } from '@/lib/engine/send/body';
import { MASK } from '@/lib/engine/send/check-url';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { templatesOf } from '@/lib/engine/send/extra-signature';
import { type Scripted, UNCHANGED } from '@/lib/engine/send/scripts/run-script';
import { buildScripted, showScripted } from '@/lib/engine/send/scripts/scripted-request';
import { MINUTE_MS, SECOND_MS } from '@/policy/time';

type Headers = Record<string, string>;

export type ShownRequest = {
  method: Scripted['method'];
  url: string;
  headers: Headers;
  body: string | null;
  script?: 'shown' | 'withheld' | 'unsent';
};

type AttemptKey = { deliveryId: string; attemptId: string };

// Verifiers allow five minutes, so an attempt this young can be repeated to the byte, with its own timestamp.
const STILL_FRESH_MS = MINUTE_MS;

/** `message` is null once it is erased. */
async function findSent(
  ctx: Context,
  scope: Scope,
  { deliveryId, attemptId: id }: AttemptKey,
): Promise<{ delivery: Delivery; attempt: Attempt; message: Sendable | null }> {
  const { prisma, sql } = ctx.db;
  const delivery = await findDelivery(ctx, scope, deliveryId);
  const { appId, messageId } = delivery;
  const [[attempt], stored] = await Promise.all([
    readAttempts(sql, [delivery], [id]),
    prisma.message.findUnique({ where: { appId_id: { appId, id: messageId } } }),
  ]);
  if (!stored) throw noSuchDelivery(deliveryId);
  if (!attempt) throw new Refusal('no-attempt', { id });
  const { payload, createdAt } = stored;
  const message = payload === null ? null : { ...stored, messageId, payload, createdAt: createdAt.getTime() };
  return { delivery, attempt, message };
}

/** What an attempt sent, whatever has become of its endpoint's settings since. */
export async function sentRequest(
  ctx: Context,
  scope: Scope,
  key: AttemptKey,
): Promise<ShownRequest & { endpointId: string }> {
  const {
    delivery: { endpointId },
    attempt,
    message,
  } = await findSent(ctx, scope, key);
  const own = { endpointId, method: 'POST', url: attempt.url, headers: attempt.requestHeaders } as const;
  const made = await readScripted(ctx, scope, key.deliveryId, attempt);
  if (typeof made === 'string') return { ...own, body: null, script: made };
  const body = message && bodyOf(attempt.format, { ...message, payload: made?.payload ?? message.payload });
  return made ? { ...own, ...showScripted(own, made), body, script: 'shown' } : { ...own, body };
}

/** An attempt's body, addressed and signed so that its endpoint accepts it today. Credentials stay masked. */
export async function repeatableRequest(ctx: Context, scope: Scope, key: AttemptKey): Promise<ShownRequest> {
  requireWrite(scope);
  const { delivery, attempt, message } = await findSent(ctx, scope, key);
  if (!message) throw new Refusal('message-erased');
  const made = await readScripted(ctx, scope, delivery.id, attempt);
  if (typeof made === 'string') throw new Refusal('script-sent-nothing');
  const secrets = ctx.vault.open<EndpointSecrets>((await findEndpoint(ctx, scope, delivery.endpointId)).sealed);
  const [now, sentAt] = [ctx.clock.now(), Number(attempt.requestHeaders['webhook-timestamp']) * SECOND_MS];
  const { shownUrl, shownHeaders, headers, body } = buildScripted(
    { format: attempt.format, secrets },
    { ...message, deliveryId: delivery.id, attempt: attempt.number },
    made ?? UNCHANGED,
    now - sentAt < STILL_FRESH_MS ? sentAt : now,
    ctx.settings.headerPrefix,
  ).request;
  // Nobody could fill in a signature by hand, and whoever may write can read its template.
  for (const [name] of secrets.extraSignature ? templatesOf(secrets.extraSignature) : [])
    if (headers[name] !== undefined) shownHeaders[name.toLowerCase()] = headers[name];
  if (secrets.oauth && attempt.requestHeaders.authorization) shownHeaders.authorization = MASK;
  return { ...showScripted({ url: shownUrl, headers: shownHeaders }, made ?? UNCHANGED), body: body.toString() };
}
