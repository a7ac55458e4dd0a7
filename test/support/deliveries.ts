import { spellId } from '@/lib/base/ids';
import { readAttempts, readDeliveries } from '@/lib/deliveries/read-rows';
import { publishMessages } from '@/lib/engine/publish/publish';

/** Every application's deliveries, oldest first, straight from the tables. */
export async function allDeliveries({ ctx: { db } }) {
  const apps = await db.sql('select app_id, array_agg(id::text) as ids from teslim.delivery group by 1');
  const read = ({ app_id, ids }) =>
    readDeliveries(
      db.sql,
      app_id,
      ids.map((id) => spellId('dlv', id)),
    );
  return (await Promise.all(apps.map(read))).flat().sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** Every attempt, or an endpoint's, each with its `delivery`. Those of one delivery are in the order of their numbers. */
export async function allAttempts(world, endpoint?) {
  const deliveries = (await allDeliveries(world)).filter(({ endpointId }) => !endpoint || endpointId === endpoint.id);
  const apps = [...new Set(deliveries.map(({ appId }) => appId))];
  const read = (app) =>
    readAttempts(
      world.ctx.db.sql,
      deliveries.filter(({ appId }) => appId === app),
    );
  return (await Promise.all(apps.map(read))).flat().sort((a, b) => a.number - b.number);
}

/** An endpoint's deliveries of one kind, oldest first. */
export async function deliveriesOf(world, endpoint, kind = 'message') {
  return (await allDeliveries(world)).filter(
    (delivery) => delivery.endpointId === endpoint.id && delivery.kind === kind,
  );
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
  const attempts = await readAttempts(world.ctx.db.sql, [delivery]);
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

/** Has a quick receiver earn `width` requests at once, and hang from then on. Returns how many requests that took. */
export async function widenThenHang(world, endpoint, width = 16) {
  for (let out = 1; out < width; out *= 4) {
    await publishMany(world, endpoint, out);
    await world.settle();
  }
  endpoint.answerWith('hang');
  return endpoint.requests.length;
}

export function typesReceived(receiver) {
  return receiver.requests.map(({ headers }) => headers['teslim-event-type']);
}
