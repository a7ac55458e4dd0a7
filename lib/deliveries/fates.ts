import type { Scope } from '@/lib/access/scope';
import type { Endpoint, Message } from '@/lib/base/db/generated/client';
import { Slices } from '@/lib/base/thread';
import type { Context } from '@/lib/context';
import { readRetention } from '@/lib/engine/state/read-retention';
import type { DeliveryStatus } from '@/policy/delivery';
import { filteredBy } from '@/policy/filter';
import { FilteredPayload } from '@/policy/payload-filter/match';
import type { Instant } from '@/policy/time';
import { type DescribedDelivery, describeDeliveries } from './describe';
import { deliveriesOfMessages } from './read-rows';

type Absence =
  'created-later' | 'filtered-type' | 'filtered-channel' | 'filtered-payload' | 'not-subscribed' | 'expired';

export type Fate = {
  msgId: string;
  eventType: string;
  endpointId: string;
  endpointUrl: string;
  description: string;
  fate: DeliveryStatus | Absence;
  delivery: DescribedDelivery | null;
  canSend: boolean;
};

const FILTERED = { 'event-type': 'filtered-type', channel: 'filtered-channel', payload: 'filtered-payload' } as const;

/** `payload` is absent once it is erased. */
function whyAbsent(endpoint: Endpoint, message: Message, retainedFrom: Instant, payload?: FilteredPayload): Absence {
  if (endpoint.createdAt > message.createdAt) return 'created-later';
  const filtered = filteredBy(endpoint, message, payload);
  if (filtered) return FILTERED[filtered];
  if (message.createdAt.getTime() < retainedFrom) return 'expired';
  return endpoint.payloadFilter && !payload ? 'filtered-payload' : 'not-subscribed';
}

/** The latest delivery of a message to each endpoint that has had one. */
export async function latestDeliveries(ctx: Context, scope: Scope, messageId: string): Promise<DescribedDelivery[]> {
  const all = await deliveriesOfMessages(ctx.db.sql, scope.app.id, [messageId]);
  return describeDeliveries(ctx, scope, [...new Map(all.map(({ endpointId, id }) => [endpointId, id])).values()]);
}

/** Answers "why didn't I get this?" for every endpoint. A test, a hook call or a notice is only for those that got it. */
export async function fatesOf(ctx: Context, scope: Scope, message: Message): Promise<Fate[]> {
  const deliveries = await latestDeliveries(ctx, scope, message.id);
  const endpoints = await ctx.db.prisma.endpoint.findMany({
    where: { appId: scope.app.id, deletedAt: null },
    include: { lanes: { select: { state: true } } },
    orderBy: { id: 'asc' },
  });
  const retainedFrom = ctx.clock.now() - (await readRetention(ctx.db.sql));
  const sendable = message.kind === 'message' && message.payload !== null && message.retractedAt === null;

  const payload = message.payload === null ? undefined : new FilteredPayload(message.payload);

  const [fates, slices] = [[] as Fate[], new Slices()];
  for (const endpoint of endpoints) {
    const delivery = deliveries.find(({ endpointId }) => endpointId === endpoint.id) ?? null;
    if (!delivery && message.kind !== 'message') continue;
    if (slices.over) await slices.rest();
    fates.push({
      msgId: message.id,
      eventType: message.eventType,
      endpointId: endpoint.id,
      endpointUrl: endpoint.url,
      description: endpoint.description,
      fate: delivery?.status ?? whyAbsent(endpoint, message, retainedFrom, payload),
      delivery,
      canSend: sendable && delivery?.status !== 'pending' && endpoint.lanes[0]?.state !== 'disabled',
    });
  }
  return fates;
}
