import type { DeliveryOut } from '@/api/schemas/delivery';
import type { createWorld } from '@/test/support/world';

export type World = Awaited<ReturnType<typeof createWorld>>;

type InApp = { appId: string };

/** Publishes through the API, and returns the message's id. */
export async function publish(world: World, { appId }: InApp, eventType = 'order.created', fields: object = {}) {
  return (await world.publish(eventType, { n: 1 }, { app: appId, ...fields })).id as string;
}

export function get(world: World, path: string) {
  return world.succeed('GET', path);
}

export async function list(world: World, { appId }: InApp, query = '') {
  return (await get(world, `/app/${appId}/delivery?${query}`)).data as DeliveryOut[];
}

export async function latest(world: World, inApp: InApp, query = '') {
  const [delivery] = await list(world, inApp, query);
  if (!delivery) throw new Error(`No delivery matches "${query}".`);
  return { ...delivery, path: `/app/${inApp.appId}/delivery/${delivery.id}` };
}

export function minutesFromNow(world: World, minutes: number) {
  return new Date(world.ctx.clock.now() + minutes * 60_000).toISOString();
}
