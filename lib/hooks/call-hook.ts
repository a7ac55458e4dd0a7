import type { BodyFormat } from '@/lib/base/db/generated/enums';
import { onNodesOf } from '@/lib/base/db/node-faults';
import { inShard } from '@/lib/base/db/shards';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { type Entry, type HookAnswer, newCallDelivery } from '@/lib/engine/record/entry';
import { recordCall } from '@/lib/engine/record/record-call';
import type { DueDelivery } from '@/lib/engine/send/attempt';
import { attemptHook, type TimedHook } from '@/lib/engine/send/attempt-hook';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { ProxyFault } from '@/lib/engine/send/proxy';
import { namedApplicationSql, withApplicationIds } from '@/lib/engine/state/application-ids';
import { policyOf, type PolicyRef, policyRefSql } from '@/lib/engine/state/find-policy';
import { laneSql } from '@/lib/engine/state/lock';
import { messageIdOfEvent } from '@/lib/engine/state/message-id';
import { type Health, probeIsDue } from '@/policy/health';
import { failModeDecision, type HookReading, type NotCalled, whyNotCalled } from '@/policy/hook-answer';
import { resultOf } from '@/policy/outcome';

export type HookResult = HookReading & HookAnswer & { deliveryId: string };

type Found = TimedHook & {
  appId: string;
  endpointId: string;
  format: BodyFormat;
  sealed: string;
  health: Health;
  policy: PolicyRef;
};

const FIND_HOOK = `
  select hook.kind, hook.fail_mode as "failMode", hook.timeout_ms as "timeoutMs", hook.decision_pointer as "decisionPointer",
    hook.allow_value as "allowValue", app.id as "appId", endpoint.id as "endpointId",
    endpoint.format, endpoint.sealed, lane.health,
    ${policyRefSql('app', 'endpoint')} as policy
  from (${namedApplicationSql('$1')}) as named
  join teslim.hook on hook.app_id = named.id and hook.name = $2 and ${inShard('$3', 'hook.app_id')},
    ${laneSql('hook.app_id', 'hook.endpoint_id', '$3')}`;

function findHook(ctx: Context, app: string, name: string): Promise<Found[]> {
  return withApplicationIds(ctx, [app], async (ids) => {
    if (!ids) return ctx.db.sql<Found>(FIND_HOOK, [app, name, []]);
    const id = ids.get(app);
    return id ? onNodesOf(ctx.db, [id], () => ctx.db.sql<Found>(FIND_HOOK, [id, name, [id]])) : [];
  });
}

// A caller waits for the log, so that it can look its call up, but not much past the hook's timeout.
const RECORDING_WAIT_MS = { least: 100, most: 1000 };

const NOT_CALLED = {
  open: 'Not called: the breaker is open.',
  'half-open': 'Not called: the breaker is half-open.',
  paused: 'Not called: the endpoint is paused.',
  disabled: 'Not called: the endpoint is disabled.',
};

const OWN_FAULT = 'The sender had a fault of its own, and read no answer. The request may have reached the receiver.';

type Answered = { answer: HookReading & HookAnswer; delivery: DueDelivery; notCalled: NotCalled | null } & Pick<
  Entry,
  'attempted' | 'unsent'
>;

async function answer(ctx: Context, hook: Found, delivery: DueDelivery, payload: string): Promise<Answered> {
  const byFailMode = (reason: string): Answered['answer'] => ({
    decision: failModeDecision(hook),
    source: 'failMode',
    reason,
  });
  const skipped = (notCalled: NotCalled, why: string): Answered => ({
    answer: byFailMode(why),
    delivery,
    notCalled,
    unsent: { delivery, decision: { do: 'skip', reason: notCalled === 'paused' ? 'disabled' : notCalled } },
  });
  const state = whyNotCalled(hook.health);

  if (state === null) {
    const target = { format: hook.format, secrets: ctx.vault.open<EndpointSecrets>(hook.sealed) };
    const span = ctx.tracing?.startAttempt(hook, target, delivery);
    const attempting = attemptHook(ctx, { hook, policy: policyOf(hook.policy), target }, delivery, payload);
    span?.endWith(attempting.then(({ attempt }) => attempt));
    const attempted = await attempting.catch((err: unknown) => ({ err }));
    if ('err' in attempted) {
      const { err } = attempted;
      if (err instanceof ProxyFault) return skipped('proxy', err.message);
      ctx.metrics.faults.inc({ work: 'delivery' });
      ctx.log.error({ err, appId: hook.appId, endpointId: hook.endpointId }, 'Left a hook call to its failMode');
      return skipped('fault', OWN_FAULT);
    }
    const { attempt, reading } = attempted;
    const { errorDetail, outcome } = attempt.exchange;
    const failure = errorDetail ?? `The receiver answered ${resultOf(outcome)}.`;
    return {
      answer: reading ? { ...reading, source: 'receiver' } : byFailMode(failure),
      delivery,
      notCalled: null,
      attempted: { delivery, attempt },
    };
  }

  // An endpoint that serves only gates would never be probed otherwise. An action is not repeated behind its caller's back.
  if (hook.kind === 'gate' && probeIsDue(hook.health, ctx.clock.now())) {
    return { answer: byFailMode(NOT_CALLED[state]), delivery: { ...delivery, track: 'probe' }, notCalled: state };
  }
  return skipped(state, NOT_CALLED[state]);
}

/** Calls a hook of the application with this id or uid, logs the call as a delivery, and returns its decision. */
export async function callHook(
  ctx: Context,
  app: string,
  name: string,
  payload: string,
  idempotencyKey?: string,
  traceContext?: string,
): Promise<HookResult> {
  const startedAt = performance.now();
  const [hook] = await findHook(ctx, app, name);
  if (!hook) throw new Refusal('no-hook-in-application', { name, app });
  const { appId, endpointId, timeoutMs } = hook;

  const fresh = newCallDelivery('hook', name, ctx.clock.now());
  if (traceContext) fresh.traceContext = traceContext;
  // Derived, so that the receiver can tell a repeat even if nothing of the first call could be stored.
  if (idempotencyKey && hook.kind === 'action') {
    fresh.messageId = messageIdOfEvent(appId, name, `${idempotencyKey}\n${payload}`);
  }
  const { answer: result, delivery, notCalled, ...happened } = await answer(ctx, hook, fresh, payload);

  const { decision, source } = result;
  const hookAnswer = { decision, source, notCalled, timeoutMs };
  const entry = { appId, endpointId, workerId: null, call: { delivery, payload, hookAnswer }, ...happened };
  const leftMs = startedAt + timeoutMs - performance.now();
  const waitMs = Math.min(Math.max(leftMs, RECORDING_WAIT_MS.least), RECORDING_WAIT_MS.most);
  await recordCall(ctx, entry, waitMs, { policy: policyOf(hook.policy), health: hook.health });
  return { ...result, deliveryId: delivery.id };
}
