import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { postAuthenticated } from '@/lib/engine/send/authenticate';
import { buildRequest, type Message, type SignedRequest, type Target } from '@/lib/engine/send/build-request';
import { MASK } from '@/lib/engine/send/check-url';
import type { Exchange, PostOptions } from '@/lib/engine/send/sender';
import { describeFault } from '@/policy/script';
import { type Instant, MINUTE_MS } from '@/policy/time';
import { runScript, type Scripted, type Transformation } from './run-script';
import { buildScripted } from './scripted-request';

/** What an attempt keeps of its script's run, until its message is erased. */
export type ScriptRecord = {
  /** A `Scripted`. */
  sealed?: string;
  /** With the script's own words, which may quote the payload. Health, alerts and notices get the exchange's instead. */
  errorDetail?: string;
};

export type Shaped = { request: SignedRequest; record: ScriptRecord; post(): Promise<Exchange> };

/** A delivery's script got no turn in time. That is no attempt, and the delivery waits on. */
export class ScriptsBusy extends Error {}

const warningsOf = perContext(() => ({ quietUntil: 0 }));

function scriptsBusy(ctx: Context, appId: string): ScriptsBusy {
  const warnings = warningsOf(ctx);
  if (ctx.clock.now() >= warnings.quietUntil) {
    warnings.quietUntil = ctx.clock.now() + MINUTE_MS;
    ctx.log.warn({ appId }, 'Deliveries are waiting for their scripts to get a turn');
  }
  return new ScriptsBusy();
}

const changesNothing = ({ method, url, headers, payload }: Scripted): boolean =>
  method === 'POST' && url === null && payload === null && Object.keys(headers).length === 0;

/**
 * The first steps of sending, at an endpoint with a script. If that fails or cancels, `post` sends nothing and says so.
 * It throws only for a fault of Teslim's own.
 */
export async function shapeByScript(
  ctx: Context,
  transformation: Transformation,
  target: Target,
  message: Message,
  options: PostOptions,
  signedAt?: Instant,
): Promise<Shaped> {
  const at = ctx.clock.now();
  const given = { url: target.secrets.url, eventType: message.eventType, payload: message.payload };
  const verdict = await runScript(ctx, transformation, given, {
    waitMs: options.timeoutMs,
    urgent: message.kind === 'hook',
  });
  const now = ctx.clock.now();
  const spentMs = Math.max(0, now - at);

  if ('fault' in verdict || 'cancel' in verdict) {
    const fault = 'fault' in verdict ? verdict : null;
    // Only a caller who waits needs an answer now.
    if (fault?.fault === 'busy' && message.kind !== 'test' && message.kind !== 'hook')
      throw scriptsBusy(ctx, transformation.appId);
    const exchange: Exchange = {
      outcome: { kind: 'unreachable', cause: fault ? 'script' : 'script-cancelled' },
      at,
      durationMs: spentMs,
      errorDetail: fault ? describeFault({ ...fault, message: '' }) : 'The script cancelled it',
      responseHeaders: null,
      responseHead: null,
      responseCut: false,
    };
    return {
      request: { ...buildRequest(target, message, now, ctx.settings.headerPrefix), shownHeaders: {} },
      record: fault ? { errorDetail: describeFault(fault) } : {},
      post: () => Promise.resolve(exchange),
    };
  }

  const { request, secrets, abroad } = buildScripted(
    target,
    message,
    verdict,
    signedAt ?? now,
    ctx.settings.headerPrefix,
  );
  return {
    request,
    record: changesNothing(verdict) ? {} : { sealed: ctx.vault.seal(verdict) },
    async post() {
      // A hook's caller waits for the script too. A delivery's receiver is not to blame for that time.
      const timed = message.kind === 'hook' ? { ...options, spentMs: Math.min(spentMs, options.timeoutMs) } : options;
      const exchange = await postAuthenticated(ctx, secrets, request, timed);
      if (!abroad || !exchange.errorDetail) return exchange;
      // The host may be a variable.
      return { ...exchange, errorDetail: exchange.errorDetail.replaceAll(new URL(request.url).hostname, MASK) };
    },
  };
}
