import type { Endpoint, Prisma } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';
import { newCallDelivery } from '@/lib/engine/record/entry';
import { recordCall } from '@/lib/engine/record/record-call';
import type { Target } from '@/lib/engine/send/build-request';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { makeAttempt } from '@/lib/engine/send/make-attempt';
import { policyOfEndpoint } from '@/lib/engine/state/find-policy';
import { examplesOf } from '@/lib/event-types/example';
import { filteredBy } from '@/policy/filter';
import { isNoticeType } from '@/policy/notices';
import type { Cause } from '@/policy/outcome';
import { verdictOf } from '@/policy/retry';
import type { Policy } from '@/policy/schema';

export type TestResult = {
  succeeded: boolean;
  statusCode: number | null;
  error: Cause | null;
  durationMs: number;
  deliveryId: string;
  messageId: string;
};

const FALLBACK_TYPE = 'message.delivered';
const FALLBACK_PAYLOAD = '{"test":true}';

const TYPES_TRIED = 20;

/** The first type that its filter names. Else one from the catalog that it wants, with an example if there is such. */
async function defaultTypeOf(prisma: Prisma.TransactionClient, { filterTypes }: Endpoint): Promise<string> {
  const named = filterTypes.find((type) => !type.includes('*') && !isNoticeType(type));
  if (named) return named;
  const catalog = await prisma.eventType.findMany({
    where: { archived: false },
    select: { name: true },
    orderBy: [{ deprecated: 'asc' }, { name: 'asc' }],
  });
  const wanted = catalog
    .map(({ name }) => name)
    .filter(
      (eventType) =>
        !isNoticeType(eventType) && !filteredBy({ filterTypes, channels: [] }, { eventType, channels: [] }),
    );
  for (const name of wanted.slice(0, TYPES_TRIED)) if ((await examplesOf(prisma, name)).length > 0) return name;
  return wanted[0] ?? FALLBACK_TYPE;
}

type PreparedTest = { policy: Policy; target: Target; eventType: string; example: string };

export async function prepareTest(
  ctx: Context,
  endpoint: Endpoint,
  chosenType?: string,
  exampleIndex = 0,
): Promise<PreparedTest> {
  const { prisma } = ctx.db;
  const app = await prisma.application.findUniqueOrThrow({ where: { id: endpoint.appId } });
  const eventType = chosenType ?? (await defaultTypeOf(prisma, endpoint));
  return {
    policy: await policyOfEndpoint(prisma, app, endpoint),
    target: { format: endpoint.format, secrets: ctx.vault.open<EndpointSecrets>(endpoint.sealed) },
    eventType,
    example: (await examplesOf(prisma, eventType))[exampleIndex] ?? FALLBACK_PAYLOAD,
  };
}

/** Sends one signed fake message, whatever the endpoint's health, and returns what really happened. */
export async function testEndpoint(
  ctx: Context,
  endpoint: Endpoint,
  chosenType?: string,
  { payload: ownPayload, exampleIndex }: { payload?: string; exampleIndex?: number } = {},
): Promise<TestResult> {
  const { policy, target, eventType, example } = await prepareTest(ctx, endpoint, chosenType, exampleIndex);
  const payload = ownPayload ?? example;

  const delivery = newCallDelivery('test', eventType, ctx.clock.now());
  const content = { payload, publishedAt: delivery.createdAt };
  const attempt = await makeAttempt(ctx, target, delivery, content, { timeoutMs: policy.timeoutMs });
  const call = { delivery, payload, hookAnswer: null };
  const entry = {
    appId: endpoint.appId,
    endpointId: endpoint.id,
    workerId: null,
    call,
    attempted: { delivery, attempt },
  };
  await recordCall(ctx, entry, policy.timeoutMs);

  const { outcome, durationMs } = attempt.exchange;
  return {
    succeeded: verdictOf(policy, outcome) === 'success',
    statusCode: outcome.kind === 'answered' ? outcome.status : null,
    error: outcome.kind === 'unreachable' ? outcome.cause : null,
    durationMs,
    deliveryId: delivery.id,
    messageId: delivery.messageId,
  };
}
