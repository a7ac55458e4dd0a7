import { newId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import type { Instant } from '@/policy/time';
import type { Attempt, DueDelivery } from './attempt';
import { postAuthenticated } from './authenticate';
import { buildRequest, type Target } from './build-request';
import { shapeByScript } from './scripts/shape-by-script';
import type { PostOptions } from './sender';
import { shownResponseOf } from './shown-response';

/**
 * Shapes, signs and authenticates one request, and hands it to the transport.
 * It throws only for a fault of Teslim's own, which is no attempt.
 */
export async function makeAttempt(
  ctx: Context,
  target: Target,
  delivery: DueDelivery,
  { payload, publishedAt }: { payload: string; publishedAt: Instant },
  options: PostOptions,
): Promise<Attempt> {
  const now = ctx.clock.now();
  const id = newId('atmpt', now);
  const { messageId, kind, eventType, traceparent } = delivery;
  const attempt = delivery.attemptCount + 1;
  const message = {
    messageId,
    kind,
    eventType,
    payload,
    createdAt: publishedAt,
    deliveryId: delivery.id,
    attempt,
    traceparent,
  };
  const script = target.secrets.transformation;
  const shaped = script?.enabled ? await shapeByScript(ctx, script, target, message, options) : null;
  const request = shaped?.request ?? buildRequest(target, message, now, ctx.settings.headerPrefix);
  const exchange = await (shaped?.post() ?? postAuthenticated(ctx, target.secrets, request, options));
  const { shownUrl, shownHeaders } = request;
  const shownResponse = shownResponseOf(exchange, request);
  return {
    id,
    format: target.format,
    shownUrl,
    shownHeaders,
    shownResponse,
    exchange,
    endedAt: ctx.clock.now(),
    probe: false,
    script: shaped?.record,
  };
}
