import { makeAttempt } from '@/lib/attempts/make-attempt';
import { newCallDelivery } from '@/lib/attempts/new-call';
import { record } from '@/lib/attempts/record';
import type { Context } from '@/lib/context';
import type { Endpoint } from '@/lib/db/generated/client';
import { examplesOf } from '@/lib/event-types/example';
import { policyOfEndpoint } from '@/lib/policies/find-policy';
import type { EndpointSecrets } from '@/lib/secrets/endpoint-secrets';
import { isNoticeType } from '@/policy/notices';
import type { Cause } from '@/policy/outcome';
import { verdictOf } from '@/policy/retry';

export type TestResult = {
  succeeded: boolean;
  statusCode: number | null;
  error: Cause | null;
  durationMs: number;
  deliveryId: string;
};

const FALLBACK_TYPE = 'message.delivered';
const FALLBACK_PAYLOAD = '{"test":true}';

/** Sends one signed fake message, whatever the endpoint's health, and returns what really happened. */
export async function testEndpoint(
  ctx: Context,
  endpoint: Endpoint,
  chosenType?: string,
  exampleIndex = 0,
): Promise<TestResult> {
  const { prisma } = ctx.db;
  const app = await prisma.application.findUniqueOrThrow({ where: { id: endpoint.appId } });
  const policy = await policyOfEndpoint(prisma, app, endpoint);
  const ownType = endpoint.filterTypes.find((type) => !type.includes('*') && !isNoticeType(type));
  const eventType = chosenType ?? ownType ?? FALLBACK_TYPE;
  const payload = (await examplesOf(prisma, eventType))[exampleIndex] ?? FALLBACK_PAYLOAD;

  const delivery = newCallDelivery('test', eventType, ctx.clock.now());
  const target = { format: endpoint.format, secrets: ctx.vault.open<EndpointSecrets>(endpoint.sealed) };
  const content = { payload, publishedAt: delivery.createdAt };
  const attempt = await makeAttempt(ctx, target, delivery, content, { timeoutMs: policy.timeoutMs });
  const call = { delivery, payload, hookAnswer: null };
  await record(ctx, { endpointId: endpoint.id, leaseToken: null, call, attempted: { delivery, attempt } });

  const { outcome, durationMs } = attempt.exchange;
  return {
    succeeded: verdictOf(policy, outcome) === 'success',
    statusCode: outcome.kind === 'answered' ? outcome.status : null,
    error: outcome.kind === 'unreachable' ? outcome.cause : null,
    durationMs,
    deliveryId: delivery.id,
  };
}
