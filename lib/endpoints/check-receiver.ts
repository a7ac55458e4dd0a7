import type { Endpoint } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';
import { newCallDelivery } from '@/lib/engine/record/entry';
import { postAuthenticated } from '@/lib/engine/send/authenticate';
import { buildRequest } from '@/lib/engine/send/build-request';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { shapeByScript } from '@/lib/engine/send/scripts/shape-by-script';
import { newSigningSecret, schemeOf } from '@/lib/engine/send/signing-secret';
import {
  type Check,
  isWorthGoingOn,
  judgeReceiver,
  OLD_TIMESTAMP_MS,
  type Trial,
  trialPayloads,
  type TrialResult,
  type TrialResults,
  TRIALS,
} from '@/policy/receiver-check';
import { prepareTest } from './test-endpoint';

/** Every signature keeps its form and is wrong, whichever of them the receiver reads. */
function withOtherKeys({ retiring, extraSignature, ...secrets }: EndpointSecrets): EndpointSecrets {
  return {
    ...secrets,
    secret: newSigningSecret(schemeOf(secrets.secret)),
    retiring: retiring.map((each) => ({ ...each, secret: newSigningSecret(schemeOf(each.secret)) })),
    extraSignature: extraSignature && { ...extraSignature, secret: newSigningSecret() },
  };
}

/**
 * Sends the trials one after another, and judges the answers. Nothing is recorded: a refusal is the right answer to
 * some of them, so they would mislead in the list and the charts, and none may count for health.
 */
export async function checkReceiver(ctx: Context, endpoint: Endpoint, chosenType?: string): Promise<Check[]> {
  const { policy, target, eventType, example } = await prepareTest(ctx, endpoint, chosenType);
  const payloads = trialPayloads(example);
  const first = newCallDelivery('test', eventType, ctx.clock.now());

  async function send(trial: Trial): Promise<TrialResult> {
    const now = ctx.clock.now();
    const delivery = trial === 'plain' || trial === 'duplicate' ? first : newCallDelivery('test', eventType, now);
    const message = {
      ...delivery,
      deliveryId: delivery.id,
      attempt: trial === 'duplicate' ? 2 : 1,
      payload: trial === 'unusual' ? payloads.unusual : payloads.plain,
    };
    const secrets = trial === 'forged' ? withOtherKeys(target.secrets) : target.secrets;
    const signedAt = trial === 'old' ? now - OLD_TIMESTAMP_MS : now;
    const [tried, options] = [
      { ...target, secrets },
      { timeoutMs: policy.timeoutMs, appId: endpoint.appId },
    ];
    const script = secrets.transformation;
    if (script?.enabled) return (await shapeByScript(ctx, script, tried, message, options, signedAt)).post();
    return postAuthenticated(ctx, secrets, buildRequest(tried, message, signedAt, ctx.settings.headerPrefix), options);
  }

  const results: TrialResults = { plain: await send('plain') };
  for (const trial of TRIALS.slice(1)) if (isWorthGoingOn(policy, results)) results[trial] = await send(trial);
  const { extraSignature } = target.secrets;
  return judgeReceiver(policy, results, extraSignature?.signed.includes('{timestamp}') === false);
}
