import { publishMessages } from '@/lib/engine/publish/publish';

/** An endpoint's deliveries of one kind, oldest first, straight from the table. */
export function deliveriesOf(world, endpoint, kind = 'message') {
  return world.ctx.db.prisma.delivery.findMany({ where: { endpointId: endpoint.id, kind }, orderBy: { id: 'asc' } });
}

/** How many there are of each status, or of each status and reason, such as `dead exhausted`. */
export async function tallyOf(world, endpoint, kind = 'message') {
  const tally = {};
  for (const { status, reason } of await deliveriesOf(world, endpoint, kind)) {
    const key = status === 'pending' || !reason ? status : `${status} ${reason}`;
    tally[key] = (tally[key] ?? 0) + 1;
  }
  return tally;
}

/** The seconds from a delivery's creation to each of its attempts. */
export async function attemptTimesOf(world, delivery) {
  const attempts = await world.ctx.db.prisma.attempt.findMany({
    where: { deliveryId: delivery.id },
    orderBy: { number: 'asc' },
  });
  return attempts.map(({ at }) => (at - delivery.createdAt) / 1000);
}

export async function healthOf(world, endpoint) {
  return (await world.succeed('GET', endpoint.path)).health;
}

/** Publishes `{n: 0}`, `{n: 1}` and so on, in one commit. */
export function publishMany(world, { appId }, count, eventType = 'order.created') {
  return publishMessages(
    world.ctx,
    Array.from({ length: count }, (_, n) => ({ app: appId, eventType, payload: `{"n":${n}}` })),
  );
}

export function typesReceived(receiver) {
  return receiver.requests.map(({ headers }) => headers['teslim-event-type']);
}
